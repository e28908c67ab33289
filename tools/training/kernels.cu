// The trainer's network on a GPU. A position has at most 32 of 3,072 inputs, so their rows are
// summed instead of multiplied, with the engine's own inputs and integers. kernels.py calls these.
#define SINGLE_LANE
#include <cuda_bf16.h>

#include "engine/eval/inference.h"
#include "engine/selfplay/record.h"

enum { WARP = 32, BLOCK = 256 };
enum { LIST_ROOM = MAX_PIECES + 2 }; // a list ends with the bias, and then the output weights
enum { USES_PER_WARP = 128, USES_AT_ONCE = 8 };

constexpr float NEURON_UNIT = 1.0f / ACTIVATION_MAX, WEIGHT_UNIT = 1.0f / (1 << OUTPUT_WEIGHT_BITS);

// A row that one side of a position has used, and where the gradient for it is.
struct __align__(8) Use {
    uint32_t row, slopes;
};

// A row for the mover, and one for the other side.
struct __align__(4) Rows {
    uint16_t of_side[2];
};

static __device__ int thread_number() {
    return (int)(blockIdx.x * blockDim.x + threadIdx.x);
}
static int blocks_for(int64_t threads) {
    return (int)((threads + BLOCK - 1) / BLOCK);
}

// A thread a position.
static __global__ void list_kernel(const TrainingRecord *records, int count, Network network,
                                   Rows *lists, int *lengths, int64_t *buckets) {
    int position = thread_number(), length = 0;
    if (position >= count)
        return;
    Board board = recorded_board(&records[position]);
    int own = view_of(network, &board, board.side), other = view_of(network, &board, !board.side);
    Rows *list = lists + (size_t)position * LIST_ROOM;
    for (Bitboard squares = occupied_squares(&board); squares;) {
        int square = pop_square(&squares);
        unsigned piece = piece_square(side_at(&board, square), type_at(&board, square), square);
        list[length++] = {(uint16_t)input_of(own, piece), (uint16_t)input_of(other, piece)};
    }
    unsigned bias = input_count(network), outputs = bias + 1 + 2 * output_bucket(&board);
    list[length++] = {(uint16_t)bias, (uint16_t)bias};
    list[length++] = {(uint16_t)outputs, (uint16_t)(outputs + 1)};
    lengths[position] = length;
    buckets[position] = output_bucket(&board);
}

// A thread's share of the two kernels below: one vector of one side's accumulator.
struct Share {
    int position, side, first_neuron;
    size_t at; // among all accumulators
};

static __device__ Share share_of_thread(int width) {
    size_t at = (size_t)thread_number() * VECTOR_NEURONS;
    int threads_a_side = width / VECTOR_NEURONS, accumulator = thread_number() / threads_a_side;
    return {accumulator / 2, accumulator % 2, thread_number() % threads_a_side * VECTOR_NEURONS,
            at};
}

static __device__ Vector load_listed(const Rows *lists, int index, const int16_t *rows, int width,
                                     Share share) {
    int row = lists[(size_t)share.position * LIST_ROOM + index].of_side[share.side];
    return vector_load_weights(rows + row * width + share.first_neuron);
}

static __global__ void forward_kernel(const Rows *lists, const int *lengths, int count,
                                      const int16_t *rows, int width, int16_t *accumulators,
                                      float *outputs) {
    Share share = share_of_thread(width);
    if (share.position >= count)
        return;
    int last = lengths[share.position] - 1;
    Vector sums = {};
#pragma unroll 4
    for (int i = 0; i < last; i++)
        sums = vector_add(sums, load_listed(lists, i, rows, width, share));
    vector_store(accumulators + share.at, sums);
    int output = vector_dot_squares(0, sums, load_listed(lists, last, rows, width, share));
    for (int span = 1; span < WARP; span *= 2)
        output += __shfl_xor_sync(~0U, output, span);
    if (threadIdx.x % WARP == 0)
        atomicAdd(&outputs[share.position], output * (NEURON_UNIT * NEURON_UNIT * WEIGHT_UNIT));
}

// From the outputs' gradient to that of all neurons, and after it that of their output weights.
static __global__ void slope_kernel(const Rows *lists, const int *lengths, int count,
                                    const int16_t *rows, int width, const int16_t *accumulators,
                                    const float *output_gradient, int16_t *slopes) {
    Share share = share_of_thread(width);
    if (share.position >= count)
        return;
    union Parts {
        Vector whole;
        int16_t integers[VECTOR_NEURONS];
        __nv_bfloat16_raw reals[VECTOR_NEURONS];
    } sums = {vector_load(accumulators + share.at)}, by_neuron, by_weight;
    Parts weights = {load_listed(lists, lengths[share.position] - 1, rows, width, share)};
    float given = output_gradient[share.position];
    UNROLLED
    for (int i = 0; i < VECTOR_NEURONS; i++) {
        float neuron = clamp_int(sums.integers[i], 0, ACTIVATION_MAX) * NEURON_UNIT;
        float slope = sums.integers[i] < ACTIVATION_MAX ? 2 * neuron : 0;
        by_neuron.reals[i] = __float2bfloat16(given * slope * weights.integers[i] * WEIGHT_UNIT);
        by_weight.reals[i] = __float2bfloat16(given * neuron * neuron);
    }
    vector_store(slopes + share.at, by_neuron.whole);
    vector_store(slopes + 2 * (size_t)count * width + share.at, by_weight.whole);
}

// A counting sort of all uses by their row, a warp a position. With no `uses` it only counts.
static __global__ void sort_kernel(const Rows *lists, const int *lengths, int count, int *places,
                                   Use *uses) {
    int position = thread_number() / WARP;
    if (position >= count)
        return;
    for (int i = thread_number() % WARP; i < 2 * lengths[position]; i += WARP) {
        uint32_t row = lists[(size_t)position * LIST_ROOM + i / 2].of_side[i % 2];
        int first_slopes = i / 2 == lengths[position] - 1 ? 2 * count : 0;
        if (uses)
            uses[atomicAdd(&places[row], 1)] = {row,
                                                (uint32_t)(first_slopes + 2 * position + i % 2)};
        else
            atomicAdd(&places[row], 1);
    }
}

static __device__ void add_to_row(float *row, float sums[VECTOR_NEURONS]) {
    UNROLLED
    for (int i = 0; i < VECTOR_NEURONS; i += 4) {
#if __CUDA_ARCH__ >= 900
        atomicAdd((float4 *)(row + i), make_float4(sums[i], sums[i + 1], sums[i + 2], sums[i + 3]));
#else
        for (int j = i; j < i + 4; j++)
            atomicAdd(row + j, sums[j]);
#endif
        sums[i] = sums[i + 1] = sums[i + 2] = sums[i + 3] = 0;
    }
}

static __device__ void add_bfloats(float sums[VECTOR_NEURONS], Vector values) {
    const uint32_t words[] = {values.x, values.y, values.z, values.w};
    UNROLLED
    for (int i = 0; i < 4; i++) {
        sums[2 * i] += __uint_as_float(words[i] << 16);
        sums[2 * i + 1] += __uint_as_float(words[i] & 0xFFFF0000);
    }
}

// Adding each use to its row in memory would take 50,000 atomic additions a position. Sorted, a
// run of one row's uses is summed in registers first. blockIdx.y says which neurons.
static __global__ void backward_kernel(const Use *uses, const int *use_count, const int16_t *slopes,
                                       int width, float *gradient) {
    int neuron = (int)(blockIdx.y * WARP + threadIdx.x % WARP) * VECTOR_NEURONS, total = *use_count;
    for (int first = thread_number() / WARP * USES_PER_WARP; first < total;
         first += (int)(gridDim.x * blockDim.x) / WARP * USES_PER_WARP) {
        int end = min(first + USES_PER_WARP, total);
        uint32_t row = uses[first].row;
        float sums[VECTOR_NEURONS] = {};
        for (int at = first; at < end; at += USES_AT_ONCE) {
            Use group[USES_AT_ONCE];
            Vector values[USES_AT_ONCE];
            UNROLLED
            for (int i = 0; i < USES_AT_ONCE; i++) {
                group[i] = uses[min(at + i, end - 1)];
                values[i] = vector_load_weights(slopes + (size_t)group[i].slopes * width + neuron);
            }
            UNROLLED
            for (int i = 0; i < USES_AT_ONCE; i++) {
                if (group[i].row != row)
                    add_to_row(gradient + row * width + neuron, sums);
                row = group[i].row;
                add_bfloats(sums, at + i < end ? values[i] : Vector{});
            }
        }
        add_to_row(gradient + row * width + neuron, sums);
    }
}

// Each returns a CUDA error code.
extern "C" {

int list_room(void) {
    return LIST_ROOM;
}

int list_rows(cudaStream_t stream, const TrainingRecord *records, int64_t count,
              int64_t king_buckets, Rows *lists, int *lengths, int64_t *buckets) {
    list_kernel<<<(int)(count + 2 * WARP - 1) / (2 * WARP), 2 * WARP, 0, stream>>>(
        records, (int)count, {NULL, 0, (int)king_buckets}, lists, lengths, buckets);
    return cudaGetLastError();
}

int sum_rows(cudaStream_t stream, const Rows *lists, const int *lengths, int64_t count,
             const int16_t *rows, int64_t width, int16_t *accumulators, float *outputs) {
    forward_kernel<<<blocks_for(2 * count * width / VECTOR_NEURONS), BLOCK, 0, stream>>>(
        lists, lengths, (int)count, rows, (int)width, accumulators, outputs);
    return cudaGetLastError();
}

int find_slopes(cudaStream_t stream, const Rows *lists, const int *lengths, int64_t count,
                const int16_t *rows, int64_t width, const int16_t *accumulators,
                const float *output_gradient, int16_t *slopes) {
    slope_kernel<<<blocks_for(2 * count * width / VECTOR_NEURONS), BLOCK, 0, stream>>>(
        lists, lengths, (int)count, rows, (int)width, accumulators, output_gradient, slopes);
    return cudaGetLastError();
}

int sort_uses(cudaStream_t stream, const Rows *lists, const int *lengths, int64_t count,
              int *places, Use *uses) {
    sort_kernel<<<blocks_for(count * WARP), BLOCK, 0, stream>>>(lists, lengths, (int)count, places,
                                                                uses);
    return cudaGetLastError();
}

// A position has at most half as many uses as a warp takes.
int add_uses(cudaStream_t stream, const Use *uses, const int *use_count, int64_t count,
             const int16_t *slopes, int64_t width, float *gradient) {
    dim3 blocks(blocks_for(count * WARP / 2), (int)width / (WARP * VECTOR_NEURONS));
    backward_kernel<<<blocks, BLOCK, 0, stream>>>(uses, use_count, slopes, (int)width, gradient);
    return cudaGetLastError();
}
}

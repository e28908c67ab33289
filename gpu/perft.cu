// Counting move sequences, with no hashing. Nothing here needs lanes to work together, so each
// takes a position of its own, through the one-lane form of the move generator.
#define SINGLE_LANE
#include <stdlib.h>

#include "engine/chess/movegen.h"
#include "engine/chess/perft.h"
#include "gpu/card.cuh"

enum { BLOCK_THREADS = 128, WARP_THREADS = 32, BLOCKS_PER_PROCESSOR = 32 };
// The last boards are counted without being stored, so there is room for more branches than boards.
enum { LEVEL_CAPACITY = 1 << 21, BRANCH_CAPACITY = 1 << 25, TYPICAL_MOVES = 50 };

// A position that is not yet made: a move from one of the level above.
typedef struct {
    uint32_t parent;
    Move move;
} Branch;

typedef struct {
    unsigned long long leaves;
    uint32_t branches;
} Counters;

struct GpuPerft {
    Card card;
    Counters *counters;
    Branch *branches;
    Board *levels[MAX_PERFT_DEPTH]; // by ply; allocated when first reached
};

INLINE uint32_t thread_number(void) {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

// Lists the moves of some boards. Past the capacity it only counts them.
static __global__ void branch_kernel(const Board *boards, uint32_t count, Branch *branches,
                                     Counters *counters) {
    LOAD_LOOKUP_TABLE(SQUARE_MASKS);
    if (thread_number() >= count)
        return;
    ListedMove list[MAX_MOVES];
    Board board = boards[thread_number()];
    uint32_t moves = (uint32_t)generate_all_moves(&board, list),
             at = atomicAdd(&counters->branches, moves);
    for (uint32_t i = 0; i < moves && at + i < BRANCH_CAPACITY; i++) {
        Branch branch = {thread_number(), (Move)list[i]};
        branches[at + i] = branch;
    }
}

static __global__ void play_kernel(const Board *parents, const Branch *branches, uint32_t count,
                                   Board *children) {
    LOAD_LOOKUP_TABLE(SQUARE_MASKS);
    if (thread_number() < count)
        children[thread_number()] =
            board_after(&parents[branches[thread_number()].parent], branches[thread_number()].move);
}

// Counts the moves after each branch, or with no branches those of the boards themselves.
static __global__ void count_kernel(const Board *parents, const Branch *branches, uint32_t count,
                                    Counters *counters) {
    LOAD_LOOKUP_TABLE(SQUARE_MASKS);
    unsigned long long leaves = 0;
    for (uint32_t i = thread_number(); i < count; i += gridDim.x * blockDim.x) {
        Board board = parents[branches ? branches[i].parent : i];
        if (branches)
            board = board_after(&board, branches[i].move);
        leaves += (unsigned long long)count_moves(&board);
    }
    for (int span = WARP_THREADS / 2; span > 0; span /= 2)
        leaves += __shfl_down_sync(0xFFFFFFFFU, leaves, span);
    if (threadIdx.x % WARP_THREADS == 0)
        atomicAdd(&counters->leaves, leaves);
}

static uint32_t blocks_for(uint32_t threads) {
    return (threads + BLOCK_THREADS - 1) / BLOCK_THREADS;
}

static void count_leaves(const GpuPerft *perft, const Board *parents, const Branch *branches,
                         uint32_t count) {
    uint32_t enough_blocks =
        (uint32_t)perft->card.properties.multiProcessorCount * BLOCKS_PER_PROCESSOR;
    count_kernel<<<min(blocks_for(count), enough_blocks), BLOCK_THREADS, 0, perft->card.stream>>>(
        parents, branches, count, perft->counters);
}

static bool list_branches(const GpuPerft *perft, const Board *boards, uint32_t count,
                          uint32_t *branches, Problem *problem) {
    CUDA_TRY(cudaMemsetAsync(&perft->counters->branches, 0, sizeof(uint32_t), perft->card.stream));
    branch_kernel<<<blocks_for(count), BLOCK_THREADS, 0, perft->card.stream>>>(
        boards, count, perft->branches, perft->counters);
    return card_copy(&perft->card, branches, &perft->counters->branches, sizeof *branches, problem);
}

// Goes down breadth first, in chunks whose children fit the next level. `depth` is at least 2.
static bool count_below(GpuPerft *perft, int ply, uint32_t count, int depth, Problem *problem) {
    uint32_t capacity = depth == 2 ? BRANCH_CAPACITY : LEVEL_CAPACITY,
             chunk = capacity / TYPICAL_MOVES;
    if (depth > 2 && !perft->levels[ply + 1] &&
        !card_allocate(&perft->card, &perft->levels[ply + 1], LEVEL_CAPACITY, problem))
        return false;
    for (uint32_t done = 0, branches = 0; done < count;) {
        const Board *parents = perft->levels[ply] + done;
        chunk = min(chunk, count - done);
        if (!list_branches(perft, parents, chunk, &branches, problem))
            return false;
        if (branches > capacity) {
            chunk /= 2;
            continue;
        }
        done += chunk;
        if (branches > 0 && depth == 2) {
            count_leaves(perft, parents, perft->branches, branches);
        } else if (branches > 0) {
            play_kernel<<<blocks_for(branches), BLOCK_THREADS, 0, perft->card.stream>>>(
                parents, perft->branches, branches, perft->levels[ply + 1]);
            if (!count_below(perft, ply + 1, branches, depth - 1, problem))
                return false;
        }
    }
    return true;
}

bool gpu_perft_count(GpuPerft *perft, const Board *board, int depth, uint64_t *leaves,
                     Problem *problem) {
    *leaves = 1;
    if (depth == 0)
        return true;
    CUDA_TRY(cudaMemsetAsync(perft->counters, 0, sizeof(Counters), perft->card.stream));
    if (!card_copy(&perft->card, perft->levels[0], board, sizeof *board, problem))
        return false;
    if (depth == 1)
        count_leaves(perft, perft->levels[0], NULL, 1);
    else if (!count_below(perft, 0, 1, depth, problem))
        return false;
    return card_copy(&perft->card, leaves, &perft->counters->leaves, sizeof *leaves, problem);
}

void gpu_perft_close(GpuPerft *perft) {
    if (perft)
        card_close(&perft->card);
    free(perft);
}

GpuPerft *gpu_perft_open(int ordinal, Problem *problem) {
    GpuPerft *perft = (GpuPerft *)calloc(1, sizeof *perft);
    if (!perft)
        fail(problem, "there is not enough host memory");
    else if (card_open(&perft->card, ordinal, problem) &&
             card_allocate(&perft->card, &perft->counters, 1, problem) &&
             card_allocate(&perft->card, &perft->branches, BRANCH_CAPACITY, problem) &&
             card_allocate(&perft->card, &perft->levels[0], 1, problem))
        return perft;
    gpu_perft_close(perft);
    return NULL;
}

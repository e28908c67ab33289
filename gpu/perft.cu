// Counting move sequences, with no hashing. Nothing here needs lanes to work together, so each
// takes a position of its own, through the one-lane form of the move generator.
#define SINGLE_LANE
#include <stdlib.h>

#include "engine/chess/bulk.h"
#include "engine/chess/perft.h"
#include "gpu/card.cuh"

enum { BLOCK_THREADS = 128, WARP_THREADS = 32 };
// The last boards are counted without being stored, so there is room for more branches than boards.
enum { LEVEL_CAPACITY = 1 << 21, BRANCH_CAPACITY = 1 << 25, TYPICAL_MOVES = 50 };
enum { POOLED_MOVES = 768 }; // of a warp at once

#define WHOLE_WARP 0xFFFFFFFFU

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
    int counted_side; // to move two plies above the leaves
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

// A warp's boards, and some of their moves, each with its board's lane above it.
typedef struct {
    Board boards[WARP_THREADS];
    uint32_t moves[POOLED_MOVES];
} MovePool;

INLINE int sum_up_to_lane(int value) {
    for (int span = 1; span < WARP_THREADS; span *= 2) {
        int below = __shfl_up_sync(WHOLE_WARP, value, span);
        value += (int)(threadIdx.x % WARP_THREADS) >= span ? below : 0;
    }
    return value;
}

// The lanes pool their moves and take them in turn, so that none waits for another's longer list.
template <int SIDE>
INLINE uint32_t count_replies(MovePool *pool, const ListedMove *list, int count) {
    const int lane = (int)(threadIdx.x % WARP_THREADS), first = sum_up_to_lane(count) - count;
    uint32_t replies = 0;
    for (int base = 0, total = __shfl_sync(WHOLE_WARP, first + count, WARP_THREADS - 1);
         base < total; base += POOLED_MOVES) {
        for (int i = max(base - first, 0); i < min(base + POOLED_MOVES - first, count); i++)
            pool->moves[first + i - base] = (uint32_t)lane << 16 | list[i];
        __syncwarp();
        for (int i = lane; i < min(total - base, (int)POOLED_MOVES); i += WARP_THREADS) {
            Board board = pool->boards[pool->moves[i] >> 16];
            board.side = SIDE;
            board = board_after(&board, (Move)pool->moves[i]);
            replies += (uint32_t)count_moves(&board);
        }
        __syncwarp();
    }
    return replies;
}

// Counts two plies below each branch, or with no branches below the boards themselves. All have the
// same side to move there, and as a constant it saves a good part of the work.
template <int SIDE>
static __global__ void __launch_bounds__(BLOCK_THREADS)
    count_kernel(const Board *parents, const Branch *branches, uint32_t count, Counters *counters) {
    __shared__ MovePool pools[BLOCK_THREADS / WARP_THREADS];
    LOAD_LOOKUP_TABLE(SQUARE_MASKS);
    MovePool *pool = &pools[threadIdx.x / WARP_THREADS];
    const uint32_t lane = threadIdx.x % WARP_THREADS, i = thread_number();
    ListedMove list[MAX_MOVES];
    uint32_t leaves = 0;
    int listed = 0;
    if (i < count) {
        Board board = parents[branches ? branches[i].parent : i];
        if (branches)
            board = board_after(&board, branches[i].move);
        board.side = SIDE;
        pool->boards[lane] = board;
        listed = list_moves_that_matter(&board, list, &leaves);
    }
    leaves += count_replies<SIDE>(pool, list, listed);
    int total = sum_up_to_lane((int)leaves);
    if (lane == WARP_THREADS - 1)
        atomicAdd(&counters->leaves, (unsigned long long)total);
}

static uint32_t blocks_for(uint32_t threads) {
    return (threads + BLOCK_THREADS - 1) / BLOCK_THREADS;
}

static void count_leaves(const GpuPerft *perft, const Board *parents, const Branch *branches,
                         uint32_t count) {
    auto kernel = perft->counted_side == WHITE ? count_kernel<WHITE> : count_kernel<BLACK>;
    kernel<<<blocks_for(count), BLOCK_THREADS, 0, perft->card.stream>>>(parents, branches, count,
                                                                        perft->counters);
}

static bool list_branches(const GpuPerft *perft, const Board *boards, uint32_t count,
                          uint32_t *branches, Problem *problem) {
    CUDA_TRY(cudaMemsetAsync(&perft->counters->branches, 0, sizeof(uint32_t), perft->card.stream));
    branch_kernel<<<blocks_for(count), BLOCK_THREADS, 0, perft->card.stream>>>(
        boards, count, perft->branches, perft->counters);
    return card_copy(&perft->card, branches, &perft->counters->branches, sizeof *branches, problem);
}

// Goes down breadth first, in chunks whose children fit the next level. `depth` is at least 3.
static bool count_below(GpuPerft *perft, int ply, uint32_t count, int depth, Problem *problem) {
    uint32_t capacity = depth == 3 ? BRANCH_CAPACITY : LEVEL_CAPACITY,
             chunk = capacity / TYPICAL_MOVES;
    if (depth > 3 && !perft->levels[ply + 1] &&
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
        if (branches > 0 && depth == 3) {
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
    perft->counted_side = (board->side + depth) % 2;
    if (depth == 1) {
        uint32_t moves = 0;
        bool listed = list_branches(perft, perft->levels[0], 1, &moves, problem);
        *leaves = moves;
        return listed;
    }
    if (depth == 2)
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

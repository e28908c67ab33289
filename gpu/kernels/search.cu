// Many warps on one position.
#define WARPS_IN_TEAM true
#define HELPER_WARPS
#include "gpu/kernels/search.h"

#include "gpu/kernels/warp.cuh"

enum { NODES_PER_TURN = 32 };

// The IO warp's rounds take microseconds; a gap this long means that another process had the card.
#define PREEMPTION_NANOSECONDS 1000000ULL

INLINE void meet_helper_warps(const Searcher *searcher) {
    meet_warps(searcher->helpers.barrier, WARPS_A_SEARCHER);
}

KERNEL begin_kernel(TeamMemory memory) {
    int id = (int)(blockIdx.x * blockDim.x + threadIdx.x);
    if (id >= memory.searcher_count)
        return;
    if (id == 0)
        team_start(memory.team);
    Searcher *searcher = &memory.searchers[id];
    Team *team = memory.team;
    searcher_init(searcher, memory.network, memory.tt,
                  &memory.histories[id / memory.shape.warps_per_history], &team->root,
                  memory.plies + (size_t)id * MAX_PLY, &memory.cached_sides[id], memory.ply_limit);
    searcher->helpers.barrier = (uint8_t)(1 + id % memory.shape.warps_per_processor);
    searcher_join_team(searcher, id, memory.shape.rules, team->busy, team->refutations);
    searcher_export_to(searcher, memory.mailbox->to_host, &team->entries_out,
                       (int)shared_load32(&memory.mailbox->wanted_depth));
}

INLINE void run_io_warp(const TeamMemory *memory, uint64_t started) {
    uint64_t last_round = started, preempted = 0;
    while (io_warp_round(memory->team, memory->mailbox, &memory->tt)) {
        uint64_t now = nanoseconds_now();
        preempted += now - last_round > PREEMPTION_NANOSECONDS ? now - last_round : 0;
        last_round = now;
        if (!time_remains(started))
            break;
    }
    uint64_t *total = &memory->mailbox->preempted_microseconds;
    if (is_first_lane() && preempted > 0)
        shared_store64(total, shared_load64(total) + preempted / 1000);
}

INLINE void run_searcher(Searcher *searcher, Team *team, uint64_t started) {
    for (bool more = true; more && time_remains(started);) {
        uint64_t nodes = searcher->nodes;
        more = search_advance(searcher, nodes + NODES_PER_TURN);
        more &= team_count_nodes(team, searcher, searcher->nodes - nodes);
    }
    await_helper_warps(searcher);
    start_helper_warps(searcher, NO_PLY, NO_MOVE);
}

// A block has its searchers' warps first, then their helpers for White, and those for Black.
KERNEL __launch_bounds__(MAX_BLOCK_SEARCHERS *WARPS_A_SEARCHER *LANES, 1)
    search_kernel(TeamMemory memory) {
    LOAD_LOOKUP_TABLE(SQUARE_MASKS);
    uint64_t started = nanoseconds_now();
    unsigned searchers = (unsigned)memory.shape.warps_per_processor;
    unsigned place = warp_in_block() % searchers, role = warp_in_block() / searchers;
    if (blockIdx.x == gridDim.x - 1) {
        if (warp_in_block() == 0)
            run_io_warp(&memory, started);
        return;
    }
    Searcher *saved = &memory.searchers[blockIdx.x * searchers + place];
    Searcher *searcher = searcher_in_block(place, memory.ply_limit);
    if (role == 0)
        copy_searcher(searcher, saved);
    __syncthreads();
    if (role > 0) {
        run_helper(searcher, (int)role - 1);
    } else {
        run_searcher(searcher, memory.team, started);
        copy_searcher(saved, searcher);
    }
}

// Many warps on one position.
#define WARPS_IN_TEAM true
#include "gpu/kernels/search.h"

#include "gpu/kernels/warp.cuh"

enum { NODES_PER_TURN = 32 };

// The IO warp's rounds take microseconds; a gap this long means that another process had the card.
#define PREEMPTION_NANOSECONDS 1000000ULL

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
                  memory.plies + (size_t)id * MAX_PLY, &memory.cached_sides[id], TEAM_PLY_LIMIT);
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

KERNEL __launch_bounds__(MAX_TEAM_WARPS *LANES, 1) search_kernel(TeamMemory memory) {
    LOAD_LOOKUP_TABLE(SQUARE_MASKS);
    uint64_t started = nanoseconds_now();
    if (warp_number() >= memory.searcher_count) {
        if (warp_number() == memory.searcher_count)
            run_io_warp(&memory, started);
        return;
    }
    Searcher *searcher = resume_searcher(&memory.searchers[warp_number()], TEAM_PLY_LIMIT);
    for (bool more = true; more && time_remains(started);) {
        uint64_t nodes = searcher->nodes;
        more = search_advance(searcher, nodes + NODES_PER_TURN);
        more &= team_count_nodes(memory.team, searcher, searcher->nodes - nodes);
    }
    copy_searcher(&memory.searchers[warp_number()], searcher);
}

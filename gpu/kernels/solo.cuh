// For kernels whose warps each search alone. It must be their first include.
#pragma once

#define WARPS_IN_TEAM false
#include "gpu/kernels/lockstep.cuh"
#include "gpu/kernels/solo.h"

INLINE TranspositionTable solo_tt(const SoloMemory *memory, int competitor) {
    size_t index = (size_t)(warp_number() * memory->competitors + competitor);
    TranspositionTable tt = {memory->tts + index * memory->tt_buckets * BUCKET_ENTRIES,
                             memory->tt_buckets, 0};
    return tt;
}

INLINE Histories *solo_histories(const SoloMemory *memory, int competitor) {
    return &memory->histories[warp_number() * memory->competitors + competitor];
}

// A searcher with no root is at its first launch.
INLINE Searcher *resume_solo(const SoloMemory *memory, Network network) {
    Searcher *searcher = resume_searcher(&memory->searchers[warp_number()], memory->ply_limit);
    if (!searcher->root)
        searcher_init(searcher, network, solo_tt(memory, 0), solo_histories(memory, 0),
                      &memory->roots[warp_number()],
                      memory->plies + (size_t)warp_number() * (size_t)(memory->ply_limit + 1),
                      &memory->cached_sides[warp_number()], memory->ply_limit);
    return searcher;
}

INLINE bool needs_new_work(const Launch *launch, const Searcher *searcher, uint64_t node_limit) {
    return RARELY(!is_node_step(searcher->step) || is_out_of_nodes(searcher, node_limit)) &&
           launch->working;
}

// What the searching kernels share: a warp's searcher lives in shared memory during a launch, and
// in global memory between launches.
#pragma once

#include "engine/search/search.h"
#include "gpu/kernels/kernel.cuh"

// A vote, unlike a read from one lane, shows the compiler that the lanes stay together.
INLINE bool time_remains(uint64_t started) {
    return lanes_agree(nanoseconds_now() - started < LAUNCH_NANOSECONDS);
}

// Read from the first lane, so that the compiler knows that all lanes agree on it, and on all that
// follows from it. Otherwise it guards every branch of the search against divergence.
INLINE unsigned warp_in_block(void) {
    return lanes_first(threadIdx.x / LANES);
}
INLINE int warp_number(void) {
    return (int)(blockIdx.x * (blockDim.x / LANES) + warp_in_block());
}

INLINE void copy_searcher(Searcher *to, const Searcher *from) {
    lanes_sync();
    FOR_LANES (i, (int)(searcher_live_bytes(from) / sizeof(uint64_t)))
        ((AnyWord *)to)[i] = ((const AnyWord *)from)[i];
    lanes_sync();
}

// The block needs SEARCHER_BYTES(ply_limit) of dynamic shared memory for each of its searchers.
INLINE Searcher *searcher_in_block(unsigned place, int ply_limit) {
    extern __shared__ __align__(16) uint64_t searcher_memory[];
    return (Searcher *)(searcher_memory +
                        place * (unsigned)(SEARCHER_BYTES(ply_limit) / sizeof(uint64_t)));
}

INLINE Searcher *resume_searcher(const Searcher *saved, int ply_limit) {
    Searcher *searcher = searcher_in_block(warp_in_block(), ply_limit);
    copy_searcher(searcher, saved);
    return searcher;
}

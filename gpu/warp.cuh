// What the searching kernels share: a warp's searcher lives in shared memory during a launch, and
// in global memory between launches.
#pragma once

#include "engine/search/search.h"
#include "gpu/card.cuh"

// Far below the seconds after which a display's watchdog kills a kernel.
#define LAUNCH_NANOSECONDS 20000000ULL

enum { TURNS_PER_LOOK = 16 }; // at the time

INLINE uint64_t nanoseconds_now(void) {
    uint64_t now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

INLINE bool time_remains(uint64_t started) {
    return lanes_first(nanoseconds_now() - started < LAUNCH_NANOSECONDS);
}
INLINE int warp_number(void) {
    return (int)((blockIdx.x * blockDim.x + threadIdx.x) / LANES);
}

// Frames below the current one hold nothing that is read before it is written.
INLINE void copy_searcher(Searcher *to, const Searcher *from) {
    lanes_sync();
    FOR_LANES (i, (int)(SEARCHER_BYTES(from->ply) / sizeof(uint64_t)))
        __builtin_memcpy((uint64_t *)to + i, (const uint64_t *)from + i, sizeof(uint64_t));
    lanes_sync();
}

// The block needs SEARCHER_BYTES(ply_limit) of dynamic shared memory for each of its warps.
INLINE Searcher *resume_searcher(const Searcher *saved, int ply_limit) {
    extern __shared__ uint64_t searcher_memory[];
    Searcher *searcher =
        (Searcher *)(searcher_memory +
                     threadIdx.x / LANES * (SEARCHER_BYTES(ply_limit) / sizeof(uint64_t)));
    copy_searcher(searcher, saved);
    return searcher;
}

// A block's warps search a node each, then wait for one another. Running the same code at the same
// time, they fetch it once between them. Returns false, to all alike, when the launch should end.
INLINE bool next_turn_together(bool working, unsigned *turn, uint64_t started) {
    bool late = ++*turn % TURNS_PER_LOOK == 0 && !time_remains(started);
    return __syncthreads_or(working && !late);
}

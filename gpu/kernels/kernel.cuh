// What every file of kernels needs. Each becomes a module that the host loads by itself.
#pragma once

#include "engine/base/lanes.h"

// The host finds a kernel by its plain name.
#define KERNEL extern "C" __global__ void

// Far below the seconds after which a display's watchdog kills a kernel.
#define LAUNCH_NANOSECONDS 20000000ULL

#ifdef __CUDACC__ // the tests' emulated card has these of its own
INLINE uint64_t nanoseconds_now(void) {
    uint64_t now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

// Waits until so many warps of the block are at this barrier. Number 0 is that of __syncthreads().
INLINE void meet_warps(int barrier, int warps) {
    asm volatile("bar.sync %0, %1;" ::"r"(barrier), "r"(warps * LANES) : "memory");
}
#endif

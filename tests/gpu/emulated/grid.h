// Runs a kernel's own source on the CPU: one block after another, each thread a coroutine.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { EMULATED_SHARED_BYTES = 100 << 10, MAX_BLOCK_THREADS = 1024 };

typedef struct {
    unsigned x, y;
} GridIndex;

// Where the running coroutine is.
typedef struct {
    GridIndex thread, block, block_size, grid_size;
} GridPlace;

typedef struct {
    void *(*copy_arguments)(void **arguments); // for free()
    void (*run)(const void *copy);
    // 32 where a whole warp is one coroutine, which runs the code for one lane as a CPU thread
    // does.
    unsigned threads_a_coroutine;
    unsigned most_threads; // of a block
} EmulatedKernel;

void grid_run(const EmulatedKernel *kernel, const void *arguments, GridIndex blocks,
              unsigned threads);

// For the kernels.
const GridPlace *grid_place(void);
// Waits for the warp, and returns what lane `source` passed in.
uint32_t grid_exchange(uint32_t value, int source);
// Waits for the block, and returns whether any thread passed in true.
bool grid_barrier(bool vote);
// Waits until so many warps have come to this barrier. A warp must be one coroutine.
void meet_warps(int barrier, int warps);
// It also gives the other warps their turn.
uint64_t nanoseconds_now(void);
// As an access to a bad address does.
void grid_fault(void);

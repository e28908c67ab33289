// Every coroutine has a turn in each round. A warp's lanes all wait at the same places, so one turn
// given up is a wait for the warp.
#include "tests/gpu/emulated/grid.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "tests/support/coroutine.h"

enum { WARP_LANES = 32, MAX_COROUTINES = 256, BARRIERS = 16 };
enum { RUNNING, AT_BARRIER, ENDED };

typedef struct {
    Coroutine coroutine;
    int state;
    unsigned reads;      // so far
    uint32_t offered[2]; // in turns, as a lane may be one read ahead of the next
} GridThread;

// The driver runs one kernel at a time.
static struct {
    const EmulatedKernel *kernel;
    const void *arguments;
    GridPlace place;
    bool votes, barrier_result;
    uint64_t arrivals[BARRIERS]; // in this block, at each
    Coroutine scheduler;
    GridThread threads[MAX_COROUTINES];
    CoroutineStack stacks[MAX_COROUTINES];
} grid;

static GridThread *own_thread(void) {
    return &grid.threads[grid.place.thread.x];
}

static void give_up_turn(int state) {
    own_thread()->state = state;
    coroutine_switch(&own_thread()->coroutine, &grid.scheduler);
}

const GridPlace *grid_place(void) {
    return &grid.place;
}

uint32_t grid_exchange(uint32_t value, int source) {
    unsigned slot = own_thread()->reads++ % 2;
    own_thread()->offered[slot] = value;
    give_up_turn(RUNNING);
    return grid.threads[grid.place.thread.x / WARP_LANES * WARP_LANES + source].offered[slot];
}

bool grid_barrier(bool vote) {
    grid.votes |= vote;
    give_up_turn(AT_BARRIER);
    return grid.barrier_result;
}

void meet_warps(int barrier, int warps) {
    uint64_t meeting = grid.arrivals[barrier]++ / (unsigned)warps;
    while (grid.arrivals[barrier] / (unsigned)warps == meeting)
        give_up_turn(RUNNING);
}

uint64_t nanoseconds_now(void) {
    struct timespec now;
    give_up_turn(RUNNING);
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void run_thread(void) {
    grid.kernel->run(grid.arguments);
    give_up_turn(ENDED);
}

// Returns whether any had a turn.
static bool run_round(void) {
    bool has_run = false;
    for (grid.place.thread.x = 0; grid.place.thread.x < grid.place.block_size.x;
         grid.place.thread.x++) {
        if (own_thread()->state != RUNNING)
            continue;
        coroutine_switch(&grid.scheduler, &own_thread()->coroutine);
        has_run = true;
    }
    return has_run;
}

// Returns whether any was waiting.
static bool open_barrier(void) {
    bool has_waited = false;
    grid.barrier_result = grid.votes;
    grid.votes = false;
    for (GridThread *thread = grid.threads; thread < grid.threads + grid.place.block_size.x;
         thread++) {
        has_waited |= thread->state == AT_BARRIER;
        thread->state = thread->state == AT_BARRIER ? RUNNING : thread->state;
    }
    return has_waited;
}

void grid_run(const EmulatedKernel *kernel, const void *arguments, GridIndex blocks,
              unsigned threads) {
    unsigned coroutines = threads / kernel->threads_a_coroutine;
    if (coroutines > MAX_COROUTINES)
        abort();
    grid.kernel = kernel;
    grid.arguments = arguments;
    for (unsigned block = 0; block < blocks.x * blocks.y; block++) {
        grid.place =
            (GridPlace){{0}, {block % blocks.x, block / blocks.x}, {coroutines, 1}, blocks};
        memset(grid.arrivals, 0, sizeof grid.arrivals);
        for (unsigned i = 0; i < coroutines; i++) {
            grid.threads[i] = (GridThread){.state = RUNNING};
            coroutine_start(&grid.threads[i].coroutine, &grid.stacks[i], run_thread);
        }
        while (run_round() || open_barrier()) {
        }
    }
}

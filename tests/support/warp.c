#define SIMULATED_LANES
#include "tests/support/warp.h"

#include "engine/chess/hash.h"
#include "tests/support/coroutine.h"

enum { ROUNDS_PER_SHUFFLE = 7 };

typedef struct {
    Coroutine lanes[WARP_LANES], scheduler;
    int order[WARP_LANES];
    int turn; // index into `order`
    int ended;
    unsigned round;
    // Lanes write the values of one round while others still read those of the last.
    uint32_t values[2][WARP_LANES];
    void (*task)(void *context);
    void *context;
} Warp;

static Warp warp; // lane_id() takes no argument

int lane_id(void) {
    return warp.order[warp.turn];
}

static void pass_turn(void) {
    Coroutine *running = &warp.lanes[lane_id()];
    warp.turn++;
    coroutine_switch(running, warp.turn < WARP_LANES ? &warp.lanes[lane_id()] : &warp.scheduler);
}

uint32_t lanes_read(uint32_t value, int source) {
    uint32_t *values = warp.values[warp.round % 2];
    values[lane_id()] = value;
    pass_turn();
    return values[source];
}

static void run_lane(void) {
    warp.task(warp.context);
    warp.ended++;
    pass_turn();
}

static void shuffle_lanes(uint64_t *random) {
    for (int i = WARP_LANES - 1; i > 0; i--) {
        int other = random_below(random, i + 1), kept = warp.order[i];
        warp.order[i] = warp.order[other];
        warp.order[other] = kept;
    }
}

bool warp_run(LaneOrder order, void (*task)(void *context), void *context) {
    static CoroutineStack stacks[WARP_LANES];
    uint64_t random = 1;
    warp.task = task;
    warp.context = context;
    warp.ended = 0;
    for (int i = 0; i < WARP_LANES; i++) {
        warp.order[i] = order == LANES_DESCENDING ? WARP_LANES - 1 - i : i;
        coroutine_start(&warp.lanes[i], &stacks[i], run_lane);
    }
    for (warp.round = 0; warp.ended == 0; warp.round++) {
        if (order == LANES_SHUFFLED && warp.round % ROUNDS_PER_SHUFFLE == 0)
            shuffle_lanes(&random);
        warp.turn = 0;
        coroutine_switch(&warp.scheduler, &warp.lanes[lane_id()]);
    }
    return warp.ended == WARP_LANES;
}

// A warp with no GPU: 32 coroutines, which supply lane_id() and lanes_read() to code compiled with
// SIMULATED_LANES. A lane runs alone from one exchange to the next, so a missing lanes_sync() makes
// the result depend on the order of the lanes.
#pragma once

#include <stdbool.h>

enum { WARP_LANES = 32 };

typedef enum { LANES_ASCENDING, LANES_DESCENDING, LANES_SHUFFLED, LANE_ORDERS } LaneOrder;

// Runs `task` on every lane. Returns false if some lanes ended while others waited for them.
bool warp_run(LaneOrder order, void (*task)(void *context), void *context);

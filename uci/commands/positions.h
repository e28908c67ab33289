// The fixed positions of bench, selftest and speedtest.
#pragma once

#include "engine/analysis/batch.h"

enum { OPENING_POSITIONS = 16, BENCH_POSITIONS = 24 }; // the openings come first
enum { TIMED_OPENINGS = 24 };

Game bench_position(int index);
// Those of bench, and more.
Game timed_opening(int index);

// The search of `bench`, as a batch.
SearchLimits bench_limits(void);

// The search for similar boards in `selftest` and `speedtest`, on boards from random games.
#pragma once

#include "uci/commands/command.h"

enum { NEAREST_CHECKS = 18 };

// Counts the checks in which the GPU's neighbours are exactly the CPU's, and prints the others.
bool check_nearest(const Hardware *hardware, int *passed, Problem *problem);

// Prints the time of one query.
bool measure_nearest(const Hardware *hardware, bool use_gpu, Problem *problem);

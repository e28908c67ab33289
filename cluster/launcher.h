// Starting the ranks through mpirun, for users who start `glissade-cluster` as a plain program.
#pragma once

#include <stdint.h>

#include "engine/problem.h"

// The first argument of a rank that the launcher has started. Each of the others has a mark before
// it, so that mpirun can take none for its own.
#define LAUNCHED_FLAG "--launched"
#define ARGUMENT_MARK "="

// With no number of ranks, mpirun starts one for each slot of the hostfile, which may be null.
// Returns rank 0's exit status, once no rank is left.
int launch_ranks(int64_t ranks, const char *hostfile, char **arguments, Problem *problem);

// On rank 0: tells the launcher how it has ended, which mpirun does not once it survives lost
// ranks.
void tell_launcher(int status);

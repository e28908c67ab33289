// Who the ranks are, and whether they can work together.
#pragma once

#include "cluster/cube.h"
#include "engine/problem.h"

enum { HOST_NAME_SIZE = 128 };

typedef struct {
    int rank, ranks;
    int place, host_size; // among the ranks on this host
    char hosts[MAX_RANKS][HOST_NAME_SIZE];
} Roster;

// All ranks call it, with `rank` and `ranks` set, and all get the same answer.
bool roster_call(Roster *roster, Problem *problem);

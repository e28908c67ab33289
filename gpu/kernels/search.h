// What the host gives the kernels of one position's team.
#pragma once

#include "engine/device/driver.h"

enum { TEAM_PLY_LIMIT = MAX_PLY - 1 };

// A team's device memory. The last warp is the IO warp; each of the others has a searcher.
typedef struct {
    Team *team;
    Mailbox *mailbox;
    Searcher *searchers;
    PlyData *plies;
    CachedSides *cached_sides;
    Histories *histories;
    Network network;
    TranspositionTable tt;
    TeamShape shape;
    int searcher_count;
} TeamMemory;

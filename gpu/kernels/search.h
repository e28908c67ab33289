// What the host gives the kernels of one position's team.
#pragma once

#include "engine/device/driver.h"

enum { WARPS_A_SEARCHER = 3 };    // with its helpers
enum { MAX_BLOCK_SEARCHERS = 8 }; // more would leave a warp too few registers

// A team's device memory. The last block is for the IO warp; the others have searchers.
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
    int searcher_count, ply_limit;
} TeamMemory;

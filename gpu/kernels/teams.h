// What the host gives the kernel in which each of several positions has a team.
#pragma once

#include "engine/search/io_warp.h"

enum { TEAMS_BLOCK_WARPS = 16 };

typedef struct {
    Team *teams;
    Searcher *searchers;
    PlyData *plies;
    CachedSides *cached_sides;
    Histories *histories; // a set for each team
    uint32_t *working;    // counts the warps that had not finished when a launch ended
    Network network;
    TranspositionTable tt;
    uint64_t node_limit;
    int ply_limit, block_warps;
    int count, size; // of the teams
} Teams;

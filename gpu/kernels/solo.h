// What the host gives the kernels whose warps each search alone.
#pragma once

#include "engine/search/searcher.h"

enum { SOLO_BLOCK_WARPS = 32 };

// Each array has a part for every warp. A competitor is a TT with its histories.
typedef struct {
    Searcher *searchers;
    Root *roots;
    PlyData *plies;
    CachedSides *cached_sides;
    Histories *histories;
    WordPair *tts;
    uint64_t tt_buckets;
    int competitors, ply_limit, warps, block_warps;
} SoloMemory;

// The memory of a searcher that runs on a CPU thread.
#pragma once

#include "engine/cpu/cpu_code.h"
#include "engine/cpu/tt_memory.h"
#include "engine/search/solo.h"

typedef struct {
    PlyData plies[MAX_PLY];
    CachedSides cached_sides;
    Histories histories;
    Root root;
    Searcher searcher;
} Worker;

// Null if memory is short.
Worker *worker_create(void);
void worker_destroy(Worker *worker);
// searcher_init(), with the worker's memory.
Searcher *worker_init_searcher(Worker *worker, Network network, TranspositionTable tt,
                               int ply_limit);

// The memory of a searcher that runs on a CPU thread, and the host's tables.
#pragma once

#include "engine/search/cpu_code.h"
#include "engine/search/solo.h"

#define MEGABYTE ((size_t)1 << 20)

typedef struct {
    PlyData plies[MAX_PLY];
    Histories histories;
    Root root;
    Searcher
        searcher; // wired to the three above; the table and the network are the caller's to set
} Worker;

// Null if memory is short.
Worker *worker_create(void);
void worker_destroy(Worker *worker);

// Maps an empty table, on huge pages where the system has any. `table` changes only on success.
bool table_create(Table *table, size_t bytes, Problem *problem);
void table_destroy(Table *table);
size_t table_bytes(const Table *table);
// Empties one of `parts` equal parts.
void table_clear_part(const Table *table, int part, int parts);

#include "engine/cpu/worker.h"

#include "engine/base/memory.h"

Worker *worker_create(void) {
    return map_zeroed(sizeof(Worker));
}

Searcher *worker_init_searcher(Worker *worker, Network network, TranspositionTable tt,
                               int ply_limit) {
    searcher_init(&worker->searcher, network, tt, &worker->histories, &worker->root, worker->plies,
                  &worker->cached_sides, ply_limit);
    return &worker->searcher;
}

void worker_destroy(Worker *worker) {
    unmap(worker, sizeof *worker);
}

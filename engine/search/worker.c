#include "engine/search/worker.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void *map_zeroed(size_t bytes) {
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

Worker *worker_create(void) {
    Worker *worker = map_zeroed(sizeof *worker);
    if (!worker)
        return NULL;
    worker->searcher.plies = worker->plies;
    worker->searcher.histories = &worker->histories;
    worker->searcher.root = &worker->root;
    worker->searcher.export_depth = NO_EXPORT;
    worker->searcher.ply_limit = MAX_PLY - 1;
    return worker;
}

void worker_destroy(Worker *worker) {
    if (worker)
        munmap(worker, sizeof *worker);
}

// The machine's memory, or less if the process runs in a container with a limit.
static size_t usable_memory(void) {
    size_t installed = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    char text[32] = "";
    FILE *file = fopen("/sys/fs/cgroup/memory.max", "r");
    size_t limit = file && fgets(text, sizeof text, file) ? strtoull(text, NULL, 10) : 0;
    if (file)
        fclose(file);
    return limit > 0 && limit < installed ? limit : installed;
}

bool table_create(Table *table, size_t bytes, Problem *problem) {
    // The system would promise more than it has, and kill the process when the table fills.
    size_t usable = usable_memory();
    if (bytes >= usable)
        return fail(problem, "a table of %zu MB does not fit this machine's %zu MB",
                    bytes / MEGABYTE, usable / MEGABYTE);
    WordPair *entries = map_zeroed(bytes);
    if (!entries)
        return fail(problem, "there is not enough memory for a table of %zu MB", bytes / MEGABYTE);
    table_destroy(table);
    *table = (Table){.entries = entries, .buckets = bytes / BUCKET_BYTES};
    return true;
}

size_t table_bytes(const Table *table) {
    return table->buckets * BUCKET_BYTES;
}

void table_destroy(Table *table) {
    if (table->entries)
        munmap(table->entries, table_bytes(table));
    *table = (Table){0};
}

void table_clear_part(const Table *table, int part, int parts) {
    uint64_t first = table->buckets * (uint64_t)part / (uint64_t)parts;
    uint64_t end = table->buckets * (uint64_t)(part + 1) / (uint64_t)parts;
    memset(table->entries + first * BUCKET_ENTRIES, 0, (end - first) * BUCKET_BYTES);
}

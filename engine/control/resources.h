// The threads, devices, TT and network that searches use, kept from one search to the next.
#pragma once

#include "engine/cpu/worker.h"
#include "engine/device/link.h"
#include "engine/syzygy/tablebase.h"

enum { MAX_DEVICES = 16 };

typedef struct {
    Pool *pool;
    Worker *workers[MAX_THREADS]; // one for each thread of the pool
    Team team;                    // of those threads
    Link *links[MAX_DEVICES];
    int link_count;
    TranspositionTable tt;
    NetworkFile network;
    Tablebases tablebases;
    WordPair outgoing[RING_SLOTS]; // TT entries on their way to the devices and the cluster
    uint32_t outgoing_written;
    uint64_t random;
} Resources;

static inline RingWriter outgoing_ring(Resources *resources) {
    return (RingWriter){resources->outgoing, &resources->outgoing_written};
}

// Gets as near to the number as the system allows; on failure the old threads stay.
bool resources_set_threads(Resources *resources, int threads, Problem *problem);
// Empties the host's TT and histories, with all threads.
void resources_clear(Resources *resources);
void resources_close_devices(Resources *resources);
// Waits for the threads first.
void resources_release(Resources *resources);

// Returns how many devices the text names: 0 for "all", and -1 if it is no such list.
int parse_device_list(const char *text, int ordinals[MAX_DEVICES]);

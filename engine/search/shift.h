// The CPU threads and devices at work on a job. The first thread takes its turns when its caller
// says so; the other threads, the helpers, and the devices search from when they are called.
#pragma once

#include "engine/search/allies.h"
#include "engine/search/link.h"
#include "engine/search/scoreboard.h"
#include "engine/search/tablebase.h"
#include "engine/search/worker.h"

enum { MAX_DEVICES = 16 };

// All that searches, kept from one search to the next.
typedef struct {
    Pool *pool;
    Worker *workers[MAX_THREADS]; // one for each thread of the pool
    Link *links[MAX_DEVICES];
    int link_count;
    Table table;
    NetworkFile network;
    Tablebases tablebases;
    WordPair traffic[RING_SLOTS]; // table entries on their way to the devices and the allies
    uint32_t traffic_written;
    uint64_t random;
} Crew;

static inline RingWriter traffic_of(Crew *crew) {
    return (RingWriter){crew->traffic, &crew->traffic_written};
}

// Fixed while a search runs.
typedef struct {
    TablebaseProbe tablebase;
    const Allies *allies; // null when alone
    int link_count;       // devices in use
    bool host_searches;   // the first thread, even beside working devices
    int exchange_depth;
    uint64_t node_limit;
} ShiftPlan;

typedef struct {
    Crew *crew;
    const CpuCode *code;
    ShiftPlan plan;

    // The first thread's own.
    bool first_thread_is_done, devices_are_called;
    uint64_t earlier_device_nodes; // on jobs that have been replaced
    uint32_t devices_read_from;    // in the crew's traffic

    // Atomic.
    uint32_t stop;
    uint32_t job_number;            // changes inside `monitor`
    uint64_t deadline;              // by time_now()
    uint64_t nodes, tablebase_hits; // of the CPU threads

    Monitor monitor; // wakes the first thread, and guards the next two
    Job job;
    Scoreboard scoreboard; // of that job

    Monitor helpers;     // wakes the helpers, and guards the next two
    uint32_t called_for; // a job's number
    bool dismissed;
} Shift;

void shift_init(Shift *shift, Crew *crew);
void shift_destroy(Shift *shift);
// No thread may be working.
void shift_start(Shift *shift, const ShiftPlan *plan);
// On each thread but the first, until it is dismissed or the deadline has passed.
void shift_help(Shift *shift, int thread);

static inline bool shift_is_stopped(const Shift *shift) {
    return acquire_word(&shift->stop);
}

// ---- On the first thread

// Replaces the job in hand. Helpers and devices leave that one, and wait to be called again.
void shift_assign(Shift *shift, const Job *job);
// Searches a few hundred nodes.
void shift_take_turn(Shift *shift);
void shift_call_helpers(Shift *shift);
void shift_call_devices(Shift *shift);
// Puts entries into every table.
void shift_plant(Shift *shift, const WordPair *seeds, int count);
void shift_end(Shift *shift);
void shift_dismiss_helpers(Shift *shift);

typedef struct {
    uint64_t nodes;
    int fullness;
    uint32_t root_move;
    bool any_alive, any_opening;
    Microseconds heard_at;
} DeviceSummary;

DeviceSummary shift_devices(const Shift *shift);

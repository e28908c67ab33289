// The CPU threads and devices at work on a job. The main thread takes its turns when its caller
// says so; the other threads, the helpers, and the devices search from when they are started.
#pragma once

#include "engine/control/best_result.h"
#include "engine/control/cluster_hooks.h"
#include "engine/control/mate_proof.h"
#include "engine/control/resources.h"

// Fixed while a search runs.
typedef struct {
    TablebaseProbe tablebase;
    const ClusterHooks *cluster; // null when alone
    int link_count;              // devices in use
    bool host_searches;          // the main thread, even beside working devices
    bool threads_share_root;     // as a team; then there is only one job
    bool threads_vote;           // for the move, at the end
    int share_depth;
    uint64_t node_limit;
    MateProof *proof; // which the threads take turns at beside the job, or null
} DispatchPlan;

typedef struct {
    Resources *resources;
    const CpuCode *code;
    DispatchPlan plan;

    // The main thread's own.
    bool main_thread_is_done, devices_are_started;
    uint64_t earlier_device_nodes; // on jobs that have been replaced
    uint32_t devices_read_from;    // in the outgoing ring

    // Atomic.
    uint32_t stop;
    uint32_t job_number;            // changes inside `monitor`
    uint64_t deadline;              // by time_now()
    uint64_t nodes, tablebase_hits; // of the CPU threads
    uint32_t offered_updates;       // of a team's root; changes inside `monitor`

    Monitor monitor; // wakes the main thread, and guards the next three
    Job job;
    BestResult best_result;         // of that job
    Line thread_lines[MAX_THREADS]; // the latest of each

    Monitor helpers;             // wakes the helpers, and guards the next two
    uint32_t helpers_job_number; // a job's number
    bool helpers_released;
} Dispatch;

void dispatch_init(Dispatch *dispatch, Resources *resources);
void dispatch_destroy(Dispatch *dispatch);
// No thread may be working.
void dispatch_start(Dispatch *dispatch, const DispatchPlan *plan);
// On each thread but the first, until it is released or the deadline has passed.
void dispatch_help(Dispatch *dispatch, int thread);

static inline bool dispatch_is_stopped(const Dispatch *dispatch) {
    return acquire_word(&dispatch->stop);
}

// ---- On the main thread

// Replaces the job in hand. Helpers and devices leave that one, and wait to be started again.
void dispatch_assign(Dispatch *dispatch, const Job *job);
// Searches a few hundred nodes.
void dispatch_search_slice(Dispatch *dispatch);
// Returns false if the proof has nothing for this thread to do.
bool dispatch_proof_slice(Dispatch *dispatch, int thread);
void dispatch_start_helpers(Dispatch *dispatch);
void dispatch_start_devices(Dispatch *dispatch);
// Puts entries into every TT.
void dispatch_seed_tts(Dispatch *dispatch, const WordPair *seeds, int count);
void dispatch_end(Dispatch *dispatch);
void dispatch_release_helpers(Dispatch *dispatch);

typedef struct {
    uint64_t nodes;
    int hashfull;
    uint32_t root_move;
    bool any_alive, any_opening;
    Microseconds last_active_at;
} DeviceSummary;

DeviceSummary dispatch_devices(const Dispatch *dispatch);

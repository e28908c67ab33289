#include "engine/control/dispatch.h"

#include <string.h>

#include "engine/search/team.h"

enum { NODES_PER_TURN = 512 };         // between two looks at the clock
enum { NODES_PER_CLUSTER_TURN = 128 }; // the cluster's updates soon go stale
enum { PROOF_NODES_PER_TURN = 4096 };  // which take about as long
enum { SEEDS_AHEAD = 16 };

void dispatch_init(Dispatch *dispatch, Resources *resources) {
    dispatch->resources = resources;
    dispatch->code = fastest_cpu_code();
    monitor_init(&dispatch->monitor);
    monitor_init(&dispatch->helpers);
}

void dispatch_destroy(Dispatch *dispatch) {
    monitor_destroy(&dispatch->monitor);
    monitor_destroy(&dispatch->helpers);
}

void dispatch_start(Dispatch *dispatch, const DispatchPlan *plan) {
    dispatch->plan = *plan;
    dispatch->main_thread_is_done = true;
    dispatch->helpers_released = false;
    dispatch->stop = dispatch->job_number = dispatch->helpers_job_number = 0;
    dispatch->nodes = dispatch->tablebase_hits = dispatch->earlier_device_nodes = 0;
    dispatch->devices_read_from = shared_load32(&dispatch->resources->outgoing_written);
}

// ---- CPU threads

static Searcher *searcher_of(const Dispatch *dispatch, int thread) {
    return &dispatch->resources->workers[thread]->searcher;
}

static int export_depth_of(const DispatchPlan *plan) {
    return min_int(plan->link_count > 0 ? plan->share_depth : NO_EXPORT,
                   plan->cluster ? plan->cluster->export_depth : NO_EXPORT);
}

static void start_team(Dispatch *dispatch) {
    Team *team = &dispatch->resources->team;
    memset(team->busy, 0, sizeof team->busy);
    memset(team->refutations, 0, sizeof team->refutations);
    team->root.job = dispatch->job;
    root_start(&team->root);
    dispatch->offered_updates = 0;
}

// The job must not change meanwhile.
static void start_job(const Dispatch *dispatch, int thread) {
    Resources *resources = dispatch->resources;
    const ClusterHooks *cluster = dispatch->plan.cluster;
    Searcher *searcher = worker_init_searcher(
        resources->workers[thread], resources->network.network, resources->tt, MAX_PLY - 1);
    searcher->tablebase = dispatch->plan.tablebase;
    searcher_export_to(searcher, resources->outgoing, &resources->outgoing_written,
                       export_depth_of(&dispatch->plan));
    searcher->corrections = resources->workers[0]->histories.correction;
    if (dispatch->plan.threads_share_root) {
        Team *team = &resources->team;
        searcher->root = &team->root;
        searcher_join_team(searcher, thread, (TeamRules)THREAD_TEAM_RULES, team->busy,
                           team->refutations);
        return;
    }
    if (cluster)
        searcher_join_team(searcher, cluster->first_id + thread, cluster->rules, cluster->busy,
                           cluster->refutations);
    searcher->root->job = dispatch->job;
    root_start(searcher->root);
}

static void abandon_job(const Dispatch *dispatch, int thread) {
    Searcher *searcher = searcher_of(dispatch, thread);
    if (in_team(searcher))
        leave_moves(searcher, 0);
    searcher->ply = 0;
}

static void offer_progress(Dispatch *dispatch, uint32_t job_number, const Progress *progress,
                           int source) {
    monitor_enter(&dispatch->monitor);
    if (job_number == dispatch->job_number) {
        best_result_offer(&dispatch->best_result, progress, source);
        if (source < MAX_THREADS)
            dispatch->thread_lines[source] = progress->lines[0];
    }
    monitor_notify(&dispatch->monitor);
    monitor_leave(&dispatch->monitor);
}

// Returns false if that must be tried again, as a teammate is changing the root.
static bool offer_team_progress(Dispatch *dispatch) {
    Root *root = &dispatch->resources->team.root;
    if (shared_load32(&root->updates) == shared_load32(&dispatch->offered_updates))
        return true;
    monitor_enter(&dispatch->monitor);
    bool is_locked = try_lock(&root->lock);
    if (is_locked) {
        Progress progress;
        copy_progress(&progress, root);
        shared_store32(&dispatch->offered_updates, root->updates);
        unlock(&root->lock);
        best_result_offer(&dispatch->best_result, &progress, 0);
        monitor_notify(&dispatch->monitor);
    }
    monitor_leave(&dispatch->monitor);
    return is_locked;
}

static uint64_t nodes_left(const Dispatch *dispatch) {
    uint64_t spent = shared_load64(&dispatch->nodes), limit = dispatch->plan.node_limit;
    return limit > spent ? limit - spent : 0;
}

bool dispatch_proof_slice(Dispatch *dispatch, int thread) {
    if (!dispatch->plan.proof)
        return false;
    uint64_t left = nodes_left(dispatch);
    uint64_t nodes = mate_proof_advance(dispatch->plan.proof, thread,
                                        left < PROOF_NODES_PER_TURN ? left : PROOF_NODES_PER_TURN);
    shared_add64(&dispatch->nodes, nodes);
    return nodes > 0;
}

// Returns false once this thread has finished the job.
static bool search_slice(Dispatch *dispatch, int thread, uint32_t job_number) {
    Searcher *searcher = searcher_of(dispatch, thread);
    uint64_t nodes = searcher->nodes, hits = searcher->tablebase_hits, left = nodes_left(dispatch);
    uint64_t whole =
        dispatch->plan.cluster && thread == 0 ? NODES_PER_CLUSTER_TURN : NODES_PER_TURN;
    uint32_t updates = shared_load32(&searcher->root->updates);
    // The first iteration is always finished: without it the move would be arbitrary.
    uint64_t turn = left < whole && shared_load32(&searcher->root->depth) > 0 ? left : whole;
    bool unfinished = dispatch->code->advance(searcher, nodes + turn);
    shared_add64(&dispatch->nodes, searcher->nodes - nodes);
    if (searcher->tablebase_hits != hits)
        shared_add64(&dispatch->tablebase_hits, searcher->tablebase_hits - hits);
    if (dispatch->plan.threads_share_root)
        return !offer_team_progress(dispatch) || unfinished;
    if (searcher->root->updates != updates) {
        Progress progress;
        copy_progress(&progress, searcher->root);
        offer_progress(dispatch, job_number, &progress, thread);
    }
    return unfinished;
}

// Helpers watch the deadline too. With more threads than cores, that makes way for the first.
static bool may_help(const Dispatch *dispatch) {
    return !dispatch_is_stopped(dispatch) &&
           time_now() < (Microseconds)shared_load64(&dispatch->deadline);
}

static void help_with_job(Dispatch *dispatch, int thread, uint32_t job_number) {
    monitor_enter(&dispatch->monitor);
    start_job(dispatch, thread);
    monitor_leave(&dispatch->monitor);
    for (bool searches = true, proves = true; (searches || proves) && may_help(dispatch) &&
                                              shared_load32(&dispatch->job_number) == job_number;) {
        searches = searches && search_slice(dispatch, thread, job_number);
        proves = dispatch_proof_slice(dispatch, thread);
    }
    abandon_job(dispatch, thread);
}

void dispatch_help(Dispatch *dispatch, int thread) {
    for (uint32_t job_number = 0; may_help(dispatch);) {
        monitor_enter(&dispatch->helpers);
        while (!dispatch->helpers_released && dispatch->helpers_job_number == job_number)
            monitor_wait(&dispatch->helpers);
        job_number = dispatch->helpers_job_number;
        monitor_leave(&dispatch->helpers);
        if (may_help(dispatch))
            help_with_job(dispatch, thread, job_number);
    }
}

void dispatch_search_slice(Dispatch *dispatch) {
    dispatch->main_thread_is_done = !search_slice(dispatch, 0, dispatch->job_number);
}

void dispatch_start_helpers(Dispatch *dispatch) {
    if (dispatch->helpers_job_number == dispatch->job_number)
        return;
    monitor_enter(&dispatch->helpers);
    dispatch->helpers_job_number = dispatch->job_number;
    monitor_notify(&dispatch->helpers);
    monitor_leave(&dispatch->helpers);
}

void dispatch_release_helpers(Dispatch *dispatch) {
    monitor_enter(&dispatch->helpers);
    dispatch->helpers_released = true;
    monitor_notify(&dispatch->helpers);
    monitor_leave(&dispatch->helpers);
}

// ---- Devices

// A device is off the job before that is replaced.
static void offer_from_device(void *context, const Progress *progress, int source) {
    Dispatch *dispatch = context;
    offer_progress(dispatch, shared_load32(&dispatch->job_number), progress, source);
}

void dispatch_start_devices(Dispatch *dispatch) {
    Resources *resources = dispatch->resources;
    const DispatchPlan *plan = &dispatch->plan;
    const MateProof *proof = plan->cluster ? NULL : plan->proof; // a cluster's job is one root move
    for (int i = 0; !dispatch->devices_are_started && i < plan->link_count; i++)
        link_begin_search(
            resources->links[i],
            &(LinkedSearch){.job = &dispatch->job,
                            .tt = resources->tt,
                            .outgoing = outgoing_ring(resources),
                            .read_from = dispatch->devices_read_from,
                            .relay = plan->link_count > 1 || plan->cluster,
                            .host_searches = plan->host_searches,
                            .latest_iteration = &dispatch->best_result.latest_iteration,
                            .mate_problem = proof ? mate_proof_problem(proof) : NULL,
                            .mate_moves = proof ? mate_proof_moves(proof) : 0,
                            .offer = offer_from_device,
                            .context = dispatch,
                            .source = MAX_THREADS + i});
    dispatch->devices_are_started = true;
}

DeviceSummary dispatch_devices(const Dispatch *dispatch) {
    DeviceSummary summary = {.nodes = dispatch->earlier_device_nodes};
    for (int i = 0; i < dispatch->plan.link_count; i++) {
        LinkStatus status = link_status(dispatch->resources->links[i]);
        summary.nodes += dispatch->devices_are_started ? status.nodes : 0;
        if (status.state == LINK_FAILED)
            continue;
        summary.any_alive = true;
        summary.any_opening |= status.state == LINK_OPENING;
        summary.hashfull = max_int(summary.hashfull, status.hashfull);
        summary.root_move = status.root_move;
        summary.last_active_at = status.last_active_at > summary.last_active_at
                                     ? status.last_active_at
                                     : summary.last_active_at;
    }
    return summary;
}

static void release_devices(Dispatch *dispatch) {
    if (!dispatch->devices_are_started)
        return;
    for (int i = 0; i < dispatch->plan.link_count; i++)
        link_end_search(dispatch->resources->links[i]);
    dispatch->earlier_device_nodes = dispatch_devices(dispatch).nodes;
    dispatch->devices_read_from = shared_load32(&dispatch->resources->outgoing_written);
    dispatch->devices_are_started = false;
}

// ---- All together

void dispatch_assign(Dispatch *dispatch, const Job *job) {
    release_devices(dispatch);
    abandon_job(dispatch, 0);
    monitor_enter(&dispatch->monitor);
    dispatch->job = *job;
    shared_store32(&dispatch->job_number, dispatch->job_number + 1);
    best_result_start(&dispatch->best_result, job);
    for (int i = 0; i < pool_size(dispatch->resources->pool); i++)
        dispatch->thread_lines[i].bound = BOUND_NONE;
    monitor_leave(&dispatch->monitor);
    if (dispatch->plan.threads_share_root)
        start_team(dispatch);
    start_job(dispatch, 0);
    dispatch->main_thread_is_done = false;
}

void dispatch_seed_tts(Dispatch *dispatch, const WordPair *seeds, int count) {
    Resources *resources = dispatch->resources;
    for (int i = 0; i < count; i++) {
        prefetch(tt_bucket(&resources->tt, sealed_key(seeds[min_int(i + SEEDS_AHEAD, count - 1)])));
        tt_import(&resources->tt, seeds[i]);
        if (export_depth_of(&dispatch->plan) != NO_EXPORT)
            ring_write(outgoing_ring(resources), sealed_key(seeds[i]),
                       unpack_entry(seeds[i].second));
    }
}

void dispatch_end(Dispatch *dispatch) {
    release_word(&dispatch->stop, 1);
    release_devices(dispatch);
    abandon_job(dispatch, 0);
    monitor_enter(&dispatch->monitor);
    if (dispatch->plan.threads_vote)
        best_result_vote(&dispatch->best_result, dispatch->thread_lines,
                         pool_size(dispatch->resources->pool));
    shared_store32(&dispatch->job_number, dispatch->job_number + 1); // no later result counts
    monitor_leave(&dispatch->monitor);
}

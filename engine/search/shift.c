#include "engine/search/shift.h"

#include "engine/search/team.h"

enum { NODES_PER_TURN = 512 };        // between two looks at the clock
enum { NODES_PER_ALLIED_TURN = 128 }; // the allies' news soon goes stale
enum { SEEDS_AHEAD = 16 };

void shift_init(Shift *shift, Crew *crew) {
    shift->crew = crew;
    shift->code = fastest_cpu_code();
    monitor_init(&shift->monitor);
    monitor_init(&shift->helpers);
}

void shift_destroy(Shift *shift) {
    monitor_destroy(&shift->monitor);
    monitor_destroy(&shift->helpers);
}

void shift_start(Shift *shift, const ShiftPlan *plan) {
    shift->plan = *plan;
    shift->first_thread_is_done = true;
    shift->dismissed = false;
    shift->stop = shift->job_number = shift->called_for = 0;
    shift->nodes = shift->tablebase_hits = shift->earlier_device_nodes = 0;
    shift->devices_read_from = shared_load32(&shift->crew->traffic_written);
}

// ---- CPU threads

static Searcher *searcher_of(const Shift *shift, int thread) {
    return &shift->crew->workers[thread]->searcher;
}

static int export_depth_of(const ShiftPlan *plan) {
    return min_int(plan->link_count > 0 ? plan->exchange_depth : NO_EXPORT,
                   plan->allies ? plan->allies->export_depth : NO_EXPORT);
}

// The job must not change meanwhile.
static void take_up_job(const Shift *shift, int thread) {
    Crew *crew = shift->crew;
    const Allies *allies = shift->plan.allies;
    Searcher *searcher = searcher_of(shift, thread);
    searcher->network = crew->network.network;
    searcher->table = crew->table;
    searcher->tablebase = shift->plan.tablebase;
    searcher->outbox = traffic_of(crew);
    searcher->export_depth = export_depth_of(&shift->plan);
    searcher->busy = allies ? allies->busy : NULL;
    searcher->bulletin = allies ? allies->bulletin : NULL;
    searcher->rules = allies ? allies->rules : (TeamRules){0};
    searcher->id = thread + (allies ? allies->first_id : 0);
    searcher->root->job = shift->job;
    root_start(searcher->root);
    searcher_start(searcher);
}

static void put_down_job(const Shift *shift, int thread) {
    Searcher *searcher = searcher_of(shift, thread);
    if (in_team(searcher))
        leave_moves(searcher, 0);
    searcher->ply = 0;
}

static void offer_progress(Shift *shift, uint32_t job_number, const Progress *progress,
                           int source) {
    monitor_enter(&shift->monitor);
    if (job_number == shift->job_number)
        scoreboard_offer(&shift->scoreboard, progress, source);
    monitor_notify(&shift->monitor);
    monitor_leave(&shift->monitor);
}

// Returns false once this thread has finished the job.
static bool take_turn(Shift *shift, int thread, uint32_t job_number) {
    Searcher *searcher = searcher_of(shift, thread);
    uint64_t nodes = searcher->nodes, hits = searcher->tablebase_hits,
             spent = shared_load64(&shift->nodes), limit = shift->plan.node_limit;
    uint64_t left = limit > spent ? limit - spent : 0,
             whole = shift->plan.allies && thread == 0 ? NODES_PER_ALLIED_TURN : NODES_PER_TURN;
    uint32_t news = searcher->root->news;
    // The first iteration is always finished: without it the move would be arbitrary.
    uint64_t turn = left < whole && searcher->root->depth > 0 ? left : whole;
    bool unfinished = shift->code->advance(searcher, nodes + turn);
    shared_add64(&shift->nodes, searcher->nodes - nodes);
    if (searcher->tablebase_hits != hits)
        shared_add64(&shift->tablebase_hits, searcher->tablebase_hits - hits);
    if (searcher->root->news != news) {
        Progress progress;
        copy_progress(&progress, searcher->root);
        offer_progress(shift, job_number, &progress, thread);
    }
    return unfinished;
}

// Helpers watch the deadline too. With more threads than cores, that makes way for the first.
static bool may_help(const Shift *shift) {
    return !shift_is_stopped(shift) && time_now() < (Microseconds)shared_load64(&shift->deadline);
}

static void help_with_job(Shift *shift, int thread, uint32_t job_number) {
    monitor_enter(&shift->monitor);
    take_up_job(shift, thread);
    monitor_leave(&shift->monitor);
    while (may_help(shift) && shared_load32(&shift->job_number) == job_number &&
           take_turn(shift, thread, job_number)) {
    }
    put_down_job(shift, thread);
}

void shift_help(Shift *shift, int thread) {
    for (uint32_t job_number = 0; may_help(shift);) {
        monitor_enter(&shift->helpers);
        while (!shift->dismissed && shift->called_for == job_number)
            monitor_wait(&shift->helpers);
        job_number = shift->called_for;
        monitor_leave(&shift->helpers);
        if (may_help(shift))
            help_with_job(shift, thread, job_number);
    }
}

void shift_take_turn(Shift *shift) {
    shift->first_thread_is_done = !take_turn(shift, 0, shift->job_number);
}

void shift_call_helpers(Shift *shift) {
    if (shift->called_for == shift->job_number)
        return;
    monitor_enter(&shift->helpers);
    shift->called_for = shift->job_number;
    monitor_notify(&shift->helpers);
    monitor_leave(&shift->helpers);
}

void shift_dismiss_helpers(Shift *shift) {
    monitor_enter(&shift->helpers);
    shift->dismissed = true;
    monitor_notify(&shift->helpers);
    monitor_leave(&shift->helpers);
}

// ---- Devices

// A device is off the job before that is replaced.
static void offer_from_device(void *context, const Progress *progress, int source) {
    Shift *shift = context;
    offer_progress(shift, shared_load32(&shift->job_number), progress, source);
}

void shift_call_devices(Shift *shift) {
    Crew *crew = shift->crew;
    const ShiftPlan *plan = &shift->plan;
    for (int i = 0; !shift->devices_are_called && i < plan->link_count; i++)
        link_begin_search(crew->links[i],
                          &(LinkedSearch){.job = &shift->job,
                                          .table = crew->table,
                                          .traffic = traffic_of(crew),
                                          .read_from = shift->devices_read_from,
                                          .relay = plan->link_count > 1 || plan->allies,
                                          .host_searches = plan->host_searches,
                                          .milestone = &shift->scoreboard.milestone,
                                          .offer = offer_from_device,
                                          .context = shift,
                                          .source = MAX_THREADS + i});
    shift->devices_are_called = true;
}

DeviceSummary shift_devices(const Shift *shift) {
    DeviceSummary summary = {.nodes = shift->earlier_device_nodes};
    for (int i = 0; i < shift->plan.link_count; i++) {
        LinkStatus status = link_status(shift->crew->links[i]);
        summary.nodes += shift->devices_are_called ? status.nodes : 0;
        if (status.state == LINK_FAILED)
            continue;
        summary.any_alive = true;
        summary.any_opening |= status.state == LINK_OPENING;
        summary.fullness = max_int(summary.fullness, status.fullness);
        summary.root_move = status.root_move;
        summary.heard_at = status.heard_at > summary.heard_at ? status.heard_at : summary.heard_at;
    }
    return summary;
}

static void release_devices(Shift *shift) {
    if (!shift->devices_are_called)
        return;
    for (int i = 0; i < shift->plan.link_count; i++)
        link_end_search(shift->crew->links[i]);
    shift->earlier_device_nodes = shift_devices(shift).nodes;
    shift->devices_read_from = shared_load32(&shift->crew->traffic_written);
    shift->devices_are_called = false;
}

// ---- All together

void shift_assign(Shift *shift, const Job *job) {
    release_devices(shift);
    put_down_job(shift, 0);
    monitor_enter(&shift->monitor);
    shift->job = *job;
    shared_store32(&shift->job_number, shift->job_number + 1);
    scoreboard_start(&shift->scoreboard, job);
    monitor_leave(&shift->monitor);
    take_up_job(shift, 0);
    shift->first_thread_is_done = false;
}

void shift_plant(Shift *shift, const WordPair *seeds, int count) {
    Crew *crew = shift->crew;
    for (int i = 0; i < count; i++) {
        prefetch(
            table_bucket(&crew->table, sealed_key(seeds[min_int(i + SEEDS_AHEAD, count - 1)])));
        table_import(&crew->table, seeds[i]);
        if (export_depth_of(&shift->plan) != NO_EXPORT)
            ring_write(traffic_of(crew), sealed_key(seeds[i]), unpack_entry(seeds[i].second));
    }
}

void shift_end(Shift *shift) {
    release_word(&shift->stop, 1);
    release_devices(shift);
    put_down_job(shift, 0);
}

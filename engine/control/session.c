#include "engine/control/session.h"

#include <stdlib.h>

enum { RESUMED_MAXIMUM_OVER_TARGET = 2 };

#define IDLE_WAIT (1 * MILLISECOND)   // while devices search
#define MAX_STALL (200 * MILLISECOND) // of all devices, before the CPU stands in
#define MIN_STALL (2 * MILLISECOND)
#define DETAIL_DELAY (2 * SECOND) // before bounds and current moves are shown
// Most of the cluster's jobs are over sooner than a sleeping thread or a device could start on
// them.
#define CALL_DELAY ((Microseconds)300)
// Storing holds the main thread up for some tens of milliseconds.
#define STORE_INTERVAL (3 * SECOND)
#define STORE_INTERVAL_AT_ONE_DEPTH (60 * SECOND)
#define CURRENT_MOVE_INTERVAL (100 * MILLISECOND)

struct Session {
    Resources *resources;
    const Callbacks *callbacks;
    Dispatch dispatch;

    // Fixed while a search runs.
    Limits limits;
    SessionOptions options;
    Job job;
    RootRanking ranking;
    bool ranked, near_tablebases;
    MateProof *proof; // for `go mate`, or null

    // The main thread's own.
    TimeManager timeman;
    Microseconds current_move_shown_at;
    uint32_t current_move_shown;
    Progress shown;
    unsigned changes_seen;
    int deepest;
    int stored_depth;
    Microseconds stored_at;
    bool shows_keys; // of the proof, in place of the search's lines
    bool resumed;    // the best result began with an earlier search's lines

    // In a cluster, the dispatch's best result is of one job among many.
    BestResult cluster_result;
    ClusterReply reply;
    Progress result;
    Microseconds assigned_at;

    uint32_t running, pondering; // atomic
    bool released;               // the caller has said stop; inside the dispatch's monitor
};

Limits limits_none(void) {
    return (Limits){.started = time_now(),
                    .time = {.remaining = NO_TIME_LIMIT, .move_time = NO_TIME_LIMIT},
                    .depth = MAX_DEPTH,
                    .nodes = NO_NODE_LIMIT};
}

static void notify(const Callbacks *callbacks, const char *text) {
    if (callbacks->notice)
        callbacks->notice(callbacks->context, text);
}

void relay_notices(const Resources *resources, const ClusterHooks *cluster,
                   const Callbacks *callbacks) {
    Problem notice;
    for (int i = 0; i < resources->link_count; i++)
        if (link_take_notice(resources->links[i], &notice))
            notify(callbacks, notice.text);
    while (cluster && cluster->take_notice(cluster->context, &notice))
        notify(callbacks, notice.text);
}

static bool is_pondering(const Session *session) {
    return acquire_word(&session->pondering);
}

static bool is_cluster_follower(const Session *session) {
    return session->options.cluster && !session->options.cluster->leads;
}

static uint64_t own_nodes(const Session *session) {
    return shared_load64(&session->dispatch.nodes) + dispatch_devices(&session->dispatch).nodes;
}

static uint64_t all_nodes(const Session *session) {
    return own_nodes(session) + session->reply.nodes;
}

// ---- Reporting

static void show_lines(Session *session) {
    const Callbacks *callbacks = session->callbacks;
    DeviceSummary devices = dispatch_devices(&session->dispatch);
    bool device_tt = session->options.devices_alone && devices.any_alive;
    LineReport report = {.finished_depth = session->deepest,
                         .nodes = all_nodes(session),
                         .tablebase_hits = shared_load64(&session->dispatch.tablebase_hits) +
                                           session->reply.tablebase_hits,
                         .elapsed = time_now() - session->limits.started,
                         .hashfull =
                             device_tt ? devices.hashfull : tt_hashfull(&session->resources->tt)};
    for (int i = 0;
         callbacks->line && i < min_int(session->shown.line_count, session->options.lines); i++) {
        const Line *line = &session->shown.lines[i];
        describe_line(line, &session->job.game.board, &session->resources->network.win_model,
                      &report);
        if (is_certain_draw(&session->job.game, line) || (session->ranked && line->score == 0))
            report.chances = CERTAIN_DRAW;
        report.rank = i + 1;
        if (line->bound != BOUND_NONE)
            callbacks->line(callbacks->context, &report);
    }
}

static void show_current_move(Session *session, bool host_is_searching, Microseconds now) {
    if (now - session->limits.started < DETAIL_DELAY ||
        now - session->current_move_shown_at < CURRENT_MOVE_INTERVAL)
        return;
    session->current_move_shown_at = now;
    relay_notices(session->resources, session->options.cluster, session->callbacks);
    uint32_t current = session->dispatch.plan.cluster ? session->reply.root_move
                       : host_is_searching
                           ? root_move_in_hand(&session->resources->workers[0]->searcher)
                           : dispatch_devices(&session->dispatch).root_move;
    if (current && current != session->current_move_shown && session->callbacks->current_move)
        session->callbacks->current_move(session->callbacks->context,
                                         max_int(session->shown.depth, session->job.skipped_depth) +
                                             1,
                                         (Move)current, (int)(current >> 16));
    session->current_move_shown = current;
}

// Copies the best result, and returns whether it has changed.
static bool read_best_result(Session *session) {
    const BestResult *best_result =
        session->dispatch.plan.cluster ? &session->cluster_result : &session->dispatch.best_result;
    monitor_enter(&session->dispatch.monitor);
    bool changed = best_result->changes != session->changes_seen;
    session->changes_seen = best_result->changes;
    session->deepest = best_result->deepest;
    if (changed)
        progress_assign(&session->shown, &best_result->best);
    monitor_leave(&session->dispatch.monitor);
    if (changed && session->ranked)
        apply_ranking(&session->shown, &session->ranking);
    for (int i = 0; changed && session->resumed && i < session->shown.line_count; i++) {
        Line *line = &session->shown.lines[i];
        if (line->depth == session->job.skipped_depth + 1 && !is_decisive(line->score))
            extend_from_tt(line, &session->job.game.board, &session->resources->tt);
    }
    return changed;
}

// ---- The cache

static bool is_ordinary(const Session *session) {
    return session->job.move_count > 0 && session->limits.move_count == 0 && !session->ranked &&
           !session->options.skill.nodes && !is_cluster_follower(session) && !session->shows_keys;
}

static CacheQuery cache_query_of(const Session *session) {
    const Resources *resources = session->resources;
    int tablebases =
        2 * session->dispatch.plan.tablebase.max_pieces + resources->tablebases.fifty_move_rule;
    return (CacheQuery){&session->job,
                        &session->limits,
                        &session->timeman,
                        &resources->tt,
                        resources->network.checksum,
                        session->near_tablebases ? tablebases : 0};
}

static void put_in_slot(Job *job, int slot, Move move) {
    for (int i = slot; i < job->move_count; i++)
        if (job->moves[i] == move)
            swap_moves(&job->moves[slot], &job->moves[i]);
}

// The earlier lines stand until the search has its own, so that even the shortest gives their move.
static void resume_from(Session *session, const CacheHit *cached) {
    Job *job = &session->job;
    job->skipped_depth = min_int(cached->depth, job->depth_limit) - 1;
    for (int i = 0; i < job->line_count; i++) {
        put_in_slot(job, i, cached->lines[i].moves[0]);
        job->expected_scores[i] = cached->lines[i].score;
        session->shown.lines[i] = cached->lines[i];
    }
    session->resumed = true;
    if (cached->depth <= job->depth_limit)
        show_lines(session);
}

static CacheHit look_up_cache(Session *session) {
    const CacheHooks *cache_hooks = &session->options.cache_hooks;
    if (!is_ordinary(session))
        return (CacheHit){0};
    CacheQuery query = cache_query_of(session);
    CacheHit cached = cache_hooks->before_search(cache_hooks->context, &query);
    put_in_slot(&session->job, 0, cached.first_move);
    if (cached.depth > 0)
        resume_from(session, &cached);
    return cached;
}

static void store_in_cache(const Session *session, StoreHook store) {
    CacheQuery query = cache_query_of(session);
    if (is_ordinary(session))
        store(session->options.cache_hooks.context, &query, session->shown.lines,
              session->shown.depth, all_nodes(session));
}

// A game on a clock has no time for it, and no long search to lose.
static void store_if_due(Session *session, Microseconds now) {
    Microseconds interval =
        session->shown.depth > session->stored_depth ? STORE_INTERVAL : STORE_INTERVAL_AT_ONE_DEPTH;
    if (now - session->stored_at < interval || session->timeman.target != NO_TIME_LIMIT ||
        (Microseconds)shared_load64(&session->dispatch.deadline) - now < STORE_INTERVAL)
        return;
    store_in_cache(session, session->options.cache_hooks.during_search);
    session->stored_depth = session->shown.depth;
    session->stored_at = now;
}

// ---- Handing out the work

static void start_helpers_and_devices(Session *session) {
    dispatch_start_devices(&session->dispatch);
    if (!session->options.devices_alone && !session->options.skill.nodes)
        dispatch_start_helpers(&session->dispatch);
}

// Null if the job in hand has no update.
static const Progress *take_result(Session *session) {
    Dispatch *dispatch = &session->dispatch;
    monitor_enter(&dispatch->monitor);
    bool changed = dispatch->best_result.changes > 0;
    if (changed)
        progress_assign(&session->result, &dispatch->best_result.best);
    dispatch->best_result.changes = 0;
    monitor_leave(&dispatch->monitor);
    return changed ? &session->result : NULL;
}

static void poll_cluster(Session *session, Microseconds now) {
    Dispatch *dispatch = &session->dispatch;
    const ClusterHooks *cluster = dispatch->plan.cluster;
    const ClusterReply *reply = &session->reply;
    EngineStatus status = {take_result(session), &session->resources->workers[0]->searcher,
                           own_nodes(session), shared_load64(&dispatch->tablebase_hits)};
    session->reply = cluster->poll(cluster->context, &status);
    if (reply->best_lines && !progress_equals(reply->best_lines, &session->cluster_result.best))
        best_result_offer(&session->cluster_result, reply->best_lines, 0);
    if (reply->job) {
        dispatch_assign(dispatch, reply->job);
        session->assigned_at = now;
    } else if (reply->is_idle) {
        dispatch->main_thread_is_done = true;
    } else if (now - session->assigned_at >= CALL_DELAY) {
        start_helpers_and_devices(session);
    }
}

// ---- The main thread

static bool has_result(const Session *session) {
    return session->deepest > 0 || session->resumed || is_cluster_follower(session);
}

// An iteration after a resumed one may be far more than this move's time can finish.
static bool resumed_search_is_overdue(const Session *session, Microseconds now) {
    return session->resumed &&
           (now - session->limits.started) / RESUMED_MAXIMUM_OVER_TARGET >= session->timeman.target;
}

// Returns true if the search has used its time, as judged at the end of an iteration.
static bool show_new_results(Session *session, Microseconds now) {
    bool changed = read_best_result(session), deeper = session->deepest > session->timeman.depth;
    Microseconds elapsed = now - session->limits.started;
    if (changed && (deeper || elapsed >= DETAIL_DELAY))
        show_lines(session);
    return deeper && elapsed >= timeman_after_iteration(&session->timeman, session->deepest,
                                                        session->shown.lines);
}

// The lines that mate as soon as `go mate` asks.
static int count_wanted_mates(const Session *session) {
    int count = 0;
    for (const Line *line = session->shown.lines;
         line < session->shown.lines + session->shown.line_count; line++)
        count += line->bound == BOUND_EXACT && is_mate(line->score) &&
                 SCORE_MATE - line->score < 2 * session->limits.mate;
    return count;
}

// The search finds long mates far sooner than the proof does. But it is selective, so only the
// proof can say that there is none.
static bool goal_is_reached(const Session *session) {
    const Limits *limits = &session->limits;
    if (session->proof && mate_proof_is_over(session->proof))
        return true;
    if (session->deepest >= session->job.depth_limit &&
        (!session->proof || limits->depth < MAX_DEPTH))
        return true;
    return count_wanted_mates(session) == session->job.line_count ||
           (limits->nodes != NO_NODE_LIMIT && all_nodes(session) >= limits->nodes);
}

static void show_proof(Session *session) {
    Progress *keys = &session->result;
    mate_proof_keys(session->proof, keys);
    session->shows_keys = keys->line_count >= max_int(count_wanted_mates(session), 1);
    if (session->shows_keys)
        progress_assign(&session->shown, keys);
    Problem notice;
    fail(&notice, "there is no %smate in %d", keys->line_count > 0 ? "other " : "",
         mate_proof_moves(session->proof));
    if (mate_proof_is_over(session->proof) && keys->line_count < session->options.lines)
        notify(session->callbacks, notice.text);
}

// The CPU stands in for devices that have failed, or that have been silent for a good part of the
// time there is. It also finds the first move, so that there is one whatever happens.
static bool host_must_search(Session *session, Microseconds now) {
    if (session->dispatch.plan.host_searches || !has_result(session) ||
        !session->dispatch.devices_are_started)
        return true;
    DeviceSummary devices = dispatch_devices(&session->dispatch);
    if (!devices.any_alive) {
        dispatch_start_helpers(&session->dispatch);
        return true;
    }
    bool timed = session->timeman.maximum != NO_TIME_LIMIT;
    Microseconds timeout = min_time(session->timeman.target, session->timeman.maximum) / 4;
    timeout = timeout < MIN_STALL ? MIN_STALL : timeout > MAX_STALL ? MAX_STALL : timeout;
    return now - devices.last_active_at > timeout && (timed || !devices.any_opening);
}

static void wait_for_results(Session *session, Microseconds longest) {
    Microseconds until = time_now() + longest,
                 deadline = (Microseconds)shared_load64(&session->dispatch.deadline);
    monitor_enter(&session->dispatch.monitor);
    if (!dispatch_is_stopped(&session->dispatch) &&
        session->dispatch.best_result.changes ==
            (session->dispatch.plan.cluster ? 0 : session->changes_seen))
        monitor_wait_until(&session->dispatch.monitor, min_time(until, deadline));
    monitor_leave(&session->dispatch.monitor);
}

// Until the goal is reached, the time is used, or the search is stopped.
static void search_until_done(Session *session) {
    bool time_is_used = false;
    for (;;) {
        Microseconds now = time_now();
        if (session->dispatch.plan.cluster)
            poll_cluster(session, now);
        time_is_used |= show_new_results(session, now) || resumed_search_is_overdue(session, now);
        bool out_of_time = dispatch_is_stopped(&session->dispatch) ||
                           now >= (Microseconds)shared_load64(&session->dispatch.deadline);
        if (has_result(session) &&
            (out_of_time || goal_is_reached(session) || (time_is_used && !is_pondering(session))))
            return;
        bool host_is_searching =
            !session->dispatch.main_thread_is_done && host_must_search(session, now);
        if (host_is_searching)
            dispatch_search_slice(&session->dispatch);
        if (!dispatch_proof_slice(&session->dispatch, 0) && !host_is_searching)
            wait_for_results(session, IDLE_WAIT);
        show_current_move(session, host_is_searching, now);
        store_if_due(session, now);
    }
}

// UCI allows no answer to an infinite or a pondering search before the GUI has spoken.
static void hold_answer(Session *session) {
    monitor_enter(&session->dispatch.monitor);
    while (!session->released && (session->limits.infinite || is_pondering(session)))
        monitor_wait(&session->dispatch.monitor);
    monitor_leave(&session->dispatch.monitor);
}

static void search_and_choose(Session *session) {
    const Skill *skill = &session->options.skill;
    Resources *resources = session->resources;
    Dispatch *dispatch = &session->dispatch;
    const ClusterHooks *cluster = dispatch->plan.cluster;
    CacheHit cached = look_up_cache(session);
    if (cluster)
        cluster->begin(cluster->context, &session->job, resources->network.checksum, resources->tt,
                       outgoing_ring(resources));
    dispatch_seed_tts(dispatch, cached.seeds, cached.seed_count);
    if (!cluster) {
        dispatch_assign(dispatch, &session->job);
        start_helpers_and_devices(session);
    }
    search_until_done(session);
    dispatch_end(dispatch);
    if (cluster)
        cluster->end(cluster->context);

    read_best_result(session);
    if (session->proof)
        show_proof(session);
    int chosen =
        skill->nodes ? skill_choose(skill, &session->shown, &session->resources->random) : 0;
    swap_lines(&session->shown.lines[0], &session->shown.lines[chosen]);
    show_lines(session);
}

static void show_finished_game(const Session *session) {
    const Board *board = &session->job.game.board;
    bool mated = find_checks(board).checkers;
    LineReport report = {.rank = 1,
                         .bound = BOUND_EXACT,
                         .is_mate = mated,
                         .chances = {.draw = mated ? 0 : 1000, .loss = mated ? 1000 : 0}};
    if (session->callbacks->line)
        session->callbacks->line(session->callbacks->context, &report);
}

static void run_main_thread(Session *session) {
    Move best = NO_MOVE, reply = NO_MOVE;
    if (session->job.move_count > 0) {
        search_and_choose(session);
        best = session->shown.lines[0].moves[0];
        reply =
            expected_reply(session->shown.lines, &session->job.game.board, &session->resources->tt);
    } else {
        show_finished_game(session);
    }
    release_word(&session->dispatch.stop, 1);
    relay_notices(session->resources, session->options.cluster, session->callbacks);
    hold_answer(session);
    release_word(&session->running, 0);
    if (session->callbacks->best_move)
        session->callbacks->best_move(session->callbacks->context, best, reply);
    dispatch_release_helpers(&session->dispatch);
    store_in_cache(session, session->options.cache_hooks.after_search);
}

static void run_thread(void *context, int thread) {
    if (thread == 0)
        run_main_thread(context);
    else
        dispatch_help(&((Session *)context)->dispatch, thread);
}

// ---- Setting up, and the caller's side

static void keep_searchmoves(Job *job, const Limits *limits) {
    int kept = 0;
    for (int i = 0; i < job->move_count; i++) {
        bool wanted = limits->move_count == 0;
        for (int j = 0; j < limits->move_count; j++)
            wanted |= limits->moves[j] == job->moves[i];
        if (wanted)
            job->moves[kept++] = job->moves[i];
    }
    job->move_count = kept;
}

// Keeps the moves of the best rank, and as many others as there are lines to fill.
static void probe_root_tablebases(Session *session, int lines) {
    const Tablebases *tablebases = &session->resources->tablebases;
    const RootRanking *ranking = &session->ranking;
    Job *job = &session->job;
    session->ranked =
        job->move_count > 0 && tablebases_rank_root(tablebases, job, &session->ranking);
    if (!session->ranked)
        return;
    job->move_count = 0;
    for (int i = 0;
         i < ranking->count && (i < lines || ranking->moves[i].rank == ranking->moves[0].rank); i++)
        job->moves[job->move_count++] = ranking->moves[i].move;
}

// Before the tablebases rank the moves, as they know nothing of the quickest mate.
static void plan_proof(Session *session) {
    mate_proof_destroy(session->proof);
    session->proof = NULL;
    if (session->limits.mate == 0 || session->job.move_count == 0 || session->options.skill.nodes ||
        is_cluster_follower(session))
        return;
    session->proof =
        mate_proof_create(&session->job, session->limits.mate, pool_size(session->resources->pool));
    if (!session->proof)
        notify(session->callbacks, "there is not enough memory to prove a mate");
}

static void plan_job(Session *session, const Game *game) {
    const Skill *skill = &session->options.skill;
    Limits *limits = &session->limits;
    Job *job = &session->job;
    int lines = max_int(session->options.lines, skill->lines);
    MoveBuffer buffer;
    job_init(job, game, clamp_int(limits->depth, 1, MAX_DEPTH), lines, buffer.moves);
    keep_searchmoves(job, limits);
    session->timeman = timeman_plan(&limits->time, session->options.overhead, job->move_count);
    job->line_count = min_int(lines, job->move_count);
    plan_proof(session);
    probe_root_tablebases(session, lines);
    job->line_count = min_int(lines, job->move_count);
    if (skill->nodes && skill->nodes < limits->nodes)
        limits->nodes = skill->nodes;
}

// Weaker play should be the same on any hardware. Devices have no tablebases, so near those the
// host searches beside them.
static void plan_dispatch(Session *session) {
    const SessionOptions *options = &session->options;
    bool full_strength = !options->skill.nodes;
    DispatchPlan plan = {.tablebase = tablebases_probe(&session->resources->tablebases),
                         .cluster = full_strength ? options->cluster : NULL,
                         .link_count = full_strength ? session->resources->link_count : 0,
                         .share_depth = options->share_depth,
                         .node_limit = session->limits.nodes,
                         .proof = session->proof};
    // On one line, a team of threads is deeper than threads that share only tables, but weaker.
    bool has_helpers =
        full_strength && !options->cluster && pool_size(session->resources->pool) > 1;
    plan.threads_share_root = has_helpers && session->job.line_count > 1;
    // A vote may go to a shallower line, which only a game is the better for.
    bool is_timed_to_any_depth =
        session->timeman.maximum != NO_TIME_LIMIT && session->limits.depth >= MAX_DEPTH;
    plan.threads_vote = has_helpers && !plan.threads_share_root && is_timed_to_any_depth;
    if (session->ranked && session->ranking.by_distance)
        plan.tablebase.max_pieces = 0;
    session->near_tablebases = is_near_tablebases(&plan.tablebase, &session->job.game.board);
    plan.host_searches =
        !options->devices_alone || plan.link_count == 0 || session->near_tablebases;
    dispatch_start(&session->dispatch, &plan);
    session->dispatch.tablebase_hits = session->ranked ? (uint64_t)session->ranking.count : 0;
}

static void start_clock(Session *session, Microseconds from) {
    Microseconds maximum = session->timeman.maximum;
    shared_store64(&session->dispatch.deadline,
                   (uint64_t)(maximum == NO_TIME_LIMIT ? maximum : from + maximum));
}

void session_start(Session *session, const Game *game, const Limits *limits,
                   const SessionOptions *options) {
    Resources *resources = session->resources;
    session->limits = *limits;
    session->options = *options;
    if (limits->infinite)
        session->limits.time = limits_none().time;
    plan_job(session, game);
    plan_dispatch(session);
    best_result_start(&session->cluster_result, &session->job);
    progress_assign(&session->shown, &session->cluster_result.best);
    session->changes_seen = 0;
    session->deepest = session->stored_depth = 0;
    session->stored_at = limits->started;
    session->resumed = session->shows_keys = false;
    session->current_move_shown = 0;
    session->running = 1;
    session->released = false;
    session->reply = (ClusterReply){0};
    session->pondering = limits->ponder;
    session->dispatch.deadline = NO_TIME_LIMIT;
    if (!limits->ponder)
        start_clock(session, limits->started);
    resources->tt.age = (resources->tt.age + 1) % TT_AGES;
    pool_start(resources->pool, run_thread, session);
}

void session_stop(Session *session) {
    release_word(&session->dispatch.stop, 1);
    monitor_enter(&session->dispatch.monitor);
    session->released = true;
    monitor_notify(&session->dispatch.monitor);
    monitor_leave(&session->dispatch.monitor);
}

// The time spent pondering counts towards the target, but the deadline runs from now.
void session_ponder_hit(Session *session) {
    monitor_enter(&session->dispatch.monitor);
    if (is_pondering(session))
        start_clock(session, time_now());
    release_word(&session->pondering, 0);
    monitor_notify(&session->dispatch.monitor);
    monitor_leave(&session->dispatch.monitor);
}

bool session_is_running(Session *session) {
    return acquire_word(&session->running);
}

Session *session_create(Resources *resources, const Callbacks *callbacks) {
    Session *session = calloc(1, sizeof *session);
    if (!session)
        return NULL;
    session->resources = resources;
    session->callbacks = callbacks;
    dispatch_init(&session->dispatch, resources);
    return session;
}

void session_destroy(Session *session) {
    if (!session)
        return;
    mate_proof_destroy(session->proof);
    dispatch_destroy(&session->dispatch);
    free(session);
}

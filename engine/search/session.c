#include "engine/search/session.h"

#include <stdlib.h>

#include "engine/search/cpu_code.h"

enum { NODES_PER_TURN = 512 }; // between two looks at the clock
enum { FIRST_MOVE_NODES = 10000 };
enum { TABLEBASE_REACH = 8 }; // captures from the root to the largest table
enum { RESUMED_MAXIMUM_OVER_TARGET = 2, SEEDS_AHEAD = 16 };
enum { DEPTH_PER_MATE_MOVE = 4, MATE_DEPTH_SLACK = 8 };

#define TIME_PER_MATE_MOVE (4 * SECOND)
#define IDLE_WAIT (1 * MILLISECOND)   // while devices search
#define MAX_STALL (200 * MILLISECOND) // of all devices, before the CPU stands in
#define MIN_STALL (2 * MILLISECOND)
#define DETAIL_DELAY (2 * SECOND) // before bounds and current moves are shown
#define CURRENT_MOVE_INTERVAL (100 * MILLISECOND)

struct Session {
    Crew *crew;
    const Callbacks *callbacks;
    const CpuCode *code;

    // Fixed while a search runs.
    Limits limits;
    SessionOptions options;
    Job job;
    RootRanking ranking;
    bool ranked, near_tablebases;
    TablebaseProbe tablebase;
    int link_count;     // devices in use
    bool host_searches; // the first thread, even beside working devices

    // The conductor's own.
    Clock clock;
    Microseconds current_move_shown_at;
    uint32_t current_move_shown;
    Progress shown;
    unsigned changes_seen;
    int deepest;
    bool resumed; // the scoreboard began with an earlier search's lines

    // Atomic.
    uint32_t stop, running, pondering;
    uint64_t deadline;              // by time_now()
    uint64_t nodes, tablebase_hits; // of the CPU threads

    Monitor monitor; // wakes the conductor, and guards the next two
    Scoreboard scoreboard;
    bool released; // the caller has said stop

    Monitor helpers; // wakes the helpers, and guards the next
    bool helpers_wanted;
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

void relay_device_notices(const Crew *crew, const Callbacks *callbacks) {
    Problem notice;
    for (int i = 0; i < crew->link_count; i++)
        if (link_take_notice(crew->links[i], &notice))
            notify(callbacks, notice.text);
}

// ---- Searching, on any thread

static bool is_stopped(const Session *session) {
    return acquire_word(&session->stop);
}

static bool is_pondering(const Session *session) {
    return acquire_word(&session->pondering);
}

static void offer_progress(void *context, const Progress *progress, int source) {
    Session *session = context;
    monitor_enter(&session->monitor);
    scoreboard_offer(&session->scoreboard, progress, source);
    monitor_notify(&session->monitor);
    monitor_leave(&session->monitor);
}

static RingWriter traffic_of(Crew *crew) {
    return (RingWriter){crew->traffic, &crew->traffic_written};
}

static void start_worker(const Session *session, int thread) {
    Crew *crew = session->crew;
    Searcher *searcher = &crew->workers[thread]->searcher;
    searcher->network = crew->network.network;
    searcher->table = crew->table;
    searcher->tablebase = session->tablebase;
    searcher->outbox = traffic_of(crew);
    searcher->export_depth = session->link_count > 0 ? session->options.exchange_depth : NO_EXPORT;
    searcher->id = thread;
    searcher->root->job = session->job;
    root_start(searcher->root);
    searcher_start(searcher);
}

// Searches a few hundred nodes. Returns false once this thread has finished the job.
static bool take_turn(Session *session, int thread) {
    Searcher *searcher = &session->crew->workers[thread]->searcher;
    uint64_t nodes = searcher->nodes, hits = searcher->tablebase_hits,
             spent = shared_load64(&session->nodes);
    uint64_t left = session->limits.nodes > spent ? session->limits.nodes - spent : 0;
    uint32_t news = searcher->root->news;
    // The first iteration is always finished: without it the move would be arbitrary.
    uint64_t turn = left < NODES_PER_TURN && searcher->root->depth > 0 ? left : NODES_PER_TURN;
    bool unfinished = session->code->advance(searcher, nodes + turn);
    shared_add64(&session->nodes, searcher->nodes - nodes);
    if (searcher->tablebase_hits != hits)
        shared_add64(&session->tablebase_hits, searcher->tablebase_hits - hits);
    if (searcher->root->news != news) {
        Progress progress;
        copy_progress(&progress, searcher->root);
        offer_progress(session, &progress, thread);
    }
    return unfinished;
}

static void call_helpers(Session *session) {
    monitor_enter(&session->helpers);
    if (!session->helpers_wanted)
        monitor_notify(&session->helpers);
    session->helpers_wanted = true;
    monitor_leave(&session->helpers);
}

// Helpers watch the deadline too. With more threads than cores, that makes way for the conductor.
static void help(Session *session, int thread) {
    monitor_enter(&session->helpers);
    while (!session->helpers_wanted)
        monitor_wait(&session->helpers);
    monitor_leave(&session->helpers);
    if (is_stopped(session))
        return;
    start_worker(session, thread);
    while (!is_stopped(session) && time_now() < (Microseconds)shared_load64(&session->deadline) &&
           take_turn(session, thread)) {
    }
}

// ---- Reporting

typedef struct {
    uint64_t nodes;
    int fullness;
    uint32_t root_move;
    bool any_alive, any_opening;
    Microseconds heard_at;
} DeviceSummary;

static DeviceSummary summarise_devices(const Session *session) {
    DeviceSummary summary = {0};
    for (int i = 0; i < session->link_count; i++) {
        LinkStatus status = link_status(session->crew->links[i]);
        summary.nodes += status.nodes;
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

static void show_lines(Session *session) {
    const Callbacks *callbacks = session->callbacks;
    DeviceSummary devices = summarise_devices(session);
    bool device_table = session->options.devices_alone && devices.any_alive;
    LineReport report = {.finished_depth = session->deepest,
                         .nodes = shared_load64(&session->nodes) + devices.nodes,
                         .tablebase_hits = shared_load64(&session->tablebase_hits),
                         .elapsed = time_now() - session->limits.started,
                         .fullness = device_table ? devices.fullness
                                                  : table_fullness(&session->crew->table)};
    for (int i = 0;
         callbacks->line && i < min_int(session->shown.line_count, session->options.lines); i++) {
        describe_line(&session->shown.lines[i], &session->job.game.board,
                      &session->crew->network.win_model, &report);
        report.rank = i + 1;
        if (session->shown.lines[i].bound != BOUND_NONE)
            callbacks->line(callbacks->context, &report);
    }
}

static void show_current_move(Session *session, bool host_is_searching, Microseconds now) {
    if (now - session->limits.started < DETAIL_DELAY ||
        now - session->current_move_shown_at < CURRENT_MOVE_INTERVAL)
        return;
    session->current_move_shown_at = now;
    relay_device_notices(session->crew, session->callbacks);
    uint32_t current = host_is_searching ? root_move_in_hand(&session->crew->workers[0]->searcher)
                                         : summarise_devices(session).root_move;
    if (current && current != session->current_move_shown && session->callbacks->current_move)
        session->callbacks->current_move(session->callbacks->context,
                                         max_int(session->shown.depth, session->job.skipped_depth) +
                                             1,
                                         (Move)current, (int)(current >> 16));
    session->current_move_shown = current;
}

// Copies the scoreboard, and returns whether it has changed.
static bool read_scoreboard(Session *session) {
    monitor_enter(&session->monitor);
    bool changed = session->scoreboard.changes != session->changes_seen;
    session->changes_seen = session->scoreboard.changes;
    session->deepest = session->scoreboard.deepest;
    if (changed)
        progress_assign(&session->shown, &session->scoreboard.best);
    monitor_leave(&session->monitor);
    if (changed && session->ranked)
        apply_ranking(&session->shown, &session->ranking);
    for (int i = 0; changed && session->resumed && i < session->shown.line_count; i++) {
        Line *line = &session->shown.lines[i];
        if (line->depth == session->job.skipped_depth + 1 && !is_decisive(line->score))
            extend_from_table(line, &session->job.game.board, &session->crew->table);
    }
    return changed;
}

// ---- Earlier and later searches

static bool is_ordinary(const Session *session) {
    return session->job.move_count > 0 && session->limits.move_count == 0 && !session->ranked &&
           !session->options.handicap.nodes;
}

static Occasion occasion_of(const Session *session) {
    const Crew *crew = session->crew;
    int tablebases = 2 * session->tablebase.max_pieces + crew->tablebases.fifty_move_rule;
    return (Occasion){&session->job,          &session->limits,
                      &session->clock,        &crew->table,
                      crew->network.checksum, session->near_tablebases ? tablebases : 0};
}

static void put_in_slot(Job *job, int slot, Move move) {
    for (int i = slot; i < job->move_count; i++)
        if (job->moves[i] == move)
            swap_moves(&job->moves[slot], &job->moves[i]);
}

// The earlier lines stand until the search has its own, so that even the shortest gives their move.
static void resume_from(Session *session, const Recollection *earlier) {
    Job *job = &session->job;
    job->skipped_depth = min_int(earlier->depth, job->depth_limit) - 1;
    for (int i = 0; i < job->line_count; i++) {
        put_in_slot(job, i, earlier->lines[i].moves[0]);
        job->expected_scores[i] = earlier->lines[i].score;
        session->shown.lines[i] = earlier->lines[i];
    }
    session->resumed = true;
}

static Recollection recall(Session *session) {
    const Recaller *recaller = &session->options.recaller;
    if (!is_ordinary(session))
        return (Recollection){0};
    Occasion occasion = occasion_of(session);
    Recollection earlier = recaller->recall(recaller->context, &occasion);
    put_in_slot(&session->job, 0, earlier.first_move);
    if (earlier.depth > 0)
        resume_from(session, &earlier);
    return earlier;
}

// Devices read the ring from where it stood when their search began.
static void plant_seeds(Session *session, const WordPair *seeds, int count) {
    Crew *crew = session->crew;
    for (int i = 0; i < count; i++) {
        prefetch(
            table_bucket(&crew->table, sealed_key(seeds[min_int(i + SEEDS_AHEAD, count - 1)])));
        table_import(&crew->table, seeds[i]);
        if (session->link_count > 0)
            ring_write(traffic_of(crew), sealed_key(seeds[i]), unpack_entry(seeds[i].second));
    }
}

static void learn(const Session *session) {
    const Recaller *recaller = &session->options.recaller;
    Occasion occasion = occasion_of(session);
    if (is_ordinary(session))
        recaller->learn(recaller->context, &occasion, session->shown.lines, session->shown.depth,
                        shared_load64(&session->nodes) + summarise_devices(session).nodes);
}

// ---- Conducting

static bool has_result(const Session *session) {
    return session->deepest > 0 || session->resumed;
}

// An iteration after a resumed one may be far more than this move's time can finish.
static bool resumed_search_is_overdue(const Session *session, Microseconds now) {
    return session->resumed &&
           (now - session->limits.started) / RESUMED_MAXIMUM_OVER_TARGET >= session->clock.target;
}

// Returns true if the search has used its time, as judged at the end of an iteration.
static bool take_news(Session *session, Microseconds now) {
    bool changed = read_scoreboard(session), deeper = session->deepest > session->clock.depth;
    Microseconds elapsed = now - session->limits.started;
    if (changed && (deeper || elapsed >= DETAIL_DELAY))
        show_lines(session);
    return deeper && elapsed >= clock_after_iteration(&session->clock, session->deepest,
                                                      session->shown.lines);
}

// There may be no such mate, so the search gives up in the end. Pruning can hide a short mate for
// many quick iterations, so depth alone is too weak a reason.
static bool mate_search_is_over(const Session *session) {
    int moves = session->limits.mate;
    const Line *best = session->shown.lines;
    if (best->bound == BOUND_EXACT && is_mate(best->score) && SCORE_MATE - best->score < 2 * moves)
        return true;
    return session->deepest >= DEPTH_PER_MATE_MOVE * moves + MATE_DEPTH_SLACK &&
           time_now() - session->limits.started >= (moves - 1) * TIME_PER_MATE_MOVE;
}

static bool goal_is_reached(const Session *session) {
    const Limits *limits = &session->limits;
    if (session->deepest >= session->job.depth_limit ||
        (limits->mate > 0 && mate_search_is_over(session)))
        return true;
    return limits->nodes != NO_NODE_LIMIT && has_result(session) &&
           shared_load64(&session->nodes) + summarise_devices(session).nodes >= limits->nodes;
}

// The CPU stands in for devices that have failed, or that have been silent for a good part of the
// time there is. It also finds the first move, so that there is one whatever happens.
static bool host_must_search(Session *session, Microseconds now) {
    if (session->host_searches || !has_result(session))
        return true;
    DeviceSummary devices = summarise_devices(session);
    if (!devices.any_alive) {
        call_helpers(session);
        return true;
    }
    bool timed = session->clock.maximum != NO_TIME_LIMIT;
    Microseconds patience =
        (session->clock.target < session->clock.maximum ? session->clock.target
                                                        : session->clock.maximum) /
        4;
    patience = patience < MIN_STALL ? MIN_STALL : patience > MAX_STALL ? MAX_STALL : patience;
    return now - devices.heard_at > patience && (timed || !devices.any_opening);
}

static void wait_for_news(Session *session, Microseconds longest) {
    Microseconds until = time_now() + longest,
                 deadline = (Microseconds)shared_load64(&session->deadline);
    monitor_enter(&session->monitor);
    if (!is_stopped(session) && session->scoreboard.changes == session->changes_seen)
        monitor_wait_until(&session->monitor, until < deadline ? until : deadline);
    monitor_leave(&session->monitor);
}

// Until the goal is reached, the time is used, or the search is stopped.
static void think(Session *session) {
    bool time_is_used = false, host_finished = false;
    for (;;) {
        Microseconds now = time_now();
        time_is_used |= take_news(session, now) || resumed_search_is_overdue(session, now);
        bool out_of_time =
            is_stopped(session) || now >= (Microseconds)shared_load64(&session->deadline);
        // A position so wild that even one ply takes long gets no more grace than a few turns.
        bool has_move = has_result(session) || shared_load64(&session->nodes) > FIRST_MOVE_NODES;
        if (has_move &&
            (out_of_time || goal_is_reached(session) || (time_is_used && !is_pondering(session))))
            return;
        bool host_is_searching = !host_finished && host_must_search(session, now);
        if (host_is_searching)
            host_finished = !take_turn(session, 0);
        else
            wait_for_news(session, IDLE_WAIT);
        show_current_move(session, host_is_searching, now);
    }
}

// UCI allows no answer to an infinite or a pondering search before the GUI has spoken.
static void hold_answer(Session *session) {
    monitor_enter(&session->monitor);
    while (!session->released && (session->limits.infinite || is_pondering(session)))
        monitor_wait(&session->monitor);
    monitor_leave(&session->monitor);
}

static void begin_on_devices(Session *session) {
    Crew *crew = session->crew;
    for (int i = 0; i < session->link_count; i++)
        link_begin_search(crew->links[i], &(LinkedSearch){.job = &session->job,
                                                          .table = crew->table,
                                                          .traffic = traffic_of(crew),
                                                          .relay = session->link_count > 1,
                                                          .offer = offer_progress,
                                                          .context = session,
                                                          .source = MAX_THREADS + i});
}

static void search_and_choose(Session *session) {
    const Handicap *handicap = &session->options.handicap;
    Recollection earlier = recall(session);
    begin_on_devices(session);
    plant_seeds(session, earlier.seeds, earlier.seed_count);
    if (!session->options.devices_alone && !handicap->nodes)
        call_helpers(session);
    start_worker(session, 0);
    think(session);
    release_word(&session->stop, 1);
    for (int i = 0; i < session->link_count; i++)
        link_end_search(session->crew->links[i]);

    read_scoreboard(session);
    int chosen =
        handicap->nodes ? handicap_choose(handicap, &session->shown, &session->crew->random) : 0;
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

static void conduct(Session *session) {
    Move best = NO_MOVE, reply = NO_MOVE;
    if (session->job.move_count > 0) {
        search_and_choose(session);
        best = session->shown.lines[0].moves[0];
        reply =
            expected_reply(session->shown.lines, &session->job.game.board, &session->crew->table);
    } else {
        show_finished_game(session);
    }
    release_word(&session->stop, 1);
    relay_device_notices(session->crew, session->callbacks);
    hold_answer(session);
    release_word(&session->running, 0);
    if (session->callbacks->best_move)
        session->callbacks->best_move(session->callbacks->context, best, reply);
    call_helpers(session); // those never wanted must still leave
    learn(session);
}

static void take_part(void *context, int thread) {
    if (thread == 0)
        conduct(context);
    else
        help(context, thread);
}

// ---- Setting up, and the caller's side

static void list_job_moves(Job *job, const Limits *limits) {
    ListedMove legal[MAX_MOVES];
    job->move_count = 0;
    for (int count = generate_all_moves(&job->game.board, legal), i = 0; i < count; i++) {
        bool wanted = limits->move_count == 0;
        for (int j = 0; j < limits->move_count; j++)
            wanted |= limits->moves[j] == legal[i];
        if (wanted)
            job->moves[job->move_count++] = (Move)legal[i];
    }
}

// Keeps the moves of the best rank, and as many others as there are lines to fill.
static void consult_tablebases(Session *session, int lines) {
    const Tablebases *tablebases = &session->crew->tablebases;
    const RootRanking *ranking = &session->ranking;
    Job *job = &session->job;
    session->tablebase = tablebases_probe(tablebases);
    session->ranked =
        job->move_count > 0 && tablebases_rank_root(tablebases, job, &session->ranking);
    if (!session->ranked)
        return;
    session->tablebase_hits = (uint64_t)ranking->count;
    job->move_count = 0;
    for (int i = 0;
         i < ranking->count && (i < lines || ranking->moves[i].rank == ranking->moves[0].rank); i++)
        job->moves[job->move_count++] = ranking->moves[i].move;
    if (ranking->by_distance)
        session->tablebase.max_pieces = 0;
}

static void plan_job(Session *session, const Game *game) {
    const Handicap *handicap = &session->options.handicap;
    Limits *limits = &session->limits;
    Job *job = &session->job;
    int lines = max_int(session->options.lines, handicap->lines);
    job->game = *game;
    list_job_moves(job, limits);
    session->clock = clock_plan(&limits->time, session->options.overhead, job->move_count);
    consult_tablebases(session, lines);
    job->line_count = min_int(lines, job->move_count);
    job->depth_limit = clamp_int(limits->depth, 1, MAX_DEPTH);
    job->skipped_depth = 0;
    if (handicap->nodes && handicap->nodes < limits->nodes)
        limits->nodes = handicap->nodes;
}

static void start_clock(Session *session, Microseconds from) {
    Microseconds maximum = session->clock.maximum;
    shared_store64(&session->deadline,
                   (uint64_t)(maximum == NO_TIME_LIMIT ? maximum : from + maximum));
}

void session_start(Session *session, const Game *game, const Limits *limits,
                   const SessionOptions *options) {
    Crew *crew = session->crew;
    session->limits = *limits;
    session->options = *options;
    if (limits->infinite)
        session->limits.time = limits_none().time;
    session->nodes = session->tablebase_hits = 0;
    plan_job(session, game);
    // Weaker play should be the same on any hardware. Devices have no tablebases, so near those
    // the host searches beside them.
    session->link_count = options->handicap.nodes ? 0 : crew->link_count;
    int tablebase_pieces = session->tablebase.max_pieces;
    session->near_tablebases =
        tablebase_pieces > 0 && piece_count(&game->board) <= tablebase_pieces + TABLEBASE_REACH;
    session->host_searches =
        !options->devices_alone || session->link_count == 0 || session->near_tablebases;
    scoreboard_start(&session->scoreboard, &session->job);
    progress_assign(&session->shown, &session->scoreboard.best);
    session->changes_seen = 0;
    session->deepest = 0;
    session->resumed = false;
    session->current_move_shown = 0;
    session->stop = 0;
    session->running = 1;
    session->released = session->helpers_wanted = false;
    session->pondering = limits->ponder;
    session->deadline = NO_TIME_LIMIT;
    if (!limits->ponder)
        start_clock(session, limits->started);
    crew->table.age = (crew->table.age + 1) % TABLE_AGES;
    pool_start(crew->pool, take_part, session);
}

void session_stop(Session *session) {
    release_word(&session->stop, 1);
    monitor_enter(&session->monitor);
    session->released = true;
    monitor_notify(&session->monitor);
    monitor_leave(&session->monitor);
}

// The time spent pondering counts towards the target, but the deadline runs from now.
void session_ponder_hit(Session *session) {
    monitor_enter(&session->monitor);
    if (is_pondering(session))
        start_clock(session, time_now());
    release_word(&session->pondering, 0);
    monitor_notify(&session->monitor);
    monitor_leave(&session->monitor);
}

bool session_is_running(Session *session) {
    return acquire_word(&session->running);
}

Session *session_create(Crew *crew, const Callbacks *callbacks) {
    Session *session = calloc(1, sizeof *session);
    if (!session)
        return NULL;
    session->crew = crew;
    session->callbacks = callbacks;
    session->code = fastest_cpu_code();
    monitor_init(&session->monitor);
    monitor_init(&session->helpers);
    return session;
}

void session_destroy(Session *session) {
    if (!session)
        return;
    monitor_destroy(&session->monitor);
    monitor_destroy(&session->helpers);
    free(session);
}

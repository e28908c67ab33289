#include "uci/analysis/pipeline.h"

#include <stdlib.h>

#include "uci/analysis/input/epd_line.h"
#include "uci/analysis/review/exact_scores.h"
#include "uci/analysis/second_pass.h"

enum {
    MAX_WINDOW_BYTES = 64 << 20,
    BATCH_POSITIONS_A_SEARCHER = 256, // so that few wait for the last search of a round
    SPARE_SEARCHERS_A_POSITION = 8,   // from here on, an input is too small to keep them busy
    IDLE_MILLISECONDS = 50,           // between looks for Ctrl-C, while the input has nothing
    FIRST_MILLISECONDS = 200 // for a pipe to end, so that few positions can share all searchers
};

#define SECOND_PASS_SHARE 0.65            // of the time
#define SHORTEST_TIMED_BATCH (2 * SECOND) // as each opens the analyst several times
#define SPARE_SEARCHERS_TIME (4 * SECOND)

typedef struct {
    Record *record; // null past the window's end
    int index;
    Game game; // with its history
} Cursor;

typedef struct {
    Annotator *annotator;
    Searches *searches;
    RunStats *stats;
    RecordSink sink;
    AnalysisPlan plan;
    Microseconds deadline; // for the whole input, whose positions are then counted; 0 for none
    bool has_second_pass;
    int concurrency;

    Record *oldest, *newest; // the window: read, and not yet given to the sink
    size_t window_bytes;
    int64_t window_positions;
    Cursor submitting, collecting;
    AnalysisResult *cached; // room for what the cache knows
    int pending_tasks;
    bool input_ended, has_worked, has_failed, sink_has_failed;
    Problem *problem;
} Pipeline;

// ---- The window

static Position *position_at(const Cursor *cursor) {
    return &cursor->record->positions[cursor->index];
}

// The first position to be searched, in this record or after it.
static Cursor start_of(Record *record) {
    while (record && record->is_unread)
        record = record->next;
    if (!record)
        return (Cursor){0};
    Cursor cursor = {record, 0, pgn_start(&record->game)};
    while (cursor.index < record->first_new)
        pgn_play(&cursor.game, record->game.moves[cursor.index++]);
    return cursor;
}

static void advance_cursor(Cursor *cursor) {
    if (has_played_move(cursor->record, cursor->index))
        pgn_play(&cursor->game, cursor->record->game.moves[cursor->index++]);
    else
        *cursor = start_of(cursor->record->next);
}

static void add_to_window(Pipeline *pipeline, Record *record) {
    *(pipeline->oldest ? &pipeline->newest->next : &pipeline->oldest) = record;
    pipeline->newest = record;
    pipeline->window_bytes += record->memory;
    pipeline->window_positions += record->position_count - record->first_new;
    openings_label(pipeline->annotator->openings, record);
    pipeline->submitting = start_of(record);
    if (!pipeline->collecting.record)
        pipeline->collecting = start_of(record);
}

static void drop_oldest(Pipeline *pipeline) {
    Record *record = pipeline->oldest;
    pipeline->oldest = record->next;
    pipeline->window_bytes -= record->memory;
    pipeline->window_positions -= record->position_count - record->first_new;
    record_destroy(record);
}

// ---- Time

// With --time, the share of these positions in it.
static Microseconds time_of_positions(const Pipeline *pipeline, int64_t positions) {
    return (Microseconds)(pipeline->plan.seconds_per_position * (double)positions * SECOND);
}

// Those that have not been through all passes.
static int64_t positions_left(const Pipeline *pipeline) {
    const RunStats *stats = pipeline->stats;
    return (int64_t)(pipeline->annotator->input.position_count - stats->earlier.positions -
                     stats->written.positions);
}

static Microseconds time_for_task(const Pipeline *pipeline) {
    if (!pipeline->deadline)
        return 0;
    const RunStats *stats = pipeline->stats;
    double share = pipeline->has_second_pass ? SECOND_PASS_SHARE : 0;
    Microseconds reserved =
        (Microseconds)(share * (double)time_of_positions(pipeline, positions_left(pipeline)));
    return time_per_task(pipeline->searches->analyst, pipeline->deadline - reserved,
                         (int64_t)(pipeline->annotator->input.position_count -
                                   stats->earlier.positions - stats->found));
}

// ---- The first pass

static bool take_result(const Pipeline *pipeline, const Cursor *cursor,
                        const AnalysisResult *result) {
    if (!position_take_result(position_at(cursor), result, &pipeline->searches->network.win_model))
        return false;
    apply_tablebases(&pipeline->searches->tablebases, &cursor->game, position_at(cursor));
    find_short_mate(&cursor->game, position_at(cursor), pipeline->deadline);
    return true;
}

// A position that there is no memory for is left to the search, which will say so.
static void submit_next(Pipeline *pipeline) {
    Searches *searches = pipeline->searches;
    AnalysisTask task = {pipeline->submitting.game};
    if (searches_recall(searches, &pipeline->plan, &task, pipeline->cached) &&
        take_result(pipeline, &pipeline->submitting, pipeline->cached)) {
        pipeline->stats->known++;
    } else if (searches_open(searches, &pipeline->plan, pipeline->problem)) {
        task.time = time_for_task(pipeline);
        searches->analyst->submit(searches->analyst, &task);
        pipeline->pending_tasks++;
    } else {
        pipeline->has_failed = true;
        return;
    }
    advance_cursor(&pipeline->submitting);
}

static bool window_is_full(const Pipeline *pipeline) {
    bool is_batch =
        pipeline->has_second_pass &&
        pipeline->window_positions >= (int64_t)BATCH_POSITIONS_A_SEARCHER * pipeline->concurrency &&
        (!pipeline->deadline ||
         time_of_positions(pipeline, pipeline->window_positions) >= SHORTEST_TIMED_BATCH);
    return is_batch || pipeline->window_bytes >= MAX_WINDOW_BYTES;
}

static bool read_next(Pipeline *pipeline) {
    if (pipeline->input_ended || window_is_full(pipeline))
        return false;
    Record *record = input_next(&pipeline->annotator->input);
    if (record)
        add_to_window(pipeline, record);
    pipeline->input_ended = !record;
    return record != NULL;
}

static bool analyst_has_room(const Pipeline *pipeline) {
    const Analyst *analyst = pipeline->searches->analyst;
    return !analyst || pipeline->pending_tasks < most_open_tasks(analyst, pipeline->deadline);
}

static void submit_all_that_fit(Pipeline *pipeline) {
    while (analyst_has_room(pipeline) && (pipeline->submitting.record || read_next(pipeline)) &&
           !pipeline->has_failed)
        if (pipeline->submitting.record)
            submit_next(pipeline);
}

static bool run_analyst(Pipeline *pipeline) {
    // The few positions that a resumed run has left get one searcher each, as they would have had.
    bool may_share = pipeline->has_worked || pipeline->deadline || pipeline->has_second_pass ||
                     pipeline->stats->earlier.positions == 0;
    bool is_last = pipeline->input_ended || (pipeline->has_second_pass && window_is_full(pipeline));
    if (pipeline->pending_tasks == 0)
        return true;
    pipeline->has_worked = true;
    Analyst *analyst = pipeline->searches->analyst;
    return analyst->work(analyst, is_last && !pipeline->submitting.record && may_share,
                         pipeline->problem);
}

static bool collect_results(Pipeline *pipeline) {
    Analyst *analyst = pipeline->searches->analyst;
    double share = pipeline->has_second_pass ? 1 - SECOND_PASS_SHARE : 1;
    for (Cursor *cursor = &pipeline->collecting; cursor->record; advance_cursor(cursor)) {
        if (!position_at(cursor)->is_found) {
            const AnalysisResult *result =
                pipeline->pending_tasks > 0 ? analyst->collect(analyst) : NULL;
            if (!result)
                break;
            pipeline->pending_tasks--;
            searches_keep(pipeline->searches, &pipeline->plan, &(AnalysisTask){cursor->game},
                          result);
            if (!take_result(pipeline, cursor, result))
                return fail(pipeline->problem, "there is not enough memory");
        }
        cursor->record->found_end = cursor->index + 1;
        pipeline->stats->found++;
        pipeline->stats->found_bytes +=
            share * (double)cursor->record->input_bytes / cursor->record->position_count;
    }
    return true;
}

// ---- The second pass, and the sink

static bool give_to_sink(Pipeline *pipeline, Record *record) {
    RunStats *stats = pipeline->stats;
    if (record->is_test && !pipeline->has_failed)
        stats->nodes += prove_wanted_mate(record, (int)pipeline->searches->hardware->threads,
                                          pipeline->deadline);
    pipeline->sink_has_failed =
        !pipeline->sink.take(pipeline->sink.context, record, pipeline->problem);
    if (!pipeline->sink_has_failed && is_finished(record))
        count_record(stats, &stats->written, record, record->is_test && is_solved(record));
    return !pipeline->sink_has_failed;
}

static bool give_finished(Pipeline *pipeline) {
    for (; pipeline->oldest != pipeline->collecting.record; drop_oldest(pipeline))
        if (!give_to_sink(pipeline, pipeline->oldest))
            return false;
    return true;
}

static SecondPass plan_second_pass(const Pipeline *pipeline) {
    SecondPass pass = {.lines = pipeline->plan.lines};
    for (const Record *record = pipeline->oldest; record; record = record->next)
        pass.bytes += SECOND_PASS_SHARE * (double)record->input_bytes;
    pass.doubts_all =
        pipeline->input_ended && pipeline->stats->written.records == 0 &&
        SPARE_SEARCHERS_A_POSITION * pipeline->window_positions <= pipeline->concurrency;
    if (pipeline->deadline)
        pass.deadline =
            pipeline->deadline -
            time_of_positions(pipeline, positions_left(pipeline) - pipeline->window_positions);
    else if (pass.doubts_all)
        pass.deadline = time_now() + SPARE_SEARCHERS_TIME;
    return pass;
}

// The analyst is closed first, as one whose searchers have shared positions takes no more.
static bool review_if_due(Pipeline *pipeline) {
    if (!pipeline->oldest || pipeline->collecting.record)
        return true;
    searches_close(pipeline->searches);
    pipeline->has_worked = false;
    SecondPass pass = plan_second_pass(pipeline);
    return run_second_pass(pipeline->searches, &pass, pipeline->oldest, pipeline->problem) &&
           give_finished(pipeline);
}

// After a failure, up to the first position that is not done.
static void give_what_is_done(Pipeline *pipeline) {
    for (; pipeline->oldest && !pipeline->sink_has_failed; drop_oldest(pipeline)) {
        Record *record = pipeline->oldest;
        if (pipeline->has_second_pass)
            cut_to_reviewed(record, pipeline->plan.lines);
        if (record->is_unread || record->found_end > record->first_new)
            give_to_sink(pipeline, record);
        if (!is_finished(record))
            return;
    }
}

// ---- Running

static bool should_continue(Pipeline *pipeline) {
    pipeline->has_failed =
        pipeline->has_failed || !searches_may_go_on(pipeline->searches, pipeline->problem);
    return !pipeline->has_failed;
}

// A batch waits for more only while more can be had at once.
static void take_step(Pipeline *pipeline, bool input_is_waiting) {
    bool ends_batch = input_is_waiting || pipeline->input_ended || window_is_full(pipeline);
    pipeline->has_failed = !run_analyst(pipeline) || !collect_results(pipeline) ||
                           !(pipeline->has_second_pass ? !ends_batch || review_if_due(pipeline)
                                                       : give_finished(pipeline));
    progress_show(pipeline->stats);
}

// The source calls this in the middle of a record, when all before it has been submitted.
static bool work_until_readable(void *context, int descriptor) {
    Pipeline *pipeline = context;
    for (; should_continue(pipeline); take_step(pipeline, true)) {
        int timeout = !pipeline->oldest       ? IDLE_MILLISECONDS
                      : !pipeline->has_worked ? FIRST_MILLISECONDS
                                              : 0;
        // Ctrl-C ends a pipe too, perhaps in the middle of a game.
        if (wait_until_readable(descriptor, timeout))
            return should_continue(pipeline);
    }
    return false;
}

static Pipeline pipeline_of(Annotator *annotator, RecordSink sink, Problem *problem) {
    const ReviewOptions *options = annotator->options;
    Microseconds allowed = (Microseconds)(options->seconds * SECOND);
    return (Pipeline){annotator,
                      &annotator->searches,
                      &annotator->stats,
                      sink,
                      annotator_plan(annotator),
                      .deadline = options->seconds > 0 ? annotator->stats.started + allowed : 0,
                      .has_second_pass = !limits_each_position(options) && annotator->input.is_pgn,
                      .cached = malloc(analysis_result_bytes((int)options->lines)),
                      .problem = problem};
}

bool run_pipeline(Annotator *annotator, Record *first, RecordSink sink, Problem *problem) {
    Pipeline pipeline = pipeline_of(annotator, sink, problem);
    pipeline.has_failed = !(pipeline.cached || fail(problem, "there is not enough memory")) ||
                          !searches_open(pipeline.searches, &pipeline.plan, problem);
    pipeline.concurrency = pipeline.has_failed ? 0 : pipeline.searches->analyst->concurrency;
    Source *source = &annotator->input.source;
    source->wait = work_until_readable;
    source->context = &pipeline;
    add_to_window(&pipeline, first);
    while ((pipeline.oldest || !pipeline.input_ended) && should_continue(&pipeline)) {
        submit_all_that_fit(&pipeline);
        if (!pipeline.has_failed)
            take_step(&pipeline, false);
    }
    source->wait = NULL;
    source->context = NULL;
    searches_close(pipeline.searches);
    give_what_is_done(&pipeline);
    while (pipeline.oldest)
        drop_oldest(&pipeline);
    free(pipeline.cached);
    return !pipeline.has_failed;
}

#include "engine/selfplay/selfplay.h"

#include <stdlib.h>

#include "engine/base/parallel.h"
#include "engine/cpu/cpu_code.h"
#include "engine/cpu/worker.h"

enum { NODES_BETWEEN_DELIVERIES = 1 << 16 };

typedef struct {
    const SelfplayPlan *plan;
    RecordSink sink;
    Monitor monitor; // guards the sink and all below
    SelfplayStats stats;
    bool ended, played;
} Run;

typedef struct {
    Player player;
    Histories histories[2];
    ScheduledGame scheduled;
    TrainingRecord finished[MAX_SELFPLAY_PLIES];
} ThreadState;

// The game logic runs inside the monitor, so that the sink's stats always match its records.
static bool take_turn(Run *run, ThreadState *state, Searcher *searcher) {
    monitor_enter(&run->monitor);
    bool thinking = false;
    while (!run->ended && !thinking && state->player.state != PLAYER_RETIRED) {
        RecordBuffer buffer = {.records = state->finished, .enough = 1};
        replace_if_due(run->plan->schedule, &state->scheduled);
        thinking = selfplay_continue(&state->player, run->plan, searcher, &run->stats, &buffer);
        run->ended = !run->sink.take(run->sink.context, buffer.records, buffer.count, &run->stats);
    }
    run->played = true;
    thinking &= !run->ended;
    monitor_leave(&run->monitor);
    return thinking;
}

static void play_games(Run *run, ThreadState *state, Searcher *searcher) {
    const CpuCode *code = fastest_cpu_code();
    state->player.scheduled = run->plan->schedule.replace ? &state->scheduled : NULL;
    while (take_turn(run, state, searcher)) {
        uint64_t pause = searcher->nodes + NODES_BETWEEN_DELIVERIES,
                 limit = selfplay_node_limit(run->plan);
        do
            code->advance(searcher, pause < limit ? pause : limit);
        while (searcher->nodes < pause && !has_thought_enough(&state->player, run->plan, searcher));
    }
}

static void play_share(void *context, int thread) {
    (void)thread;
    Run *run = context;
    Worker *worker = worker_create();
    ThreadState *state = calloc(1, sizeof *state);
    bool ready = worker && state;
    for (int competitor = 0; ready && competitor <= run->plan->match; competitor++) {
        Problem ignored; // the other threads take over this one's share
        state->player.histories[competitor] = &state->histories[competitor];
        ready = tt_create(&state->player.tts[competitor],
                          (size_t)SELFPLAY_TT_BUCKETS(run->plan->nodes) * BUCKET_BYTES, &ignored);
    }
    if (ready)
        play_games(run, state,
                   worker_init_searcher(worker, run->plan->networks[0], state->player.tts[0],
                                        SELFPLAY_PLY_LIMIT));
    for (int competitor = 0; state && competitor < 2; competitor++)
        tt_destroy(&state->player.tts[competitor]);
    use_parameters(process_parameters());
    free(state);
    worker_destroy(worker);
}

bool selfplay_run_on_cpu(const SelfplayPlan *plan, int threads, RecordSink sink, Problem *problem) {
    Run run = {.plan = plan, .sink = sink};
    monitor_init(&run.monitor);
    run_in_parallel(threads, play_share, &run);
    monitor_destroy(&run.monitor);
    return run.played || fail(problem, "there is not enough memory to play");
}

#include "engine/selfplay/selfplay.h"

#include <stdlib.h>

#include "engine/parallel.h"
#include "engine/search/cpu_code.h"
#include "engine/search/worker.h"

enum { NODES_BETWEEN_DELIVERIES = 1 << 16 };

typedef struct {
    const SelfplayPlan *plan;
    RecordSink sink;
    Monitor monitor; // guards the sink and all below
    SelfplayTally tally;
    bool ended, played;
} Run;

typedef struct {
    Player player;
    Histories histories[2];
    TrainingRecord finished[MAX_GAME_PLIES];
} Seat;

// The game logic runs inside the monitor, so that the sink's tally always matches its records.
static bool take_turn(Run *run, Seat *seat, Searcher *searcher) {
    monitor_enter(&run->monitor);
    bool thinking = false;
    while (!run->ended && !thinking && seat->player.state != PLAYER_RETIRED) {
        RecordBuffer buffer = {.records = seat->finished, .enough = 1};
        thinking = selfplay_continue(&seat->player, run->plan, searcher, &run->tally, &buffer);
        run->ended = !run->sink.take(run->sink.context, buffer.records, buffer.count, &run->tally);
    }
    run->played = true;
    thinking &= !run->ended;
    monitor_leave(&run->monitor);
    return thinking;
}

static void play_games(Run *run, Seat *seat, Searcher *searcher) {
    const CpuCode *code = fastest_cpu_code();
    searcher->ply_limit = SELFPLAY_PLY_LIMIT;
    while (take_turn(run, seat, searcher)) {
        uint64_t pause = searcher->nodes + NODES_BETWEEN_DELIVERIES,
                 limit = selfplay_node_limit(run->plan);
        do
            code->advance(searcher, pause < limit ? pause : limit);
        while (searcher->nodes < pause && !has_thought_enough(run->plan, searcher));
    }
}

static void play_share(void *context, int thread) {
    (void)thread;
    Run *run = context;
    Worker *worker = worker_create();
    Seat *seat = calloc(1, sizeof *seat);
    bool ready = worker && seat;
    for (int mind = 0; ready && mind <= run->plan->match; mind++) {
        Problem ignored; // the other threads take over this one's share
        seat->player.histories[mind] = &seat->histories[mind];
        ready =
            table_create(&seat->player.tables[mind],
                         (size_t)SELFPLAY_TABLE_BUCKETS(run->plan->nodes) * BUCKET_BYTES, &ignored);
    }
    if (ready)
        play_games(run, seat, &worker->searcher);
    for (int mind = 0; seat && mind < 2; mind++)
        table_destroy(&seat->player.tables[mind]);
    free(seat);
    worker_destroy(worker);
}

bool selfplay_run_on_cpu(const SelfplayPlan *plan, int threads, RecordSink sink, Problem *problem) {
    Run run = {.plan = plan, .sink = sink};
    monitor_init(&run.monitor);
    run_in_parallel(threads, play_share, &run);
    monitor_destroy(&run.monitor);
    return run.played || fail(problem, "there is not enough memory to play");
}

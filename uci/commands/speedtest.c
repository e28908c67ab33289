// `glissade speedtest`: this machine's figures.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "engine/base/array.h"
#include "engine/cpu/cpu_code.h"
#include "engine/cpu/worker.h"
#include "gpu/gpu.h"
#include "uci/commands/command.h"
#include "uci/commands/nearest_check.h"
#include "uci/commands/positions.h"

enum {
    BATCH_NODES = 10000,
    BATCH_PLY_LIMIT = 35,
    BATCH_BUCKETS = 1 << 14,
    POSITIONS_PER_THREAD = 100,
    GPU_POSITIONS = 1 << 15
};
enum { RANDOM_PLIES = 4, TT_MEGABYTES = 512, SHAPE_NUMBERS = 7 };

// Iterations grow by about half, so the first to end after this share of a time is the nearest to
// it.
#define NEAREST_ITERATION 0.8

typedef struct {
    Hardware hardware;
    bool use_gpu;
    double seconds;
    int64_t depth, openings;
    bool every_depth;
    Settings settings;
} Speedtest;

// The bench openings, a few random moves on.
static void make_positions(Game *games, uint32_t count) {
    uint64_t random = 0;
    for (uint32_t i = 0; i < OPENING_POSITIONS && i < count; i++)
        games[i] = bench_position((int)i);
    for (uint32_t i = OPENING_POSITIONS; i < count; i++) {
        games[i] = games[i % OPENING_POSITIONS];
        ListedMove moves[MAX_MOVES];
        for (int ply = 0, legal;
             ply < RANDOM_PLIES && (legal = generate_all_moves(&games[i].board, moves)) > 0; ply++)
            game_play(&games[i], (Move)moves[random_below(&random, legal)]);
    }
}

// With no threads, on the GPU.
static bool measure_batch(const Speedtest *test, Network network, int threads, Problem *problem) {
    uint32_t count = threads ? (uint32_t)threads * POSITIONS_PER_THREAD : GPU_POSITIONS;
    Game *games = calloc(count, sizeof *games);
    Batch batch = {.games = games,
                   .results = calloc(count, sizeof(BatchResult)),
                   .count = count,
                   .limits = {.lines = 1,
                              .depth = BATCH_PLY_LIMIT,
                              .ply_limit = BATCH_PLY_LIMIT,
                              .nodes = BATCH_NODES,
                              .tt_buckets = BATCH_BUCKETS}};
    bool ran = games && batch.results;
    if (!ran) {
        fail(problem, "there is not enough memory");
    } else {
        make_positions(games, count);
        Microseconds started = time_now();
        BatchEffort effort = {0};
        ran = threads
                  ? batch_run_on_cpu(&batch, network, fastest_cpu_code(), threads, problem)
                  : gpu_run_batch((int)test->hardware.device, &batch, network, &effort, problem);
        double seconds = threads ? seconds_since(started) : effort.seconds, nodes = 0;
        for (uint32_t i = 0; i < count; i++)
            nodes += (double)batch.results[i].nodes;
        if (ran)
            printf("  %4d %-12s %8.2f M nodes/s\n", threads ? threads : effort.warps,
                   threads ? "CPU threads" : "GPU warps", nodes / seconds / 1e6);
    }
    free(games);
    free(batch.results);
    return ran;
}

static bool measure_batches(const Speedtest *test, Problem *problem) {
    NetworkFile file = {0};
    int threads = (int)test->hardware.threads;
    printf("Independent positions, %d nodes each:\n", BATCH_NODES);
    bool ran = network_load(&file, test->settings.network_path, problem) &&
               measure_batch(test, file.network, 1, problem) &&
               (threads == 1 || measure_batch(test, file.network, threads, problem)) &&
               (!test->use_gpu || measure_batch(test, file.network, 0, problem));
    network_release(&file);
    return ran;
}

// Watches a search for the first iteration that ends after a given time.
typedef struct {
    int shown_opening; // from 1, if each of its iterations is to be printed
    Microseconds wanted, elapsed;
    uint64_t nodes;
    int depth;
    uint32_t reached;
} Stopwatch;

static void note_line(void *context, const LineReport *report) {
    Stopwatch *watch = context;
    if (acquire_word(&watch->reached) || report->finished_depth <= watch->depth)
        return;
    watch->depth = report->finished_depth;
    watch->elapsed = report->elapsed;
    watch->nodes = report->nodes;
    if (watch->shown_opening)
        printf("    opening %d depth %d: %.6f s\n", watch->shown_opening, watch->depth,
               (double)watch->elapsed / SECOND);
    release_word(&watch->reached, report->elapsed >= watch->wanted);
}

static void print_notice(void *context, const char *text) {
    (void)context;
    fprintf(stderr, "%s\n", text);
}

typedef struct {
    const char *name;
    int backend, threads;
} Setup;

// A depth of 0 is set to the one that takes about the test's time.
static bool time_setup(const Speedtest *test, Setup setup, int *depths, double *seconds,
                       Problem *problem) {
    Stopwatch watch;
    Engine *engine =
        engine_create(&(Callbacks){.context = &watch, .line = note_line, .notice = print_notice},
                      gpu_driver(), problem);
    if (!engine)
        return false;
    Settings settings = test->settings;
    settings.backend = setup.backend;
    settings.threads = setup.threads;
    engine_configure(engine, &settings);
    double log_sum = 0, log_ratio = 0, nodes = 0, total = 0;
    for (int i = 0; i < test->openings; i++) {
        engine_forget(engine);
        engine_prepare(engine);
        Game game = timed_opening(i);
        Limits limits = limits_none();
        limits.depth = depths[i] ? depths[i] : MAX_DEPTH;
        watch = (Stopwatch){
            .shown_opening = test->every_depth ? i + 1 : 0,
            .wanted = depths[i] ? NO_TIME_LIMIT
                                : (Microseconds)(NEAREST_ITERATION * test->seconds * SECOND)};
        engine_search(engine, &game, &limits);
        while (!engine_wait_until(engine, time_now() + MILLISECOND))
            if (acquire_word(&watch.reached))
                engine_stop(engine);
        double taken = (double)watch.elapsed / SECOND;
        depths[i] = watch.depth;
        seconds[i] = seconds[i] > 0 ? seconds[i] : taken; // the first setup is the baseline
        log_sum += log(taken);
        log_ratio += log(seconds[i] / taken);
        nodes += (double)watch.nodes;
        total += taken;
    }
    bool cpu_stood_in = setup.backend != BACKEND_CPU && engine_working_devices(engine) == 0;
    engine_destroy(engine);
    if (cpu_stood_in)
        return fail(problem, "the GPU has failed, so there is no figure for %s", setup.name);
    printf("  %-6s %4d CPU threads %8.3f s %6.2f times sooner %8.2f M nodes/s\n", setup.name,
           setup.backend == BACKEND_GPU ? 0 : setup.threads, exp(log_sum / (double)test->openings),
           exp(log_ratio / (double)test->openings), nodes / total / 1e6);
    fflush(stdout);
    return true;
}

static bool measure_time_to_depth(const Speedtest *test, bool gpu_only, Problem *problem) {
    int depths[TIMED_OPENINGS], threads = (int)test->hardware.threads;
    double seconds[TIMED_OPENINGS] = {0};
    for (int i = 0; i < TIMED_OPENINGS; i++)
        depths[i] = (int)test->depth;
    printf("One position, time to depth (geometric mean of %d openings, tables of %d MB):\n",
           (int)test->openings, TT_MEGABYTES);
    // A GPU needs a core to drive it, and the GUI or the system another.
    int beside_gpu = max_int(threads - 2, 1);
    const Setup setups[] = {
        {"cpu", BACKEND_CPU, 1},       {"cpu", BACKEND_CPU, test->use_gpu ? beside_gpu : 1},
        {"cpu", BACKEND_CPU, threads}, {"gpu", BACKEND_GPU, 1},
        {"hybrid", BACKEND_HYBRID, 1}, {"hybrid", BACKEND_HYBRID, beside_gpu}};
    for (int i = 0; i < COUNT_OF(setups); i++) {
        Setup setup = setups[i];
        bool repeats = i > 0 && setup.backend == setups[i - 1].backend &&
                       setup.threads == setups[i - 1].threads;
        bool wanted =
            gpu_only ? setup.backend == BACKEND_GPU : setup.backend == BACKEND_CPU || test->use_gpu;
        if (wanted && !repeats && !time_setup(test, setup, depths, seconds, problem))
            return false;
    }
    return true;
}

static bool parse_shape(const char *text, TeamShape *shape, Problem *problem) {
    int *fields[SHAPE_NUMBERS] = {&shape->warps_per_processor, &shape->warps_per_history,
                                  &shape->share_depth,         &shape->rules.split_depth,
                                  &shape->rules.rank_offset,   &shape->rules.cut_node_penalty,
                                  &shape->rules.max_lead};
    for (int i = 0; i < SHAPE_NUMBERS; i++) {
        char *end = NULL;
        long value = strtol(text, &end, 10);
        bool is_lead = i == SHAPE_NUMBERS - 1;
        if (end == text || *end != (is_lead ? '\0' : ',') || value < !is_lead ||
            value > (is_lead ? OPEN_DEPTHS - 1 : ALL_WARPS))
            return fail(problem, "--shape needs %d numbers in range, with commas between",
                        SHAPE_NUMBERS);
        *fields[i] = (int)value;
        text = end + 1;
    }
    return true;
}

bool command_speedtest(int argc, char **argv, Problem *problem) {
    Speedtest test = {.hardware = default_hardware(),
                      .seconds = 1,
                      .openings = 12,
                      .settings = engine_default_settings()};
    const char *network_path = "", *shape = NULL;
    int64_t warps = 0;
    bool batch_only = false, nearest = false;
    const Flag flags[] = {
        {"seconds", "S", "time the depth that takes one thread this long (default 1)",
         .seconds = &test.seconds},
        {"depth", "D", "time this depth instead", .number = &test.depth, .least = 1,
         .most = MAX_DEPTH},
        {"openings", "N", "how many to time (default 12)", .number = &test.openings, .least = 1,
         .most = TIMED_OPENINGS},
        {"every-depth", NULL, "print when each iteration ended", .is_set = &test.every_depth},
        {"batch-only", NULL, "measure only independent positions", .is_set = &batch_only},
        {"nearest", NULL, "time only the search for similar boards", .is_set = &nearest},
        {"warps", "N", "time only the GPU, with this many warps a processor", .number = &warps,
         .least = 1, .most = MAX_TEAM_WARPS},
        {"shape", "LIST", "time only the GPU, with this team shape (see docs/architecture.md)",
         .text = &shape},
        {"network", "FILE", "use this network", .text = &network_path},
        HARDWARE_FLAGS(test.hardware),
        {0}};
    const Usage usage = {"speedtest [FLAGS]",
                         "Measures nodes a second on independent positions, and the time to a "
                         "depth on one position.",
                         flags, 0};
    if (!read_flags(argc, argv, &usage, NULL, problem) ||
        (shape && !parse_shape(shape, &test.settings.gpu_shape, problem)))
        return false;
    if (warps)
        test.settings.gpu_shape.warps_per_processor = (int)warps;
    bool gpu_only = shape || warps;
    test.hardware.backend = gpu_only ? "gpu" : test.hardware.backend;
    if (!choose_gpu(&test.hardware, &test.use_gpu, problem))
        return false;
    if (nearest)
        return measure_nearest(&test.hardware, test.use_gpu, problem);
    test.settings.hash_megabytes = test.settings.gpu_hash_megabytes = TT_MEGABYTES;
    snprintf(test.settings.network_path, sizeof test.settings.network_path, "%s", network_path);
    snprintf(test.settings.gpu_devices, sizeof test.settings.gpu_devices, "%d",
             (int)test.hardware.device);
    return (gpu_only || measure_batches(&test, problem)) &&
           (batch_only || measure_time_to_depth(&test, gpu_only, problem));
}

// `glissade selftest`: the GPU's results, and those of every kind of CPU code, against each other.
#include <stdio.h>
#include <string.h>

#include "engine/chess/perft/perft.h"
#include "engine/cpu/cpu_code.h"
#include "engine/cpu/worker.h"
#include "gpu/gpu.h"
#include "uci/commands/command.h"
#include "uci/commands/nearest_check.h"
#include "uci/commands/team_check.h"

enum {
    PERFT_DEPTH = 4,
    CPU_CODE_DEPTH = 7,
    TEAM_DEPTH = 6,
    SELFPLAY_GAMES = 8,
    SELFPLAY_NODES = 200
};

typedef struct {
    Hardware hardware;
    Network network;
    Game games[BENCH_POSITIONS];
    int depth;
    int passed, failed;
} Selftest;

static void judge(Selftest *test, bool agrees, const char *what, int position) {
    test->passed += agrees;
    test->failed += !agrees;
    if (!agrees)
        printf("FAILED: %s, position %d\n", what, position + 1);
}

static bool same_result(BatchResult a, BatchResult b) {
    return a.nodes == b.nodes && a.score == b.score && a.move == b.move;
}

static Batch batch_of(const Selftest *test, BatchResult *results, int depth) {
    Batch batch = {.games = test->games,
                   .results = results,
                   .count = BENCH_POSITIONS,
                   .limits = bench_limits()};
    batch.limits.depth = depth;
    return batch;
}

static bool check_cpu_codes(Selftest *test, Problem *problem) {
    const CpuCode *codes[MAX_CPU_CODES];
    BatchResult results[MAX_CPU_CODES][BENCH_POSITIONS];
    for (int count = cpu_codes(codes), code = 0; code < count; code++) {
        Batch batch = batch_of(test, results[code], min_int(test->depth, CPU_CODE_DEPTH));
        if (!batch_run_on_cpu(&batch, test->network, codes[code], (int)test->hardware.threads,
                              problem))
            return false;
        if (code > 0)
            printf("%s code searches the same tree as plain code\n", codes[code]->name);
        for (int i = 0; code > 0 && i < BENCH_POSITIONS; i++)
            judge(test, same_result(results[code][i], results[0][i]), codes[code]->name, i);
    }
    return true;
}

static bool check_perft(Selftest *test, Problem *problem) {
    printf("the GPU counts the same moves as the CPU\n");
    GpuPerft *perft = gpu_perft_open((int)test->hardware.device, problem);
    bool ran = perft != NULL;
    for (int i = 0; ran && i < BENCH_POSITIONS; i++) {
        uint64_t leaves = 0;
        ran = gpu_perft_count(perft, &test->games[i].board, PERFT_DEPTH, &leaves, problem);
        judge(test,
              ran && leaves == perft_count(&test->games[i].board, PERFT_DEPTH, 1, (Interrupt){0}),
              "perft", i);
    }
    gpu_perft_close(perft);
    return ran;
}

static bool check_search(Selftest *test, Problem *problem) {
    printf("one warp gives the same nodes, score and move as one CPU thread at depth %d\n",
           test->depth);
    BatchResult cpu[BENCH_POSITIONS], gpu[BENCH_POSITIONS];
    Batch on_cpu = batch_of(test, cpu, test->depth), on_gpu = batch_of(test, gpu, test->depth);
    BatchEffort effort;
    if (!batch_run_on_cpu(&on_cpu, test->network, fastest_cpu_code(), (int)test->hardware.threads,
                          problem) ||
        !gpu_run_batch((int)test->hardware.device, &on_gpu, test->network, &effort, problem))
        return false;
    for (int i = 0; i < BENCH_POSITIONS; i++)
        judge(test, same_result(cpu[i], gpu[i]), "search", i);
    return true;
}

static bool check_helper_warps(Selftest *test, Problem *problem) {
    printf("so does a warp with helpers, in a team of one\n");
    bool agrees[BENCH_POSITIONS];
    if (!check_team(&test->hardware, test->network, min_int(test->depth, TEAM_DEPTH), agrees,
                    problem))
        return false;
    for (int i = 0; i < BENCH_POSITIONS; i++)
        judge(test, agrees[i], "team search", i);
    return true;
}

// Games end in any order, so their records are summed up in a way that ignores it.
static bool digest_records(void *context, TrainingRecord *records, size_t count,
                           const SelfplayStats *stats) {
    (void)stats;
    for (size_t i = 0; i < count; i++) {
        uint64_t words[4];
        memcpy(words, &records[i], sizeof words);
        *(uint64_t *)context +=
            folded_product(words[0] ^ words[1] * HASH_ROOT_2, words[2] * HASH_ROOT_3 ^ words[3]);
    }
    return true;
}

static bool check_selfplay(Selftest *test, Problem *problem) {
    printf("a warp plays the same games as a CPU thread\n");
    SelfplayPlan plan = {
        .networks = {test->network}, .nodes = SELFPLAY_NODES, .games = SELFPLAY_GAMES};
    uint64_t cpu = 0, gpu = 0;
    if (!selfplay_run_on_cpu(&plan, (int)test->hardware.threads, (RecordSink){digest_records, &cpu},
                             problem) ||
        !gpu_run_selfplay((int)test->hardware.device, &plan, (RecordSink){digest_records, &gpu},
                          problem))
        return false;
    judge(test, cpu == gpu && cpu != 0, "self-play", 0);
    return true;
}

static bool check_neighbours(Selftest *test, Problem *problem) {
    printf("the GPU finds the same nearest boards as the CPU\n");
    int passed = 0;
    bool ran = check_nearest(&test->hardware, &passed, problem);
    test->passed += passed;
    test->failed += NEAREST_CHECKS - passed;
    return ran;
}

bool command_selftest(int argc, char **argv, Problem *problem) {
    Selftest test = {.hardware = default_hardware()};
    int64_t depth = bench_limits().depth;
    const Flag flags[] = {{"depth", "D", "of the searches (default: that of bench)",
                           .number = &depth, .least = 1, .most = MAX_DEPTH},
                          HARDWARE_FLAGS(test.hardware),
                          {0}};
    const Usage usage = {"selftest [FLAGS]",
                         "Checks that the GPU, and each kind of vector code, gives exactly the "
                         "results of plain CPU code.",
                         flags, 0};
    NetworkFile file = {0};
    bool use_gpu = false;
    if (!read_flags(argc, argv, &usage, NULL, problem) ||
        !choose_gpu(&test.hardware, &use_gpu, problem) || !network_load(&file, "", problem))
        return false;
    test.network = file.network;
    test.depth = (int)depth;
    for (int i = 0; i < BENCH_POSITIONS; i++)
        test.games[i] = bench_position(i);
    if (!check_cpu_codes(&test, problem) ||
        (use_gpu && !(check_perft(&test, problem) && check_search(&test, problem) &&
                      check_helper_warps(&test, problem) && check_selfplay(&test, problem) &&
                      check_neighbours(&test, problem))))
        return false;
    printf("%d passed, %d failed", test.passed, test.failed);
    if (!use_gpu)
        printf(", %d skipped", 3 * BENCH_POSITIONS + 1 + NEAREST_CHECKS);
    printf("\n");
    *problem = (Problem){""}; // the lines above have said it
    return test.failed == 0;
}

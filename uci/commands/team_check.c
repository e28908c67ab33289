#include "uci/commands/team_check.h"

#include <stdlib.h>
#include <string.h>

#include "engine/cpu/worker.h"
#include "gpu/gpu.h"

enum { TT_BYTES = 4 << 20, MAX_LAUNCHES = 1000 };

typedef struct {
    DeviceConfig config;
    void *device;
    DeviceInfo info;
    Worker *worker;
    TranspositionTable tt;
    Team team;
} TeamCheck;

static void search_on_cpu(TeamCheck *check) {
    Team *team = &check->team;
    Searcher *searcher =
        worker_init_searcher(check->worker, check->config.network, check->tt, MAX_PLY - 1);
    clear_tt_and_histories(&searcher->tt, searcher->histories);
    memset(team->refutations, 0, sizeof team->refutations);
    searcher->root = &team->root;
    searcher_join_team(searcher, 0, check->config.shape.rules, team->busy, team->refutations);
    team_start(team);
    while (fastest_cpu_code()->advance(searcher, UINT64_MAX)) {
    }
}

static bool launch_and_wait(const TeamCheck *check, Problem *problem) {
    bool works = gpu_driver()->launch(check->device, problem);
    for (bool running = true; works && running; sleep_for(MILLISECOND))
        works = gpu_driver()->poll(check->device, &running, problem);
    return works;
}

// One launch more than the depth needs brings the last count of nodes.
static bool search_on_gpu(const TeamCheck *check, Problem *problem) {
    Mailbox *mailbox = check->info.mailbox;
    const Job *job = &check->team.root.job;
    mailbox->stop = 0;
    mailbox->wanted_depth = NO_EXPORT;
    mailbox->progress.depth = 0;
    bool works = gpu_driver()->begin(check->device, job, true, problem);
    for (int i = 0; works && i < MAX_LAUNCHES && mailbox->progress.depth < job->depth_limit; i++) {
        mailbox->taken = mailbox->published;
        works = launch_and_wait(check, problem);
    }
    return works && launch_and_wait(check, problem);
}

static bool compare_searches(TeamCheck *check, int depth, bool *agrees, Problem *problem) {
    const Mailbox *mailbox = check->info.mailbox;
    const Line *on_gpu = mailbox->progress.lines, *on_cpu = &check->team.root.slots[0].line;
    for (int i = 0; i < BENCH_POSITIONS; i++) {
        Game game = bench_position(i);
        MoveBuffer buffer;
        job_init(&check->team.root.job, &game, depth, 1, buffer.moves);
        if (!search_on_gpu(check, problem))
            return false;
        search_on_cpu(check);
        agrees[i] = mailbox->nodes == check->worker->searcher.nodes &&
                    on_gpu->score == on_cpu->score && on_gpu->moves[0] == on_cpu->moves[0];
    }
    return true;
}

bool check_team(const Hardware *hardware, Network network, int depth, bool agrees[BENCH_POSITIONS],
                Problem *problem) {
    TeamCheck *check = calloc(1, sizeof *check);
    if (!check || !(check->worker = worker_create())) {
        free(check);
        return fail(problem, "there is not enough memory");
    }
    check->config = (DeviceConfig){(int)hardware->device, TT_BYTES, network,
                                   .shape = {.processors = LEAST_PROCESSORS,
                                             .warps_per_processor = 1,
                                             .warps_per_history = ALL_WARPS,
                                             .rules = LARGE_TEAM_RULES}};
    bool ran = tt_create(&check->tt, TT_BYTES, problem) &&
               (check->device = gpu_driver()->open(&check->config, &check->info, problem)) &&
               compare_searches(check, depth, agrees, problem);
    if (check->device)
        gpu_driver()->close(check->device);
    tt_destroy(&check->tt);
    worker_destroy(check->worker);
    free(check);
    return ran;
}

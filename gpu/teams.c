#include "gpu/teams.h"

enum { MAX_TEAM_SIZE = 512 };

#define MAX_TT_BYTES (4096 * MEGABYTE)

EMBED_MODULE(TEAMS_MODULE, "teams");

static int block_count(const Teams *teams, const Card *card) {
    return min_int(card->description.processors, teams->count * teams->size);
}

// Forms the teams, or leaves `count` at 0.
static bool plan_teams(TeamAnalyst *self, Card *card, HostQueue *host, const AnalysisPlan *plan,
                       Problem *problem) {
    Teams *teams = &self->teams;
    if (!card_find_kernel(card, TEAMS_MODULE, "teams_kernel", &self->kernel, problem) ||
        !card_unlock_shared_memory(card, &self->kernel, problem))
        return false;
    int processors = card->description.processors;
    SearchLimits limits = limits_for_warps(plan, processors * TEAMS_BLOCK_WARPS);
    int fitting = (int)min_size(TEAMS_BLOCK_WARPS,
                                self->kernel.most_shared_bytes / SEARCHER_BYTES(limits.ply_limit));
    teams->size = min_int(
        searchers_per_task(host, plan, processors * fitting, WARP_NODES_PER_SECOND), MAX_TEAM_SIZE);
    if (teams->size == 1)
        return true;
    host->queue.limits = limits;
    teams->count = (int)host->submitted;
    teams->block_warps = (teams->count * teams->size + processors - 1) / processors;
    teams->ply_limit = limits.ply_limit;
    teams->node_limit = limits.nodes;
    teams->network = plan->network;
    return true;
}

static bool allocate_teams(Teams *teams, Card *card, const HostQueue *host, Problem *problem) {
    size_t warps = (size_t)block_count(teams, card) * (size_t)teams->block_warps, spare = 0;
    size_t count = (size_t)teams->count;
    if (!card_allocate(card, &teams->teams, count, problem) ||
        !card_allocate(card, &teams->histories, count, problem) ||
        !card_allocate(card, &teams->searchers, warps, problem) ||
        !card_allocate(card, &teams->plies, warps * (size_t)(teams->ply_limit + 1), problem) ||
        !card_allocate(card, &teams->cached_sides, warps, problem) ||
        !card_allocate(card, &teams->working, 1, problem) ||
        !card_spare_bytes(card, &spare, problem))
        return false;
    // Teammates waste nodes on each other's work, which takes room too.
    size_t wanted = count * (size_t)teams->size * host->queue.limits.tt_buckets * BUCKET_BYTES;
    teams->tt.buckets = min_size(min_size(wanted, spare / 2), MAX_TT_BYTES) / BUCKET_BYTES;
    return (teams->tt.buckets > 0 || fail(problem, "the GPU has too little free memory")) &&
           card_allocate(card, &teams->tt.entries, teams->tt.buckets * BUCKET_ENTRIES, problem);
}

static size_t used_root_bytes(const HostQueue *host) {
    return offsetof(Root, slots) + (size_t)host->queue.limits.lines * sizeof(Slot);
}

bool teams_begin(TeamAnalyst *self, Card *card, HostQueue *host, const AnalysisPlan *plan,
                 Problem *problem) {
    Teams *teams = &self->teams;
    Microseconds started = time_now();
    if (!plan_teams(self, card, host, plan, problem))
        return false;
    if (teams->count == 0)
        return true;
    if (!allocate_teams(teams, card, host, problem))
        return false;
    Root root;
    for (int i = 0; i < teams->count; i++) {
        host_queue_start_root(host, (uint32_t)i, true, &root);
        if (!card_copy(card, &teams->teams[i].root, &root, used_root_bytes(host), problem))
            return false;
    }
    Microseconds time = host->queue.tasks[0].time; // all were submitted at once, so all have it
    self->deadline = time ? started + time : INT64_MAX;
    return true;
}

static bool complete_tasks(const Teams *teams, const Card *card, const HostQueue *host,
                           Problem *problem) {
    Root root;
    for (int i = 0; i < teams->count; i++) {
        uint64_t nodes = 0;
        if (!card_copy(card, &root, &teams->teams[i].root, used_root_bytes(host), problem) ||
            !card_copy(card, &nodes, &teams->teams[i].nodes, sizeof nodes, problem))
            return false;
        host_queue_complete(host, (uint32_t)i, &root, nodes);
    }
    return true;
}

bool teams_work(TeamAnalyst *self, const Card *card, const HostQueue *host, Problem *problem) {
    Teams *teams = &self->teams;
    if (self->completed) {
        sleep_for(MILLISECOND);
        return true;
    }
    if (time_now() >= self->deadline)
        teams->node_limit = 0; // which still lets each team finish its first iteration
    uint32_t working = 0;
    LaunchShape shape = {block_count(teams, card), teams->block_warps * WARP_THREADS,
                         (size_t)teams->block_warps * SEARCHER_BYTES(teams->ply_limit)};
    if (!card_start_clearing(card, teams->working, sizeof working, problem) ||
        !card_launch(card, self->kernel, shape, ARGUMENTS(teams), problem) ||
        !card_copy(card, &working, teams->working, sizeof working, problem))
        return false;
    self->completed = working == 0;
    return !self->completed || complete_tasks(teams, card, host, problem);
}

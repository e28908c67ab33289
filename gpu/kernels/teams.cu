// A team for each of several positions.
#define WARPS_IN_TEAM true
#include "gpu/kernels/teams.h"

#include "engine/analysis/queue.h"
#include "gpu/kernels/lockstep.cuh"

enum { ROUNDS_PER_NODE_COUNT = 32, LARGE_TEAM = 48 };

// Members of one team are dealt over the blocks, so that no processor runs dry before the others.
INLINE int member_number(void) {
    return (int)(warp_in_block() * gridDim.x + blockIdx.x);
}

INLINE void init_member(Searcher *searcher, const Teams *teams, int member) {
    const TeamRules small = SMALL_TEAM_RULES, large = LARGE_TEAM_RULES;
    Team *team = &teams->teams[member / teams->size];
    searcher_init(searcher, teams->network, teams->tt, &teams->histories[member / teams->size],
                  &team->root, teams->plies + (size_t)member * (size_t)(teams->ply_limit + 1),
                  &teams->cached_sides[member], teams->ply_limit);
    searcher_join_team(searcher, member % teams->size, teams->size >= LARGE_TEAM ? large : small,
                       team->busy, team->refutations);
}

// Adds the nodes since the last call to the team's. Returns false when the team's work is done.
INLINE bool count_nodes(const Teams *teams, const Searcher *searcher, uint64_t *counted) {
    Team *team = &teams->teams[member_number() / teams->size];
    uint64_t fresh = searcher->nodes - *counted;
    *counted = searcher->nodes;
    bool spent = is_first_lane() &&
                 shared_add64(&team->nodes, fresh) + fresh >= teams->node_limit &&
                 may_stop(searcher);
    return !lanes_or(spent) && searcher->step != STEP_FINISHED;
}

KERNEL __launch_bounds__(TEAMS_BLOCK_WARPS *LANES, 1) teams_kernel(Teams teams) {
    LOAD_LOOKUP_TABLE(SQUARE_MASKS);
    const int member = member_number();
    const bool is_member = member < teams.count * teams.size;
    Launch launch = {nanoseconds_now(), 0, is_member};
    Searcher *searcher = resume_searcher(&teams.searchers[member], teams.ply_limit);
    if (is_member && !searcher->root)
        init_member(searcher, &teams, member);
    uint64_t counted = searcher->nodes;
    do {
        if (RARELY(launch.working && launch.rounds % ROUNDS_PER_NODE_COUNT == 0))
            launch.working = count_nodes(&teams, searcher, &counted);
        // On the same round for the whole block, which then waits for memory only once.
        if (launch.working && launch.rounds % TEAM_POLL_INTERVAL == 0 &&
            searcher->step == STEP_ENTER)
            searcher->step = poll_team(searcher);
    } while (search_one_round(&launch, searcher));
    if (launch.working && count_nodes(&teams, searcher, &counted) && is_first_lane())
        shared_add32(teams.working, 1);
    copy_searcher(&teams.searchers[member], searcher);
}

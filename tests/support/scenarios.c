#define CHECK_INVARIANTS
#define PLAIN_VECTORS
#include "tests/support/scenarios.h"

#include "engine/search/search.h"

enum { NODES_PER_TURN = 8, NODES_AFTER_ALL_SEEN = 500, SHARE_DEPTH = 2 };

static Uniform *my_state(Fixture *fixture) {
    return &fixture->uniform[lane_id()];
}

static void digest(Fixture *fixture, uint64_t value) {
    Uniform *mine = my_state(fixture);
    mine->digest = folded_product(mine->digest ^ value ^ HASH_ROOT_2, HASH_ROOT_3);
}

static void digest_moves(Fixture *fixture, const Board *board, bool noisy_only) {
    ListedMove *list = fixture->shared.plies[0][0].moves;
    int count = generate_moves(board, find_checks(board), find_threats(board), noisy_only, list);
    uint64_t in_any_order = 0;
    for (int i = 0; i < count; i++)
        in_any_order += folded_product(list[i], HASH_ROOT_2);
    digest(fixture, in_any_order);
}

static void apply_rules(void *context) {
    Fixture *fixture = context;
    for (int i = 0; i < fixture->input.game_count; i++) {
        const Game *game = &fixture->input.games[i];
        digest_moves(fixture, &game->board, false);
        digest_moves(fixture, &game->board, true);
        digest(fixture, find_threats(&game->board));
        digest(fixture, (uint64_t)count_moves(&game->board));
        digest(fixture, (uint64_t)game_repetitions(game));
    }
}

// Each game's accumulator is updated from that of the one before.
static void evaluate_games(void *context) {
    Fixture *fixture = context;
    PlyData *plies = fixture->shared.plies[0];
    AccumulatorCache cache = {fixture->shared.cached_sides};
    for (int i = 0; i < fixture->input.game_count; i++) {
        const Board *board = &fixture->input.games[i].board;
        Accumulator *child = &plies[i % 2].accumulator;
        update_accumulator(fixture->input.network, &cache,
                           i > 0 ? &plies[(i - 1) % 2].accumulator : NULL,
                           &fixture->input.games[max_int(i - 1, 0)].board, child, board);
        digest(fixture, (uint64_t)network_score(fixture->input.network, child, board));
    }
}

static TranspositionTable fixture_tt(Fixture *fixture, int competitor) {
    return (TranspositionTable){.entries = fixture->shared.tts[competitor],
                                .buckets = FIXTURE_BUCKETS};
}

static Searcher *init_searcher(Fixture *fixture, int id) {
    Searcher *searcher = &my_state(fixture)->searchers[id];
    Shared *shared = &fixture->shared;
    searcher_init(searcher, fixture->input.network, fixture_tt(fixture, 0), shared->histories,
                  &shared->team.root, shared->plies[id], &shared->cached_sides[id], MAX_PLY - 1);
    return searcher;
}

static __attribute__((noinline)) bool take_turn(Fixture *fixture, Searcher *searcher,
                                                uint64_t limit) {
    uint64_t pause = searcher->nodes + NODES_PER_TURN;
    bool unfinished = search_advance(searcher, pause < limit ? pause : limit);
    for (const Frame *frame = searcher->frames; frame < searcher->frames + searcher->ply; frame++)
        my_state(fixture)->seen |= 1U << frame->phase | (frame->spread ? SEEN_SPREAD : 0) |
                                   (frame->attacking ? SEEN_ATTACK : 0) |
                                   (frame->awaiting == AWAIT_NULL_MOVE ? SEEN_NULL_MOVE : 0);
    return unfinished;
}

static void search_alone(void *context) {
    Fixture *fixture = context;
    const ScenarioInput *input = &fixture->input;
    Searcher *searcher = init_searcher(fixture, 0);
    solo_start(searcher, input->games, input->depth, 1);
    for (uint64_t limit = input->nodes;
         searcher->nodes < limit && take_turn(fixture, searcher, limit);) {
        bool all_seen = input->until_seen && !(input->until_seen & ~my_state(fixture)->seen);
        if (all_seen && limit == input->nodes)
            limit = searcher->nodes + NODES_AFTER_ALL_SEEN;
    }
}

static void search_batch(void *context) {
    Fixture *fixture = context;
    const ScenarioInput *input = &fixture->input;
    Searcher *searcher = init_searcher(fixture, 0);
    Shared *shared = &fixture->shared;
    Queue queue = {.tasks = shared->tasks,
                   .results = (uint8_t *)shared->results,
                   .completed = shared->completed,
                   .taken = &shared->taken,
                   .capacity = FIXTURE_BATCH_SIZE,
                   .result_bytes = FIXTURE_RESULT_BYTES,
                   .limits = {.lines = input->lines, .depth = input->depth, .nodes = input->nodes}};
    FOR_LANES (i, input->game_count)
        shared->tasks[i].game = input->games[i];
    lanes_sync();
    while (
        queue_continue(&queue, (uint32_t)input->game_count, &my_state(fixture)->claim, searcher, 0))
        take_turn(fixture, searcher, may_stop(searcher) ? input->nodes : UINT64_MAX);
}

static void play_game(void *context) {
    Fixture *fixture = context;
    const ScenarioInput *input = &fixture->input;
    Shared *shared = &fixture->shared;
    Searcher *searcher = init_searcher(fixture, 0);
    Player *player = &my_state(fixture)->player;
    SelfplayPlan plan = {.networks = {input->network, input->network},
                         .match = input->match,
                         .nodes = (uint32_t)input->nodes,
                         .games = UINT32_MAX};
    for (int competitor = 0; competitor < 2; competitor++) {
        player->tts[competitor] = fixture_tt(fixture, competitor);
        player->histories[competitor] = &shared->histories[competitor];
    }
    if (is_first_lane())
        shared->buffer = (RecordBuffer){.records = shared->records, .enough = 1};
    lanes_sync();
    while (selfplay_continue(player, &plan, searcher, &shared->stats, &shared->buffer) &&
           shared->stats.moves == 0)
        take_turn(fixture, searcher, selfplay_node_limit(&plan));
}

// Lanes that import into the same bucket race, harmlessly, so each of these has its own.
static void send_entries_to_team(Mailbox *mailbox) {
    uint32_t written = RING_START;
    for (uint64_t i = 1; i <= FIXTURE_IMPORTS; i++)
        ring_write((RingWriter){mailbox->to_device, &written}, i * (UINT64_MAX / FIXTURE_IMPORTS),
                   (TtEntry){.depth = SHARE_DEPTH, .bound = BOUND_EXACT});
}

static void start_team(Fixture *fixture) {
    Team *team = &fixture->shared.team;
    solo_start(init_searcher(fixture, 0), fixture->input.games, fixture->input.depth, 1);
    if (is_first_lane()) {
        team->root.job.line_count = fixture->input.lines;
        team->entries_in = team->entries_out = RING_START;
        team_start(team);
        send_entries_to_team(&fixture->shared.mailbox);
    }
    lanes_sync();
    for (int id = 0; id < FIXTURE_SEARCHERS; id++) {
        Searcher *searcher = init_searcher(fixture, id);
        searcher_join_team(searcher, id, (TeamRules)LARGE_TEAM_RULES, team->busy,
                           team->refutations);
        searcher_export_to(searcher, fixture->shared.mailbox.to_host, &team->entries_out,
                           SHARE_DEPTH);
    }
}

static void run_io_round(Fixture *fixture) {
    Mailbox *mailbox = &fixture->shared.mailbox;
    TranspositionTable tt = fixture_tt(fixture, 0);
    lanes_sync();
    if (is_first_lane()) {
        mailbox->taken = mailbox->published;
        mailbox->latest_iteration = fixture->input.latest_iteration.word;
    }
    io_warp_round(&fixture->shared.team, mailbox, &tt);
}

static void search_as_team(void *context) {
    const int rounds_per_io = 20;
    Fixture *fixture = context;
    start_team(fixture);
    for (int round = 1, working = 1; working; round++) {
        working = 0;
        for (int id = 0; id < FIXTURE_SEARCHERS; id++) {
            Searcher *searcher = &my_state(fixture)->searchers[id];
            uint64_t nodes = searcher->nodes;
            working += take_turn(fixture, searcher, UINT64_MAX);
            team_count_nodes(&fixture->shared.team, searcher, searcher->nodes - nodes);
        }
        if (round % rounds_per_io == 0 || !working)
            run_io_round(fixture);
    }
}

#ifdef SIMULATED_LANES
#define SCENARIO_TABLE SCENARIOS_ON_A_WARP
#else
#define SCENARIO_TABLE SCENARIOS_ON_ONE_LANE
#endif

const Scenario SCENARIO_TABLE[SCENARIOS] = {
    [SCENARIO_RULES] = apply_rules,   [SCENARIO_EVALUATION] = evaluate_games,
    [SCENARIO_SEARCH] = search_alone, [SCENARIO_BATCH] = search_batch,
    [SCENARIO_GAME] = play_game,      [SCENARIO_TEAM] = search_as_team,
};

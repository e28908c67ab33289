// The 32-lane form of the code, on a simulated warp, against the one-lane form.
#define SIMULATED_LANES
#include "tests/support/check.h"
#include "tests/support/games.h"
#include "tests/support/networks.h"
#include "tests/support/scenarios.h"

enum { WALK_LENGTH = 1500, EVALUATED_GAMES = 300 };

static const char *const ORDER_NAMES[] = {"ascending", "descending", "shuffled"};

// Every run uses the same fixture, so that even its pointers can be compared.
static Fixture fixture, expected;

static void assert_same(const void *got, const void *wanted, size_t bytes, const char *what,
                        LaneOrder order) {
    if (memcmp(got, wanted, bytes) == 0)
        return;
    size_t at = 0;
    while (((const char *)got)[at] == ((const char *)wanted)[at])
        at++;
    assert_that(at == bytes, "with %s lanes, %s differs from one lane's at byte %zu",
                ORDER_NAMES[order], what, at);
}

#define ASSERT_SAME(field)                                                                         \
    assert_same(&fixture.field, &expected.field, sizeof fixture.field, #field, order)

static void compare_fixtures(LaneOrder order) {
    for (int lane = 0; lane < WARP_LANES; lane++)
        assert_same(&fixture.uniform[lane], expected.uniform, sizeof(Uniform), "uniform state",
                    order);
    ASSERT_SAME(shared.team);
    ASSERT_SAME(shared.tts);
    ASSERT_SAME(shared.histories);
    ASSERT_SAME(shared.plies);
    ASSERT_SAME(shared);
}

static void set_fixture(const ScenarioInput *input) {
    memset(&fixture, 0, sizeof fixture);
    fixture.input = *input;
    if (!input->network.weights)
        fixture.input.network = built_in_network_weights();
}

static void erase_spare_neurons(int16_t *neurons) {
    int width = fixture.input.network.width;
    memset(neurons + width, 0, (size_t)(NETWORK_MAX_WIDTH - width) * sizeof *neurons);
}

// One lane and many list the moves in different orders, and a warp writes past a narrow network's
// neurons. Nothing may depend on either.
static void erase_differences(void) {
    for (int id = 0; id < FIXTURE_SEARCHERS; id++) {
        for (int ply = 0; ply < MAX_PLY; ply++) {
            PlyData *data = &fixture.shared.plies[id][ply];
            memset(data->moves, 0, sizeof data->moves);
            erase_spare_neurons(data->accumulator.neurons[WHITE]);
            erase_spare_neurons(data->accumulator.neurons[BLACK]);
        }
        for (int view = 0; view < VIEWS; view++)
            erase_spare_neurons(fixture.shared.cached_sides[id].views[view].neurons);
    }
}

static void assert_warp_equals_one_lane(int scenario, const ScenarioInput *input) {
    set_fixture(input);
    SCENARIOS_ON_ONE_LANE[scenario](&fixture);
    erase_differences();
    memcpy(&expected, &fixture, sizeof fixture);
    for (LaneOrder order = 0; order < LANE_ORDERS; order++) {
        set_fixture(input);
        assert_that(warp_run(order, SCENARIOS_ON_A_WARP[scenario], &fixture),
                    "%s lanes took different paths", ORDER_NAMES[order]);
        erase_differences();
        compare_fixtures(order);
    }
}

static ScenarioInput random_games(uint64_t seed) {
    static Game games[WALK_LENGTH];
    RandomWalk walk = {.random = seed};
    for (int i = 0; i < WALK_LENGTH; i++) {
        walk_on(&walk);
        games[i] = walk.game;
    }
    games[0] = game_from(MOST_MOVES_FEN);
    return (ScenarioInput){.games = games, .game_count = WALK_LENGTH};
}

static void read_without_waiting(void *context) {
    int *cells = context;
    cells[lane_id()] = 1;
    cells[WARP_LANES] += cells[0];
}

static void wait_on_one_lane_only(void *context) {
    (void)context;
    if (is_first_lane())
        lanes_sync();
}

TEST(the_simulation_shows_a_missing_sync_and_a_divergent_one) {
    int ascending[WARP_LANES + 1] = {0}, descending[WARP_LANES + 1] = {0};
    assert_true(warp_run(LANES_ASCENDING, read_without_waiting, ascending));
    assert_true(warp_run(LANES_DESCENDING, read_without_waiting, descending));
    assert_int_not_equal(ascending[WARP_LANES], descending[WARP_LANES]);
    assert_false(warp_run(LANES_ASCENDING, wait_on_one_lane_only, NULL));
}

TEST(move_lists_agree) {
    ScenarioInput input = random_games(1);
    assert_warp_equals_one_lane(SCENARIO_RULES, &input);
}

TEST(evaluations_agree_at_every_width) {
    ScenarioInput input = random_games(2);
    input.game_count = EVALUATED_GAMES;
    for (int width = NETWORK_WIDTH_STEP; width <= NETWORK_MAX_WIDTH; width += NETWORK_WIDTH_STEP) {
        for (int buckets = 1; buckets <= KING_BUCKETS; buckets *= KING_BUCKETS) {
            NetworkFile file = random_network(buckets, width, 3);
            input.network = file.network;
            assert_warp_equals_one_lane(SCENARIO_EVALUATION, &input);
            network_release(&file);
        }
    }
}

TEST(a_search_through_every_phase_agrees) {
    const unsigned phases = SEEN_NULL_MOVE | 1 << PHASE_QUIESCENCE | 1 << PHASE_SINGULAR;
    Game game = game_from(ROOK_ENDING_FEN);
    assert_warp_equals_one_lane(SCENARIO_SEARCH, &(ScenarioInput){.games = &game,
                                                                  .depth = MAX_DEPTH,
                                                                  .nodes = 200000,
                                                                  .until_seen = phases});
    assert_int_equal(expected.uniform->seen & phases, phases);
}

TEST(a_search_for_mate_agrees) {
    Game game = game_from("r4r1k/pp4pp/8/3Q2N1/8/3B4/PPP2qPP/2KR3R b - - 0 1");
    play_moves(&game, "f2f6");
    assert_warp_equals_one_lane(SCENARIO_SEARCH, &(ScenarioInput){.games = &game,
                                                                  .depth = MAX_DEPTH,
                                                                  .nodes = 20000,
                                                                  .until_seen = SEEN_ATTACK});
    assert_true(expected.uniform->seen & SEEN_ATTACK);
}

TEST(a_search_with_a_long_reversible_past_agrees) {
    Game game = game_from("8/5k2/3n4/8/8/3R4/5K2/8 w - - 20 60");
    for (int i = 0; i < 18; i++)
        play_moves(&game, "d3d2 d6b5 d2d3 b5d6");
    assert_warp_equals_one_lane(
        SCENARIO_SEARCH, &(ScenarioInput){.games = &game, .depth = MAX_DEPTH, .nodes = 1500});
}

TEST(a_batch_agrees) {
    const Game games[] = {game_from(KIWIPETE_FEN),   game_from(STALEMATE_FEN),
                          game_from(MOST_MOVES_FEN), game_from(PROMOTIONS_FEN),
                          game_from(CHESS960_FEN),   game_from(MATE_IN_TWO_FEN)};
    assert_warp_equals_one_lane(
        SCENARIO_BATCH,
        &(ScenarioInput){
            .games = games, .game_count = COUNT_OF(games), .depth = 5, .lines = 2, .nodes = 600});
    for (int i = 0; i < COUNT_OF(games); i++)
        assert_int_equal(expected.shared.completed[i], i + 1);
}

TEST(a_selfplay_game_agrees) {
    assert_warp_equals_one_lane(SCENARIO_GAME, &(ScenarioInput){.nodes = 16});
    assert_true(expected.shared.buffer.count > 0);
}

TEST(a_match_game_agrees) {
    assert_warp_equals_one_lane(SCENARIO_GAME, &(ScenarioInput){.nodes = 8, .match = true});
    assert_true(expected.shared.stats.moves > 0);
}

static void assert_team_agrees(const char *fen, int depth, int lines) {
    Game game = game_from(fen);
    assert_warp_equals_one_lane(SCENARIO_TEAM,
                                &(ScenarioInput){.games = &game, .depth = depth, .lines = lines});
    assert_true(expected.uniform->seen & SEEN_SPREAD);
    assert_int_equal(expected.shared.mailbox.progress.depth, depth);
    assert_int_equal(expected.shared.mailbox.progress.line_count, lines);
}

TEST(a_team_and_its_io_warp_agree) {
    assert_team_agrees(ROOK_ENDING_FEN, 8, 1);
    assert_int_equal(expected.shared.team.entries_in, RING_START + FIXTURE_IMPORTS);
    assert_true(expected.shared.team.entries_out > RING_START);
}

TEST(a_team_that_catches_up_agrees) {
    Game game = game_from(KIWIPETE_FEN);
    IterationResult latest_iteration = {{move_named(&game.board, "a2a3"), 77, MAX_DEPTH}};
    assert_warp_equals_one_lane(
        SCENARIO_TEAM,
        &(ScenarioInput){
            .games = &game, .depth = MAX_DEPTH, .lines = 1, .latest_iteration = latest_iteration});
    assert_int_equal(expected.shared.team.root.slots[0].line.score, latest_iteration.score);
}

TEST(a_team_agrees_on_more_lines_than_lanes) {
    assert_team_agrees("4k3/8/8/8/3Q4/8/PP6/R3K3 w Q - 0 1", 3, WARP_LANES + 2);
}

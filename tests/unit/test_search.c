// The search, alone and through the engine. Nothing here depends on the network's opinion.
#define CHECK_INVARIANTS
#include "engine/analysis/batch.h"
#include "engine/cpu/worker.h"
#include "engine/search/search.h"
#include "tests/support/check.h"
#include "tests/support/client.h"
#include "tests/support/games.h"
#include "tests/support/networks.h"

enum { DEPTH = 8, DEPTH_FOR_MATES = 14, TT_BYTES = 1 << 18 };

static void assert_mate_in(Client *client, const char *fen, int moves) {
    client_search(client, fen, to_depth(DEPTH_FOR_MATES));
    const HeardLine *line = client->lines;
    assert_that(line->report.is_mate && line->report.score == moves, "%s scores %d", fen,
                line->report.score);
    assert_int_equal(line->report.length, moves > 0 ? 2 * moves - 1 : -2 * moves);
    Board end = follow_line(&client->game.board, line->moves, line->report.length);
    assert_true(is_checkmate(&end));
}

CLIENT_TEST(mates_come_with_their_lines) {
    assert_mate_in(*state, "6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1", 1);
    assert_mate_in(*state, "6nb/5Ppk/6pp/8/8/8/8/K7 w - - 0 1", 1); // by a new knight
    assert_mate_in(*state, MATE_IN_TWO_FEN, 2);
    assert_mate_in(*state, "5r1k/6pp/7N/3Q4/8/8/6PP/6K1 w - - 0 1", 2); // smothered
    assert_mate_in(*state, "7k/R7/8/8/8/8/8/1R4K1 b - - 0 1", -1);
    assert_mate_in(*state, "R5k1/5ppp/8/8/8/8/8/4K3 b - - 0 1", 0);
}

// By trying every move.
static bool mates_within(const Board *board, int moves) {
    ListedMove ours[MAX_MOVES], replies[MAX_MOVES];
    for (int count = moves > 0 ? generate_all_moves(board, ours) : 0, i = 0; i < count; i++) {
        Board next = board_after(board, (int)ours[i]);
        int left = generate_all_moves(&next, replies);
        bool mates = left > 0 || find_checks(&next).checkers;
        while (mates && left > 0) {
            Board after = board_after(&next, (int)replies[--left]);
            mates = mates_within(&after, moves - 1);
        }
        if (mates)
            return true;
    }
    return false;
}

CLIENT_TEST(the_mates_in_two_of_random_games_are_found) {
    RandomWalk walk = {.random = 9};
    for (int wanted = 60; wanted > 0;) {
        const Board *board = walk_on(&walk);
        if (board->halfmoves < FIFTY_MOVE_PLIES / 2 && !mates_within(board, 1) &&
            mates_within(board, 2)) {
            assert_mate_in(*state, fen_of(board).text, 2);
            wanted--;
        }
    }
}

CLIENT_TEST(mate_goes_before_the_fifty_move_rule) {
    assert_mate_in(*state, "6k1/5ppp/8/8/8/8/8/R3K3 w - - 99 90", 1);
}

static void assert_drawn(const Client *client) {
    assert_false(client->lines[0].report.is_mate);
    assert_int_equal(client->lines[0].report.score, 0);
}

CLIENT_TEST(draws_by_rule_score_zero) {
    const char *const fens[] = {STALEMATE_FEN, "7k/8/8/8/8/8/R7/1R4K1 w - - 99 90",
                                "7k/8/8/8/8/8/8/1B4K1 w - - 0 1"};
    for (int i = 0; i < COUNT_OF(fens); i++) {
        client_search(*state, fens[i], to_depth(DEPTH));
        assert_drawn(*state);
    }
}

CLIENT_TEST(a_third_occurrence_saves_a_lost_game) {
    Client *client = *state;
    Game game = game_from("6k1/R7/8/8/8/8/8/1R4K1 w - - 0 1");
    play_moves(&game, "g1g2 g8h8 g2g1 h8g8 g1g2 g8h8 g2g1");
    Limits limits = to_depth(DEPTH);
    client_start(client, &game, &limits);
    client_finish(client);
    assert_drawn(client);
}

CLIENT_TEST(lines_are_distinct_on_one_thread_and_on_several) {
    Client *client = *state;
    client->settings.lines = 5;
    for (int threads = 1; threads <= 3; threads += 2) {
        client->settings.threads = threads;
        client_configure(client, BACKEND_CPU);
        client_search(client, KIWIPETE_FEN, to_depth(DEPTH - 2));
        assert_distinct_lines(client, 5);
        client_search(client, "7k/8/8/8/8/8/8/K6R b - - 0 1", to_depth(DEPTH - 2));
        assert_distinct_lines(client, 2);
    }
}

CLIENT_TEST(one_thread_repeats_itself_after_forgetting) {
    Client *client = *state;
    client_search(client, KIWIPETE_FEN, to_depth(DEPTH));
    HeardLine first = client->lines[0];
    client_search(client, PROMOTIONS_FEN, to_depth(DEPTH));
    engine_forget(client->engine);
    client_search(client, KIWIPETE_FEN, to_depth(DEPTH));
    assert_int_equal(client->lines[0].report.nodes, first.report.nodes);
    assert_int_equal(client->lines[0].report.score, first.report.score);
    assert_memory_equal(client->lines[0].moves, first.moves,
                        (size_t)first.report.length * sizeof(Move));
}

CLIENT_TEST(a_node_limit_is_met_exactly) {
    Client *client = *state;
    Limits limits = limits_none();
    limits.nodes = 12345;
    client_search(client, START_FEN, limits);
    assert_int_equal(client->lines[0].report.nodes, limits.nodes);
}

CLIENT_TEST(a_pondering_search_holds_its_answer) {
    Client *client = *state;
    Game game = game_from(MATE_IN_TWO_FEN);
    Limits limits = to_depth(1);
    limits.ponder = true;
    client_start(client, &game, &limits);
    assert_false(engine_wait_until(client->engine, time_now() + 30 * MILLISECOND));
    engine_ponder_hit(client->engine);
    client_finish(client);
}

static Worker *started_worker(const char *fen) {
    Worker *worker = worker_create();
    Problem problem;
    TranspositionTable tt = {0};
    assert_that(worker && tt_create(&tt, TT_BYTES, &problem), "no memory");
    Game game = game_from(fen);
    solo_start(worker_init_searcher(worker, built_in_network_weights(), tt, MAX_PLY - 1), &game,
               DEPTH, 1);
    return worker;
}

static void free_worker(Worker *worker) {
    tt_destroy(&worker->searcher.tt);
    worker_destroy(worker);
}

static void assert_same_search(const Worker *a, const Worker *b) {
    assert_int_equal(a->searcher.nodes, b->searcher.nodes);
    assert_memory_equal(solo_line(&a->searcher), solo_line(&b->searcher), sizeof(Line));
    assert_memory_equal(a->searcher.tt.entries, b->searcher.tt.entries, TT_BYTES);
}

static Worker *searched_without_pause(const char *fen, const CpuCode *code) {
    Worker *worker = started_worker(fen);
    while (code->advance(&worker->searcher, UINT64_MAX)) {
    }
    return worker;
}

// Between launches a warp keeps only part of its searcher.
static void lose_deeper_frames(Searcher *searcher) {
    const int frames = 2, noise = 0x55;
    size_t kept = searcher_live_bytes(searcher), lost = frames * sizeof(Frame);
    if (kept + lost <= sizeof *searcher)
        memset((char *)searcher + kept, noise, lost);
}

// As the kernels for independent positions do, which may end in the middle of a node.
static void check_search_by_rounds(const char *fen) {
    Worker *whole = searched_without_pause(fen, fastest_cpu_code()), *paused = started_worker(fen);
    Searcher *searcher = &paused->searcher;
    for (int step = searcher->step; step != STEP_FINISHED; lose_deeper_frames(searcher)) {
        step = open_node(searcher, begin_if_due(searcher, step));
        step = submit_if_due(searcher, go_down(searcher, choose_move(searcher, step)));
    }
    assert_same_search(whole, paused);
    free_worker(whole);
    free_worker(paused);
}

// This copy of the search also checks its invariants.
CLIENT_TEST(pausing_after_every_round_changes_nothing) {
    const int positions = 12, plies_between = 37;
    RandomWalk walk = {.random = 5};
    check_search_by_rounds(KIWIPETE_FEN);
    check_search_by_rounds(MANY_QUEENS_FEN);
    for (int i = 1; i <= positions * plies_between; i++)
        if (count_moves(walk_on(&walk)) > 0 && i % plies_between == 0)
            check_search_by_rounds(fen_of(&walk.game.board).text);
}

CLIENT_TEST(pausing_at_every_node_changes_nothing) {
    const char *const fens[] = {KIWIPETE_FEN, ROOK_ENDING_FEN, CHESS960_FEN};
    const CpuCode *code = fastest_cpu_code();
    for (int i = 0; i < COUNT_OF(fens); i++) {
        Worker *whole = searched_without_pause(fens[i], code), *paused = started_worker(fens[i]);
        while (code->advance(&paused->searcher, paused->searcher.nodes + 1))
            lose_deeper_frames(&paused->searcher);
        assert_same_search(whole, paused);
        free_worker(whole);
        free_worker(paused);
    }
}

CLIENT_TEST(every_kind_of_vector_code_searches_the_same_tree) {
    const CpuCode *codes[MAX_CPU_CODES];
    int count = cpu_codes(codes);
    if (count == 1)
        skip();
    Worker *plain = searched_without_pause(PROMOTIONS_FEN, codes[0]);
    for (int i = 1; i < count; i++) {
        Worker *other = searched_without_pause(PROMOTIONS_FEN, codes[i]);
        assert_same_search(plain, other);
        free_worker(other);
    }
    free_worker(plain);
}

CLIENT_TEST(a_batch_result_does_not_depend_on_who_searched_what_before) {
    enum { POSITIONS = 24 };
    Game games[POSITIONS];
    BatchResult results[2][POSITIONS];
    RandomWalk walk = {.random = 1};
    for (int i = 0; i < POSITIONS; i++) {
        walk_on(&walk);
        games[i] = walk.game;
    }
    for (int run = 0; run < 2; run++) {
        Batch batch = {
            .games = games,
            .results = results[run],
            .count = POSITIONS,
            .limits = {
                .lines = 1, .depth = DEPTH, .ply_limit = 12, .nodes = 2000, .tt_buckets = 1024}};
        Problem problem;
        assert_true(batch_run_on_cpu(&batch, built_in_network_weights(), fastest_cpu_code(),
                                     1 + 2 * run, &problem));
    }
    for (int i = 0; i < POSITIONS; i++) {
        assert_true(move_is_legal(&games[i].board, results[0][i].move));
        assert_int_equal(results[0][i].move, results[1][i].move);
        assert_int_equal(results[0][i].score, results[1][i].score);
        assert_int_equal(results[0][i].nodes, results[1][i].nodes);
    }
}

static void check_parameter(const char *name, int value, int least, int most, int step) {
    assert_that(least <= value && value <= most && 0 < step && step <= most - least, "%s", name);
}

TEST(every_parameter_lies_within_its_range) {
#define CHECK_PARAMETER(name, value, least, most, step)                                            \
    check_parameter(#name, value, least, most, step);
    SEARCH_PARAMETERS(CHECK_PARAMETER)
}

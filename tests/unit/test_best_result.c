// Choosing among the results of several searchers.
#include "engine/base/array.h"
#include "engine/control/best_result.h"
#include "tests/support/check.h"

enum { FIRST = 101, SECOND = 102, THIRD = 103 }; // moves
enum { HOST, DEVICE };

static BestResult board;

static void start(int lines) {
    best_result_start(
        &board, &(Job){.moves = {FIRST, SECOND, THIRD}, .move_count = 3, .line_count = lines});
}

static Line line_of(Move move, int depth, int score, int bound) {
    return (Line){.moves = {move},
                  .length = 1,
                  .score = (int16_t)score,
                  .depth = (uint8_t)depth,
                  .bound = (uint8_t)bound};
}

// Returns the move that leads afterwards.
static Move offer(int source, Move move, int depth, int score) {
    best_result_offer(&board, &(Progress){depth, 1, {line_of(move, depth, score, BOUND_EXACT)}},
                      source);
    return board.best.lines[0].moves[0];
}

TEST(there_is_a_move_before_any_result) {
    start(2);
    assert_int_equal(board.best.line_count, 2);
    assert_int_equal(board.best.lines[0].moves[0], FIRST);
    assert_int_equal(board.best.lines[1].moves[0], SECOND);
}

TEST(depth_decides_and_then_the_score) {
    start(1);
    assert_int_equal(offer(HOST, FIRST, 5, 10), FIRST);
    assert_int_equal(offer(DEVICE, SECOND, 4, 500), FIRST);
    assert_int_equal(offer(DEVICE, SECOND, 5, 0), FIRST);
    assert_int_equal(board.changes, 1);
    assert_int_equal(offer(DEVICE, SECOND, 5, 20), SECOND);
    assert_int_equal(offer(HOST, THIRD, 6, -500), THIRD);
}

TEST(a_searcher_may_correct_itself) {
    start(1);
    offer(HOST, FIRST, 5, 10);
    assert_int_equal(offer(HOST, SECOND, 5, -10), SECOND);
}

TEST(a_proof_outweighs_depth_and_a_shorter_mate_a_longer) {
    start(1);
    offer(HOST, FIRST, 5, SCORE_TABLEBASE_WIN);
    assert_int_equal(offer(DEVICE, SECOND, 20, 900), FIRST);
    assert_int_equal(board.deepest, 20);
    assert_int_equal(offer(DEVICE, SECOND, 21, SCORE_MATE - 9), SECOND);
    assert_int_equal(offer(HOST, THIRD, 6, SCORE_MATE - 5), THIRD);
    assert_int_equal(offer(DEVICE, SECOND, 22, SCORE_MATE - 9), THIRD);
}

TEST(lines_come_out_best_first) {
    start(3);
    Progress progress = {4,
                         3,
                         {line_of(FIRST, 4, -5, BOUND_EXACT), line_of(SECOND, 4, 30, BOUND_EXACT),
                          line_of(THIRD, 4, 10, BOUND_EXACT)}};
    best_result_offer(&board, &progress, HOST);
    assert_int_equal(board.best.lines[0].moves[0], SECOND);
    assert_int_equal(board.best.lines[1].moves[0], THIRD);
    assert_int_equal(board.best.lines[2].moves[0], FIRST);
}

static IterationResult latest_iteration(void) {
    return (IterationResult){.word = board.latest_iteration};
}

TEST(the_published_iteration_is_the_best_whole_iteration_of_one_open_line) {
    start(1);
    offer(HOST, SECOND, 5, -10);
    offer(DEVICE, FIRST, 4, 20);
    best_result_offer(&board, &(Progress){5, 1, {line_of(THIRD, 6, 90, BOUND_LOWER)}}, HOST);
    best_result_offer(&board, &(Progress){5, 1, {line_of(THIRD, 6, 95, BOUND_EXACT)}}, HOST);
    offer(HOST, THIRD, 6, SCORE_MATE - 9);
    assert_int_equal(latest_iteration().move, SECOND);
    assert_int_equal(latest_iteration().score, -10);
    assert_int_equal(latest_iteration().depth, 5);

    start(2);
    Progress two = {4, 2, {line_of(FIRST, 4, 5, BOUND_EXACT), line_of(THIRD, 4, 0, BOUND_EXACT)}};
    best_result_offer(&board, &two, HOST);
    assert_int_equal(latest_iteration().depth, 0);
}

static Move vote(int source, int score) {
    const Line lines[] = {
        line_of(FIRST, 11, score, BOUND_EXACT), line_of(SECOND, 10, 15, BOUND_EXACT),
        line_of(SECOND, 10, 12, BOUND_EXACT), line_of(THIRD, 90, 900, BOUND_NONE)};
    start(1);
    offer(source, FIRST, 11, score);
    best_result_vote(&board, lines, COUNT_OF(lines));
    return board.best.lines[0].moves[0];
}

TEST(threads_outvote_a_deeper_thread_but_no_clear_lead_no_mate_and_no_card) {
    const int a_card = 1000;
    assert_int_equal(vote(HOST, 20), SECOND);
    assert_int_equal(board.best.depth, 10);
    assert_int_equal(vote(HOST, 120), FIRST);
    assert_int_equal(vote(HOST, -SCORE_MATE + 8), FIRST);
    assert_int_equal(vote(a_card, 20), FIRST);
}

TEST(the_elected_move_comes_with_its_deepest_line_that_has_not_failed_low) {
    const Line lines[] = {line_of(FIRST, 11, 20, BOUND_EXACT), line_of(SECOND, 3, 18, BOUND_EXACT),
                          line_of(SECOND, 10, 15, BOUND_EXACT),
                          line_of(SECOND, 11, 12, BOUND_UPPER)};
    start(1);
    offer(HOST, FIRST, 11, 20);
    best_result_vote(&board, lines, COUNT_OF(lines));
    assert_int_equal(board.best.lines[0].moves[0], SECOND);
    assert_int_equal(board.best.lines[0].score, 15);
    assert_int_equal(board.best.depth, 10);
}

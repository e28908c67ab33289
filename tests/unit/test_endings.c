// The rules for endings that the network does not judge.
#include "engine/base/array.h"
#include "engine/eval/endings.h"
#include "tests/support/check.h"
#include "tests/support/games.h"

static int score_of(const char *fen) {
    Board board = game_from(fen).board;
    return known_ending_score(&board);
}

TEST(only_forced_wins_have_a_rule) {
    const char *const won[] = {"8/8/8/4k3/8/8/8/KR6 w", "8/8/8/4k3/8/8/8/KBN5 w",
                               "8/8/8/4k3/8/8/8/KBB5 w", "8/8/3r4/4k3/8/8/8/KQ6 w",
                               "kq6/8/8/8/4K3/3N4/8/8 b"};
    const char *const open[] = {"8/8/3p4/4k3/8/8/8/KNN5 w", "8/8/8/4k3/8/8/8/KB1B4 w",
                                "8/8/8/4k3/8/8/P7/KB6 w",   "8/8/3q4/4k3/8/8/8/KQ6 w",
                                "8/8/8/4k3/8/8/5p2/KQ6 w",  "8/8/3n4/4k3/8/8/8/KR6 w",
                                "8/8/3r4/4k3/8/8/P7/KQ6 w"};
    for (size_t i = 0; i < COUNT_OF(won); i++)
        assert_true(score_of(won[i]) > HARD_WIN / 2);
    for (size_t i = 0; i < COUNT_OF(open); i++)
        assert_int_equal(score_of(open[i]), 0);
}

TEST(a_king_in_the_corner_draws_against_the_wrong_bishop) {
    const char *const drawn[] = {"4k3/8/p3b3/8/8/8/8/K7 w", "8/6k1/8/7P/7P/8/4B3/4K3 b",
                                 "1k6/8/8/P7/K7/8/8/8 w"};
    const char *const open[] = {"4k3/8/p2b4/8/8/8/8/K7 w", "8/8/8/4k2P/8/8/4B3/4K3 b",
                                "1k6/8/8/PP6/K7/8/8/2B5 w", "1k6/8/8/P7/K7/8/8/2N5 w"};
    for (size_t i = 0; i < COUNT_OF(drawn); i++)
        assert_int_equal(abs_int(score_of(drawn[i])), KNOWN_DRAW);
    for (size_t i = 0; i < COUNT_OF(open); i++)
        assert_int_equal(score_of(open[i]), 0);
}

TEST(two_knights_draw_against_a_bare_king_and_three_win) {
    assert_int_equal(score_of("8/8/8/4k3/8/8/8/KNN5 w"), KNOWN_DRAW);
    assert_int_equal(score_of("knn5/8/8/8/4K3/8/8/8 w"), -KNOWN_DRAW);
    assert_true(score_of("8/8/8/4k3/8/8/8/KNNN4 w") > KNOWN_WIN);
}

TEST(the_score_is_the_movers) {
    assert_int_equal(score_of("8/8/8/4k3/8/8/8/KR6 w"), -score_of("8/8/8/4k3/8/8/8/KR6 b"));
    assert_int_equal(score_of("8/8/8/4k3/8/8/8/KR6 w"), score_of("kr6/8/8/8/4K3/8/8/8 b"));
}

TEST(the_bishops_corner_is_better_than_the_other) {
    assert_true(score_of("k7/8/2K5/8/8/8/8/1BN5 w") > score_of("7k/8/5K2/8/8/8/8/1BN5 w"));
}

TEST(winning_the_defender_is_better_than_any_progress) {
    assert_true(score_of("8/8/8/4k3/8/8/8/KQ6 w") > score_of("k7/8/1K6/8/8/8/2Q5/7r w"));
}

TEST(a_sacrifice_for_the_last_defender_gains_nothing) {
    assert_true(score_of("8/8/3k4/3r4/8/8/Q7/KBN5 w") > score_of("k7/8/1K6/8/8/8/8/1BN5 w"));
    assert_true(score_of("8/8/3k4/3r4/8/8/Q7/KR6 w") > score_of("k7/8/1K6/8/8/8/8/1R6 w"));
    assert_true(score_of("8/8/3k4/3p4/8/8/R7/KR6 w") > score_of("k7/8/1K6/8/8/8/8/1R6 w"));
}

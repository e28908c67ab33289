// The network's output on every kind of vector code, and what users are shown of it.
#include <stdlib.h>

#include "engine/cpu/cpu_code.h"
#include "engine/eval/features.h"
#include "engine/eval/win_model.h"
#include "tests/support/check.h"
#include "tests/support/games.h"
#include "tests/support/networks.h"

enum { FEATURES = 768, OUTPUTS = 8, ACTIVATION_SCALE = 255, WEIGHT_SCALE = 64, SCORE_SCALE = 400 };
enum { POSITIONS = 1000, JUMP_ODDS = 7 };

// The reference follows docs/network.md, and shares no code with engine/eval.

static const char BUCKET_OF_KING[] = "0011....0011....2222....2222....3333....3333....3333....3333";

static void add_row(Network network, int row, int *neurons) {
    for (int i = 0; i < network.width; i++)
        neurons[i] += network.weights[row * network.width + i];
}

static void reference_neurons(Network network, const Board *board, int side, int *neurons) {
    int flip = (side == BLACK ? 56 : 0) | (king_square(board, side) % 8 >= 4 ? 7 : 0);
    int bucket =
        network.king_buckets == 1 ? 0 : BUCKET_OF_KING[king_square(board, side) ^ flip] - '0';
    add_row(network, network.king_buckets * FEATURES, neurons);
    for (int square = 0; square < SQUARES; square++) {
        int piece = 2 * (type_at(board, square) - PAWN) + (side_at(board, square) != side);
        if (type_at(board, square) != NO_PIECE)
            add_row(network, bucket * FEATURES + piece * 64 + (square ^ flip), neurons);
    }
    for (int i = 0; i < network.width; i++)
        neurons[i] = clamp_int(neurons[i], 0, ACTIVATION_SCALE);
}

static int reference_score(Network network, const Board *board) {
    int bucket = (piece_count(board) - 1) / 4, neurons[2 * NETWORK_MAX_WIDTH] = {0};
    reference_neurons(network, board, board->side, neurons);
    reference_neurons(network, board, !board->side, neurons + network.width);
    const int16_t *outputs =
        network.weights + (network.king_buckets * FEATURES + 1) * network.width;
    int64_t sum = 0;
    for (int i = 0; i < 2 * network.width; i++)
        sum += (int64_t)neurons[i] * neurons[i] * outputs[2 * bucket * network.width + i];
    int32_t biases[OUTPUTS];
    memcpy(biases, outputs + 2 * OUTPUTS * network.width, sizeof biases);
    return (int)((sum / ACTIVATION_SCALE + biases[bucket]) * SCORE_SCALE /
                 (ACTIVATION_SCALE * WEIGHT_SCALE));
}

// Each kind of code has a cache of its own, which a board with no parent empties.
static void check_update(Network network, const Accumulator *parent, const Board *before,
                         Accumulator *child, const Board *board) {
    static CachedSides memories[MAX_CPU_CODES], unused;
    static AccumulatorCache caches[MAX_CPU_CODES];
    const CpuCode *codes[MAX_CPU_CODES];
    int wanted = reference_score(network, board);
    for (int count = cpu_codes(codes), i = 0; i < count; i++) {
        Accumulator fresh;
        assert_int_equal(
            codes[i]->evaluate(network, &(AccumulatorCache){&unused}, NULL, board, &fresh, board),
            wanted);
        if (!parent)
            caches[i] = (AccumulatorCache){&memories[i]};
        memset(child, 0, sizeof *child);
        assert_that(codes[i]->evaluate(network, &caches[i], parent, before, child, board) == wanted,
                    "%s code, to %s", codes[i]->name, fen_of(board).text);
        for (int side = WHITE; side <= BLACK; side++)
            assert_memory_equal(child->neurons[side], fresh.neurons[side],
                                (size_t)network.width * sizeof(int16_t));
    }
}

// Mostly a move at a time, but also over several, as when the table has evaluated those between.
static void check_random_games(int king_buckets, int width) {
    NetworkFile file = random_network(king_buckets, width, 1);
    RandomWalk walk = {.random = 2};
    Accumulator accumulators[2];
    int kinds[QUEEN_PROMOTION + 1] = {0}, new_views = 0;
    for (int i = 0; i < POSITIONS; i++) {
        Board before = walk.game.board;
        for (int skipped = i % JUMP_ODDS == 0 ? i % 20 : 0; skipped >= 0; skipped--) {
            walk_on(&walk);
            kinds[move_kind(walk.last_move)]++;
        }
        const Accumulator *parent = i > 0 ? &accumulators[(i + 1) % 2] : NULL;
        check_update(file.network, parent, &before, &accumulators[i % 2], &walk.game.board);
        new_views += i > 0 && view_of(file.network, &before, WHITE) !=
                                  view_of(file.network, &walk.game.board, WHITE);
    }
    assert_true(kinds[CASTLING] && kinds[EN_PASSANT] && kinds[PROMOTION] && kinds[QUEEN_PROMOTION]);
    assert_between(new_views, 1, POSITIONS / 2);
    network_release(&file);
}

TEST(updates_and_refreshes_equal_the_reference_when_narrow) {
    check_random_games(1, NETWORK_WIDTH_STEP);
    check_random_games(KING_BUCKETS, NETWORK_WIDTH_STEP);
}

TEST(updates_and_refreshes_equal_the_reference_when_wide) {
    check_random_games(1, NETWORK_MAX_WIDTH);
    check_random_games(KING_BUCKETS, NETWORK_MAX_WIDTH);
}

static const WinModel MODEL = {
    .midpoint_few = 300, .midpoint_many = 150, .spread_few = 40, .spread_many = 90};

TEST(a_hundred_centipawns_are_an_even_chance_to_win) {
    Board few = game_from("4k3/8/8/8/8/8/8/4K3 w").board, many = game_from(START_FEN).board;
    assert_int_equal(normalised_centipawns(&MODEL, &few, MODEL.midpoint_few), 100);
    assert_int_equal(normalised_centipawns(&MODEL, &many, -MODEL.midpoint_many), -100);
    assert_int_equal(chances_of(&MODEL, &few, MODEL.midpoint_few).win, 500);
    assert_int_equal(chances_of(&MODEL, &many, MODEL.midpoint_many + MODEL.spread_many).win, 731);
}

TEST(chances_add_up_mirror_and_rise_with_the_score) {
    Board board = game_from(ROOK_ENDING_FEN).board;
    int last_win = 0;
    for (int score = -SCORE_MATE; score <= SCORE_MATE; score++) {
        Chances chances = chances_of(&MODEL, &board, score);
        assert_int_equal(chances.win + chances.draw + chances.loss, 1000);
        assert_true(chances.draw >= 0 && chances.win >= last_win);
        assert_int_equal(chances.loss, chances_of(&MODEL, &board, -score).win);
        last_win = chances.win;
    }
    assert_int_equal(last_win, 1000);
}

TEST(the_largest_sums_do_not_wrap) {
    const Board board = game_from(KIWIPETE_FEN).board;
    for (int width = NETWORK_WIDTH_STEP; width <= NETWORK_MAX_WIDTH; width += NETWORK_WIDTH_STEP) {
        for (int sign = -1; sign <= 1; sign += 2) {
            NetworkFile file = random_network(1, width, 1);
            int16_t *weights = file.owned;
            for (int i = width; i < (FEATURES + 1 + 2 * OUTPUTS) * width; i++)
                weights[i] = (int16_t)(i < (FEATURES + 1) * width ? ACTIVATION_SCALE : sign * 127);
            Accumulator accumulator;
            assert_true(sign * reference_score(file.network, &board) > 400000);
            check_update(file.network, NULL, &board, &accumulator, &board);
            network_release(&file);
        }
    }
}

// Evaluating a board. Each lane owns the same neurons throughout, so lanes never wait on each
// other.
#pragma once

#include "engine/eval/network.h"
#include "engine/eval/vector.h"

#define EAST_FILES (FILE_A * 0xF0)

enum { OUTPUT_WEIGHT_SCALE = 64, SCORE_PER_OUTPUT = 400 };

// Rows of `width` weights, in the order of the file.
enum {
    FEATURE_BIAS_ROW = NETWORK_FEATURES,
    OUTPUT_ROWS,
    OUTPUT_BIAS_ROW = OUTPUT_ROWS + 2 * NETWORK_BUCKETS
};

INLINE const int16_t *network_row(Network network, int row) {
    return network.weights + (uint32_t)(row * network.width);
}

// What to XOR a square with to see it as `side` does: from its own end, its king on files a to d.
INLINE int view_of(const Board *board, int side) {
    bool mirrored = type_pieces(board, KING) & side_pieces(board, side) & EAST_FILES;
    return relative_square(side, mirrored ? 7 : 0);
}

// The feature of the piece on `square`, as White sees it with no mirroring.
INLINE int feature_at(const Board *board, int square) {
    return (side_at(board, square) * 6 + type_at(board, square) - PAWN) * SQUARES + square;
}

INLINE const int16_t *feature_row(Network network, int feature, int side, int view) {
    const int half = NETWORK_FEATURES / 2;
    int recoloured = side == WHITE ? feature : feature < half ? feature + half : feature - half;
    return network_row(network, recoloured ^ view);
}

INLINE int output_bucket(const Board *board) {
    return (piece_count(board) - 1) / (MAX_PIECES / NETWORK_BUCKETS);
}

INLINE const int16_t *output_row(Network network, const Board *board, int side) {
    return network_row(network, OUTPUT_ROWS + 2 * output_bucket(board) + (side != board->side));
}

INLINE int output_score(Network network, const Board *board, VectorSum sum) {
    const int32_t *bias = (const int32_t *)network_row(network, OUTPUT_BIAS_ROW);
    int output =
        (int32_t)lanes_sum(vector_sum_total(sum)) / ACTIVATION_MAX + bias[output_bucket(board)];
    // Reduced from SCORE_PER_OUTPUT / (ACTIVATION_MAX * OUTPUT_WEIGHT_SCALE) to stay in 32 bits.
    const int common = 80;
    return output * (SCORE_PER_OUTPUT / common) / (ACTIVATION_MAX * OUTPUT_WEIGHT_SCALE / common);
}

INLINE void add_row(Network network, int16_t *to, const int16_t *from, const int16_t *row,
                    bool subtract) {
    FOR_LANES (i, network.width / VECTOR_NEURONS) {
        int at = i * VECTOR_NEURONS;
        Vector before = vector_load(from + at), change = vector_load_weights(row + at);
        vector_store(to + at, subtract ? vector_sub(before, change) : vector_add(before, change));
    }
}

INLINE Bitboard changed_squares(const Board *a, const Board *b) {
    Bitboard changed = 0;
    for (int plane = 0; plane < PLANES; plane++)
        changed |= a->planes[plane] ^ b->planes[plane];
    return changed;
}

// Brings one side's neurons from any board to any other, a piece at a time, and activates them.
// With no `parent`, or if the side's view has flipped, it starts from the empty board.
INLINE VectorSum rebuild_side(Network network, const Accumulator *parent, const Board *before,
                              Accumulator *child, const Board *after, int side, VectorSum sum) {
    int view = view_of(after, side);
    bool reuse = parent && view == view_of(before, side);
    const int16_t *source =
        reuse ? parent->neurons + side * network.width : network_row(network, FEATURE_BIAS_ROW);
    int16_t *neurons = child->neurons + side * network.width;
    Bitboard changed = reuse ? changed_squares(before, after) : ~0ULL;
    Bitboard removed = reuse ? changed & occupied_squares(before) : 0,
             added = changed & occupied_squares(after);
    ROLLED
    for (; removed | added; source = neurons) {
        bool subtract = removed;
        int feature = subtract ? feature_at(before, pop_square(&removed))
                               : feature_at(after, pop_square(&added));
        add_row(network, neurons, source, feature_row(network, feature, side, view), subtract);
    }
    const int16_t *output = output_row(network, after, side);
    FOR_LANES (i, network.width / VECTOR_NEURONS) {
        int at = i * VECTOR_NEURONS;
        Vector value = vector_load(source + at);
        vector_store(neurons + at, value);
        sum = vector_activate(sum, value, vector_load_weights(output + at));
    }
    return sum;
}

// The usual update: a piece arrives, and one or two leave. A pass changes nothing, which is done
// as the same feature arriving and leaving.
INLINE VectorSum update_for_move(Network network, const Accumulator *parent, const Board *before,
                                 Accumulator *child, const Board *after) {
    Bitboard changed = changed_squares(before, after), removed = changed & occupied_squares(before);
    Bitboard added = changed & occupied_squares(after);
    bool capture = has_several(removed);
    int arrived = changed ? feature_at(after, highest_bit(added)) : 0;
    int left = changed ? feature_at(before, highest_bit(removed)) : 0;
    int also_left = capture ? feature_at(before, lowest_bit(removed)) : 0;
    VectorSum sum = vector_sum_zero();
    ROLLED
    for (int side = WHITE; side <= BLACK; side++) {
        int view = view_of(after, side);
        const int16_t *source = parent->neurons + side * network.width;
        const int16_t *plus = feature_row(network, arrived, side, view);
        const int16_t *minus = feature_row(network, left, side, view);
        const int16_t *also_minus = feature_row(network, also_left, side, view);
        const int16_t *output = output_row(network, after, side);
        int16_t *neurons = child->neurons + side * network.width;
        FOR_LANES (i, network.width / VECTOR_NEURONS) {
            int at = i * VECTOR_NEURONS;
            Vector gone = vector_load_weights(minus + at),
                   weights = vector_load_weights(output + at);
            Vector value = vector_add(vector_load(source + at), vector_load_weights(plus + at));
            if (capture)
                gone = vector_add(gone, vector_load_weights(also_minus + at));
            value = vector_sub(value, gone);
            vector_store(neurons + at, value);
            sum = vector_activate(sum, value, weights);
        }
    }
    return sum;
}

// False for castling, and for a king that crosses the middle of the board.
INLINE bool is_usual_update(const Board *before, const Board *after) {
    Bitboard added = changed_squares(before, after) & occupied_squares(after);
    Bitboard east_kings = (type_pieces(before, KING) ^ type_pieces(after, KING)) & EAST_FILES;
    return !has_several(added) && bit_count(east_kings) != 1;
}

// Fills `child` for the board `after` and returns its score for the side to move. `parent` is the
// accumulator of `before`, one move or pass earlier, or null to start afresh.
INLINE int evaluate_board(Network network, const Accumulator *parent, const Board *before,
                          Accumulator *child, const Board *after) {
    VectorSum sum = vector_sum_zero();
    if (RARELY(!parent || !is_usual_update(before, after))) {
        ROLLED
        for (int side = WHITE; side <= BLACK; side++)
            sum = rebuild_side(network, parent, before, child, after, side, sum);
    } else {
        sum = update_for_move(network, parent, before, child, after);
    }
    return output_score(network, after, sum);
}

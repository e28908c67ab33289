// Evaluating a board. Each lane owns the same neurons throughout, so lanes never wait on each
// other.
#pragma once

#include "engine/eval/network.h"
#include "engine/eval/vector.h"

enum { OUTPUT_WEIGHT_SCALE = 64, SCORE_PER_OUTPUT = 400 };

// Rows of `width` weights, in the order of the file.
enum {
    FEATURE_BIAS_ROW = NETWORK_FEATURES,
    OUTPUT_ROWS,
    OUTPUT_BIAS_ROW = OUTPUT_ROWS + 2 * NETWORK_BUCKETS
};

INLINE const int16_t *network_row(Network network, int row) {
    return network.weights + row * network.width;
}

// What to XOR a square with to see it as `side` does: from its own end, its king on files a to d.
INLINE int view_of(const Board *board, int side) {
    bool mirrored = type_pieces(board, KING) & side_pieces(board, side) & FILE_A * 0xF0;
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

// One side's part in the usual update: a piece arrives, and one or two leave.
typedef struct {
    const int16_t *source, *arrived, *left, *also_left, *output;
    int16_t *neurons;
} SideUpdate;

INLINE Vector updated_neurons(const SideUpdate *update, int at, bool capture) {
    Vector value =
        vector_add(vector_load(update->source + at), vector_load_weights(update->arrived + at));
    Vector gone = vector_load_weights(update->left + at);
    return vector_sub(value, capture ? vector_add(gone, vector_load_weights(update->also_left + at))
                                     : gone);
}

// Both sides go through one loop, their loads before their stores, to keep many loads in flight.
INLINE VectorSum update_both_sides(int width, const SideUpdate *white, const SideUpdate *black,
                                   bool capture) {
    VectorSum sum = vector_sum_zero();
    FOR_LANES (i, width / VECTOR_NEURONS) {
        int at = i * VECTOR_NEURONS;
        Vector white_neurons = updated_neurons(white, at, capture),
               white_output = vector_load_weights(white->output + at);
        Vector black_neurons = updated_neurons(black, at, capture),
               black_output = vector_load_weights(black->output + at);
        vector_store(white->neurons + at, white_neurons);
        vector_store(black->neurons + at, black_neurons);
        sum = vector_activate(vector_activate(sum, white_neurons, white_output), black_neurons,
                              black_output);
    }
    return sum;
}

INLINE VectorSum update_for_move(Network network, const Accumulator *parent, const Board *before,
                                 Accumulator *child, const Board *after) {
    Bitboard changed = changed_squares(before, after), removed = changed & occupied_squares(before);
    int arrived = feature_at(after, highest_bit(changed & occupied_squares(after)));
    int left = feature_at(before, highest_bit(removed)),
        also_left = feature_at(before, lowest_bit(removed));
    SideUpdate updates[2];
    for (int side = WHITE; side <= BLACK; side++) {
        int view = view_of(after, side);
        updates[side].source = parent->neurons + side * network.width;
        updates[side].neurons = child->neurons + side * network.width;
        updates[side].arrived = feature_row(network, arrived, side, view);
        updates[side].left = feature_row(network, left, side, view);
        updates[side].also_left = feature_row(network, also_left, side, view);
        updates[side].output = output_row(network, after, side);
    }
    return has_several(removed)
               ? update_both_sides(network.width, &updates[WHITE], &updates[BLACK], true)
               : update_both_sides(network.width, &updates[WHITE], &updates[BLACK], false);
}

// False for castling, a pass, and a king that crosses the middle of the board.
INLINE bool is_usual_update(const Board *before, const Board *after) {
    Bitboard added = changed_squares(before, after) & occupied_squares(after);
    return bit_count(added) == 1 && view_of(before, before->side) == view_of(after, before->side);
}

// Fills `child` for the board `after` and returns its score for the side to move. `parent` is the
// accumulator of `before`, one move or pass earlier, or null to start afresh.
INLINE int evaluate_board(Network network, const Accumulator *parent, const Board *before,
                          Accumulator *child, const Board *after) {
    VectorSum sum = vector_sum_zero();
    if (parent && is_usual_update(before, after))
        sum = update_for_move(network, parent, before, child, after);
    else
        for (int side = WHITE; side <= BLACK; side++)
            sum = rebuild_side(network, parent, before, child, after, side, sum);
    return output_score(network, after, sum);
}

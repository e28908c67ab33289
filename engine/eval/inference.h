// From an accumulator to a score: the squares of the clipped neurons go straight to the output.
#pragma once

#include "engine/eval/accumulator.h"

enum { OUTPUT_WEIGHT_BITS = 6 };

// A lane's share must fit 47 bits.
INLINE int64_t lanes_sum_wide(int64_t share) {
    const int low_range = 1 << 16;
    return (int64_t)(int32_t)lanes_sum((uint32_t)(share >> 16)) * low_range +
           lanes_sum((uint32_t)share % low_range);
}

// From the weighted sum of both sides' neurons.
INLINE int output_score(int64_t sum, int bias) {
    int output = (int)(sum / ACTIVATION_MAX) + bias;
    const int common = 80; // reduces the fraction, to stay in 32 bits
    return output * (SCORE_PER_OUTPUT / common) / ((ACTIVATION_MAX << OUTPUT_WEIGHT_BITS) / common);
}

// The network's score for the side to move.
OUT_OF_LINE int network_score(Network network, const Accumulator *accumulator,
                              NEAR_POINTER(const Board) board) {
    unsigned bucket = output_bucket(board);
    const int16_t *own = accumulator->neurons[board->side],
                  *other = accumulator->neurons[!board->side];
    const int16_t *own_weights = output_weights(network, bucket);
    const int16_t *other_weights = own_weights + network.width;
    VectorSum own_sum = vector_sum_zero(), other_sum = vector_sum_zero();
    ROLLED
    for (int done = 0; lanes_agree(done < network.width); done += VECTOR_STRIDE) {
        Offset at = lanes_offset(done);
        own_sum = vector_dot_squares(own_sum, vector_load(own + at),
                                     vector_load_weights(own_weights + at));
        other_sum = vector_dot_squares(other_sum, vector_load(other + at),
                                       vector_load_weights(other_weights + at));
    }
    int64_t total = lanes_sum_wide(vector_sum_total(own_sum) + vector_sum_total(other_sum));
    return output_score(total, output_biases(network)[bucket]);
}

// The rows of weights by which a move changes one side's neurons.
typedef struct {
    unsigned removed, added, captured;
    bool captures;
} MoveRows;

// Takes one side's neurons through a move, and returns their sum by a row of output weights.
INLINE int64_t update_and_weigh(Network network, MoveRows rows, const int16_t *from, int16_t *to,
                                unsigned output) {
    VectorSum sum = vector_sum_zero();
    int done = 0;
    ROLLED
    do {
        int at = (int)lanes_offset(done);
        Network part = {element_at(network.weights, at), network.width, network.king_buckets};
        Vector weights = vector_load_weights(network_row(part, output));
        Vector loss = vector_load_weights(network_row(part, rows.removed));
        Vector gain = vector_load_weights(network_row(part, rows.added));
        Vector neurons = vector_load(element_at(from, at));
        if (rows.captures)
            neurons =
                vector_subtract(neurons, vector_load_weights(network_row(part, rows.captured)));
        neurons = vector_add(vector_subtract(neurons, loss), gain);
        vector_store(element_at(to, at), neurons);
        sum = vector_dot_squares(sum, neurons, weights);
        done += VECTOR_STRIDE;
    } while (lanes_agree(done < network.width));
    return lanes_sum_wide(vector_sum_total(sum));
}

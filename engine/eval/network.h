// The network and its file. docs/network.md gives the architecture and both formats.
#pragma once

#include "engine/base/problem.h"
#include "engine/chess/board.h"

enum {
    NETWORK_WIDTH_STEP = 256, // one 16-byte load on each of 32 lanes
    NETWORK_MAX_WIDTH = 1024,
    NETWORK_ALIGNMENT = 64,
    OUTPUT_BUCKETS = 8, // chosen by the number of pieces
    SCORE_PER_OUTPUT = 400,
};

// Format 1 has one king bucket, and format 2 has all.
enum { KING_BUCKETS = 4, VIEWS_A_BUCKET = 4, VIEWS = KING_BUCKETS * VIEWS_A_BUCKET };

// The chance to win is sigmoid((score - midpoint) / spread). Both terms are given for 2 pieces and
// for 32, and run straight between.
typedef struct {
    int32_t midpoint_few, midpoint_many, spread_few, spread_many;
} WinModel;

// A view of a network's weights, wherever they are. They lie as in the file.
typedef struct {
    const int16_t *weights;
    int width, king_buckets;
} Network;

typedef struct {
    Network network;
    WinModel win_model;
    uint32_t checksum;
    void *owned; // the file's bytes, unless they are part of the program
    size_t owned_bytes;
} NetworkFile;

// The sums of a board's active inputs, as White and as Black sees them.
typedef struct __attribute__((aligned(NETWORK_ALIGNMENT))) {
    int16_t neurons[2][NETWORK_MAX_WIDTH];
} Accumulator;

typedef struct __attribute__((aligned(NETWORK_ALIGNMENT))) {
    int16_t neurons[NETWORK_MAX_WIDTH];
    Board board;
} CachedSide;

typedef struct {
    CachedSide views[VIEWS];
} CachedSides;

// One side's half of an accumulator, for the last board that had each view of features.h.
typedef struct {
    CachedSides *memory;
    uint16_t filled[2]; // for each side, a bit a view; uniform state
} AccumulatorCache;

INLINE unsigned output_bucket(const Board *board) {
    return (unsigned)(piece_count(board) - 1) / (MAX_PIECES / OUTPUT_BUCKETS);
}

// The weights are rows of `width`: one for each input, the bias, and two for each output bucket.
INLINE const int16_t *network_row(Network network, unsigned row) {
    return element_at(network.weights, (int)(row * (unsigned)network.width));
}
INLINE unsigned input_count(Network network) {
    return (unsigned)network.king_buckets * PIECE_SQUARES;
}
INLINE const int16_t *accumulator_bias(Network network) {
    return network_row(network, input_count(network));
}
INLINE unsigned output_row(Network network, unsigned bucket) {
    return input_count(network) + 1 + 2 * bucket;
}
INLINE const int16_t *output_weights(Network network, unsigned bucket) {
    return network_row(network, output_row(network, bucket));
}
INLINE const int32_t *output_biases(Network network) {
    return (const int32_t *)output_weights(network, OUTPUT_BUCKETS);
}

size_t network_weight_bytes(Network network);

// Loads the file at `path`, or the built-in network if `path` is empty. `file` changes only on
// success.
bool network_load(NetworkFile *file, const char *path, Problem *problem);
void network_release(NetworkFile *file);

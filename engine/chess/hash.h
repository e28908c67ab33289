// Position keys and random numbers. A key is computed from the four planes by multiplication:
// on a GPU that is cheaper than fetching Zobrist numbers, and it needs no table.
#pragma once

#include "engine/chess/board.h"

// The fractional parts of the square roots of the first primes, made odd.
#define HASH_ROOT_2 0x6A09E667F3BCC909ULL
#define HASH_ROOT_3 0xBB67AE8584CAA73BULL
#define HASH_ROOT_5 0x3C6EF372FE94F82BULL
#define HASH_ROOT_7 0xA54FF53A5F1D36F1ULL
#define HASH_ROOT_11 0x510E527FADE682D1ULL
#define HASH_ROOT_13 0x9B05688C2B3E6C1FULL

// Both halves of the full product, so that every input bit reaches every output bit.
INLINE uint64_t folded_product(uint64_t a, uint64_t b) {
    __uint128_t product = (__uint128_t)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

INLINE uint64_t board_key(const Board *board) {
    uint32_t state = board->castling | (uint32_t)board->side << 16 | (uint32_t)board->passant << 24;
    uint64_t first = folded_product(board->planes[0] ^ HASH_ROOT_2, board->planes[1] ^ HASH_ROOT_3);
    uint64_t second =
        folded_product(board->planes[2] ^ HASH_ROOT_5, board->planes[3] ^ HASH_ROOT_7);
    return folded_product(first ^ HASH_ROOT_11, second ^ HASH_ROOT_13) + state * HASH_ROOT_3;
}

INLINE uint64_t rotate_left(uint64_t bits, int by) {
    return bits << by | bits >> (64 - by);
}

// A quick, weaker key of the pieces on some squares. Multiply it, and use the high bits.
INLINE uint64_t partial_key(const Board *board, Bitboard squares) {
    uint64_t mixed = (board->planes[0] & squares) ^ rotate_left(board->planes[1] & squares, 19) ^
                     rotate_left(board->planes[2] & squares, 38) ^
                     rotate_left(board->planes[3] & squares, 51);
    return mixed ^ mixed >> 29;
}

INLINE uint64_t next_random(uint64_t *state) {
    *state += HASH_ROOT_5;
    return folded_product(*state, *state ^ HASH_ROOT_7);
}

INLINE int random_below(uint64_t *state, int bound) {
    return (int)multiply_high(next_random(state), (uint64_t)bound);
}

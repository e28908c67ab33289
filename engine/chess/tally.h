// A number for each square, kept as one bitboard for each of its bits. So all 64 are added to at
// once, and their sum over a set of squares takes a few bit counts.
#pragma once

#include "engine/chess/rays.h"

enum { TALLY_BITS = 5 };

typedef struct {
    Bitboard bits[TALLY_BITS];
    Bitboard overflowed; // the numbers of these squares are lost
} Tally;

// Adds `counts` on the squares `where`, and one more on the squares `carry`.
INLINE void tally_add(Tally *tally, SmallCounts counts, Bitboard where, Bitboard carry) {
    const Bitboard added[TALLY_BITS] = {counts.ones & where, counts.twos & where,
                                        counts.fours & where};
    UNROLLED
    for (int bit = 0; bit < TALLY_BITS; bit++) {
        Bitboard before = tally->bits[bit];
        tally->bits[bit] = before ^ added[bit] ^ carry;
        carry = (before & added[bit]) | (carry & (before | added[bit]));
    }
    tally->overflowed |= carry;
}

// For each square, how many of two sets hold it.
INLINE SmallCounts count_of_both(Bitboard a, Bitboard b) {
    SmallCounts counts = {a ^ b, a & b, 0};
    return counts;
}

INLINE int tally_at(const Tally *tally, int square) {
    uint32_t number = 0;
    UNROLLED
    for (int bit = 0; bit < TALLY_BITS; bit++)
        number += (bits_from(tally->bits[bit], square) & 1) << bit;
    return (int)number;
}

INLINE int tally_sum(const Tally *tally, Bitboard squares) {
    int sum = 0;
    UNROLLED
    for (int bit = 0; bit < TALLY_BITS; bit++)
        sum += bit_count(tally->bits[bit] & squares) << bit;
    return sum;
}

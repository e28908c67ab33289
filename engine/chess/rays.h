// The slides of a whole set of pieces at once, in one direction, with no branches. A direction is
// the difference between neighbouring squares, and must be a constant for the code to be quick.
#pragma once

#include "engine/chess/attacks.h"

enum { LINE_KINDS = ANTIDIAGONAL_LINE + 1 };

// The direction in which a line leads to higher squares.
INLINE int line_direction(int line) {
    const int east = 1, north = 8;
    return line == RANK_LINE       ? east
           : line == FILE_LINE     ? north
           : line == DIAGONAL_LINE ? north + east
                                   : north - east;
}

INLINE Bitboard shifted(Bitboard set, int by) {
    return by > 0 ? set << by : set >> -by;
}

// Moves every square one step, and drops those that leave the board.
INLINE Bitboard stepped(Bitboard set, int direction) {
    int file_from_b = file_of(direction + 1);
    return shifted(set, direction) & ~(file_from_b == 2 ? FILE_A : file_from_b == 0 ? FILE_H : 0);
}

// The squares that one comes to, in a direction, over one, two and four empty squares.
typedef struct {
    Bitboard over_one, over_two, over_four;
    int direction;
} Passage;

INLINE Passage find_passage(Bitboard empty, int direction) {
    Passage way;
    way.direction = direction;
    way.over_one = stepped(empty, direction);
    way.over_two = way.over_one & shifted(way.over_one, direction);
    way.over_four = way.over_two & shifted(way.over_two, 2 * direction);
    return way;
}

INLINE Bitboard carried_one(const Passage *way, Bitboard set) {
    return way->over_one & shifted(set, way->direction);
}
INLINE Bitboard carried_two(const Passage *way, Bitboard set) {
    return way->over_two & shifted(set, 2 * way->direction);
}
INLINE Bitboard carried_four(const Passage *way, Bitboard set) {
    return way->over_four & shifted(set, 4 * way->direction);
}

// What sliders on `origins` attack in the passage's direction.
INLINE Bitboard rays_from(const Passage *way, Bitboard origins) {
    Bitboard rays = stepped(origins, way->direction);
    rays |= carried_one(way, rays);
    rays |= carried_two(way, rays);
    return rays | carried_four(way, rays);
}

// A number up to 7 for each square, as its three bits.
typedef struct {
    Bitboard ones, twos, fours;
} SmallCounts;

// How many moves a slider on each square would have against the passage's direction. `allowed` are
// the squares that are empty or can be captured on.
INLINE SmallCounts ray_lengths(const Passage *back, Bitboard allowed) {
    Bitboard one_or_more = stepped(allowed, back->direction);
    Bitboard two_or_more = carried_one(back, one_or_more);
    SmallCounts lengths;
    lengths.fours = carried_two(back, two_or_more);
    lengths.twos = two_or_more & ~lengths.fours;
    lengths.twos |= carried_four(back, lengths.twos);
    lengths.ones = one_or_more & ~two_or_more;
    lengths.ones |= carried_two(back, lengths.ones);
    lengths.ones |= carried_four(back, lengths.ones);
    return lengths;
}

INLINE Bitboard knight_spread(Bitboard knights) {
    const int rank = 8;
    Bitboard one_file = beside(knights);
    Bitboard two_files = stepped(stepped(knights, 1), 1) | stepped(stepped(knights, -1), -1);
    return one_file << 2 * rank | one_file >> 2 * rank | two_files << rank | two_files >> rank;
}

// The squares themselves, and all next to them.
INLINE Bitboard king_spread(Bitboard set) {
    Bitboard row = set | beside(set);
    return row | advance(WHITE, row) | advance(BLACK, row);
}

// How far apart two positions are: a weighted count of the pieces that either has and the other
// lacks, seen from the side to move. It needs only the placement, so it outlives any network.
#pragma once

#include "engine/chess/board.h"

enum { STRUCTURE_WEIGHT = 3 }; // of a pawn or a king; any other piece weighs 1
enum { TILE_BOARDS = 64 };

// A board's pieces, with the side to move as White.
typedef struct {
    Bitboard planes[PLANES];
} Placement;

// Placements side by side, so that a warp and a vector unit both read consecutive words.
typedef struct __attribute__((aligned(64))) {
    Bitboard planes[PLANES][TILE_BOARDS];
} Tile;

// Placement i is in tile i / TILE_BOARDS.
typedef struct {
    Tile *tiles;
    uint32_t count;
    size_t capacity; // in tiles
} Placements;

// The pieces on the squares where two placements differ; [0] are the first one's.
typedef struct {
    Bitboard pieces[2], structure[2];
} Difference;

INLINE Bitboard structure_of(const Placement *placement) {
    const Bitboard *planes = placement->planes;
    return (planes[0] & ~planes[1] & ~planes[2]) | (planes[1] & planes[2]);
}

INLINE Difference difference_of(const Placement *a, const Placement *b) {
    Bitboard differing = (a->planes[0] ^ b->planes[0]) | (a->planes[1] ^ b->planes[1]) |
                         (a->planes[2] ^ b->planes[2]) | (a->planes[3] ^ b->planes[3]);
    Difference difference = {{differing & (a->planes[0] | a->planes[1] | a->planes[2]),
                              differing & (b->planes[0] | b->planes[1] | b->planes[2])},
                             {differing & structure_of(a), differing & structure_of(b)}};
    return difference;
}

INLINE int distance_between(const Placement *a, const Placement *b) {
    Difference difference = difference_of(a, b);
    return bit_count(difference.pieces[0]) + bit_count(difference.pieces[1]) +
           (STRUCTURE_WEIGHT - 1) *
               (bit_count(difference.structure[0]) + bit_count(difference.structure[1]));
}

INLINE Placement placement_in_tile(const Tile *tile, int place) {
    Placement placement = {{tile->planes[0][place], tile->planes[1][place], tile->planes[2][place],
                            tile->planes[3][place]}};
    return placement;
}

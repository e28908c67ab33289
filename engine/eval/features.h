// The network's inputs: where each piece stands, as one side sees it.
#pragma once

#include "engine/eval/network.h"

// A view is how one side sees the board: its own pieces as White's, from its own end, its king on
// files a to d. It also says which bucket that king is in.
INLINE int view_from(Network network, int side, int square) {
    int king = relative_square(side, square);
    int is_mirrored = file_of(king) >= 4, from_edge = file_of(king) ^ 7 * is_mirrored;
    // At home, beside the corner or in the centre; then on ranks 3 and 4; then beyond.
    int bucket = rank_of(king) < 2 ? from_edge / 2 : 2 + (rank_of(king) >= 4);
    return min_int(bucket, network.king_buckets - 1) * VIEWS_A_BUCKET + 2 * is_mirrored + side;
}

INLINE int view_of(Network network, const Board *board, int side) {
    return view_from(network, side, king_square(board, side));
}

INLINE int side_of_view(int view) {
    return view & 1;
}

// The row of weights for a piece_square().
INLINE unsigned input_of(int view, unsigned piece) {
    int side = side_of_view(view), flips = side * SQUARES + relative_square(side, view & 2 ? 7 : 0);
    return (unsigned)view / VIEWS_A_BUCKET * PIECE_SQUARES + (piece ^ (unsigned)flips);
}

// The piece_square() of some pieces. On a warp each lane holds one.
typedef struct {
    uint32_t pieces[LANE_SHARE(MAX_PIECES)];
    int count;
} PieceList;

INLINE void list_pieces(PieceList *list, const Board *board, Bitboard squares) {
    squares &= occupied_squares(board);
    list->count = bit_count(squares);
    list->pieces[0] = 0;
    ROLLED
    for (int i = 0; lanes_agree(squares != 0); i++) {
        int square = lanes_pop_bit(&squares);
        if (got_bit(square))
            list->pieces[LANE_SLOT(i)] =
                piece_square(side_at(board, square), type_at(board, square), square);
    }
}

typedef struct {
    PieceList removed, added;
} PieceChanges;

INLINE void list_changes(PieceChanges *changes, const Board *before, const Board *after) {
    Bitboard changed = 0;
    for (int plane = 0; plane < PLANES; plane++)
        changed |= before->planes[plane] ^ after->planes[plane];
    list_pieces(&changes->removed, before, changed);
    list_pieces(&changes->added, after, changed);
}

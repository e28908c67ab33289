// Reversing the colours: the board upside down, with White's pieces as Black's.
#pragma once

#include "engine/cache/distance.h"

INLINE Board mirrored_board(const Board *board) {
    Board mirrored = *board;
    mirrored.planes[BLACK_PLANE] = side_pieces(board, WHITE);
    for (int plane = 0; plane < PLANES; plane++)
        mirrored.planes[plane] = __builtin_bswap64(mirrored.planes[plane]);
    mirrored.castling = __builtin_bswap16(board->castling);
    mirrored.side ^= 1;
    mirrored.passant = board->passant ? (uint8_t)relative_square(BLACK, board->passant) : 0;
    return mirrored;
}

// The same board or its mirror image, whichever has this side to move.
INLINE Board board_for_side(const Board *board, int side) {
    return board->side == side ? *board : mirrored_board(board);
}

INLINE Move move_mirrored_if(bool mirrored, Move move) {
    int both_ranks = make_move(relative_square(BLACK, 0), relative_square(BLACK, 0), PLAIN);
    return mirrored && move != NO_MOVE ? (Move)(move ^ both_ranks) : move;
}

INLINE Placement placement_of(const Board *board) {
    Board normal = board_for_side(board, WHITE);
    return (Placement){{normal.planes[0], normal.planes[1], normal.planes[2], normal.planes[3]}};
}

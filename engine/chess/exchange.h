// Static exchange evaluation: what a move wins once both sides have recaptured as they please.
#pragma once

#include "engine/chess/board.h"

// Pawn 100, minor pieces 325, rook 500, queen 975. Packed, as lanes look up different types.
INLINE int exchange_value(int type) {
    const uint64_t quarter_pawns = 4ULL << 8 * PAWN | 13ULL << 8 * KNIGHT | 13ULL << 8 * BISHOP |
                                   20ULL << 8 * ROOK | 39ULL << 8 * QUEEN;
    return 25 * (int)(quarter_pawns >> 8 * type & 0xFF);
}

INLINE int cheapest_type(const Board *board, Bitboard pieces, Bitboard *found) {
    int cheapest = KING;
    *found = pieces;
    for (int type = QUEEN; type >= PAWN; type--) {
        Bitboard of_type = pieces & type_pieces(board, type);
        cheapest = of_type ? type : cheapest;
        *found = of_type ? of_type : *found;
    }
    return cheapest;
}

// Plays out the recaptures on `square`, the opponent first. `at_stake` is what the opponent gains,
// beyond what the mover can spare, by capturing once.
INLINE bool wins_recaptures(const Board *board, int square, Bitboard occupied, int at_stake) {
    ROLLED
    for (int side = !board->side;; side = !side) {
        Bitboard attackers = attackers_of(board, square, occupied) & occupied;
        Bitboard ours = attackers & side_pieces(board, side), capturers;
        if (!ours)
            return side != board->side;
        int type = cheapest_type(board, ours, &capturers);
        if (type == KING && attackers != ours)
            return side != board->side;
        // A tie goes to the mover, so the two sides stop at bounds one apart.
        at_stake = exchange_value(type) - at_stake;
        if (at_stake < (side == board->side))
            return side == board->side;
        occupied ^= capturers & -capturers;
    }
}

// Whether the move gains at least `threshold`. Pins and later promotions are ignored.
ONE_COPY bool exchange_reaches(const Board *board, Move move, int threshold) {
    if (move_kind(move) == CASTLING)
        return threshold <= 0;
    int from = move_from(move), to = move_to(move), promoted = promoted_type(move);
    int spare = exchange_value(captured_type(board, move)) - threshold;
    if (promoted)
        spare += exchange_value(promoted) - exchange_value(PAWN);
    int at_stake = exchange_value(promoted ? promoted : type_at(board, from)) - spare;
    if (spare < 0 || at_stake <= 0)
        return spare >= 0;
    Bitboard occupied = occupied_squares(board) & ~square_bit(from) & ~square_bit(to);
    if (move_kind(move) == EN_PASSANT)
        occupied ^= square_bit(passed_pawn_square(to));
    return wins_recaptures(board, to, occupied, at_stake);
}

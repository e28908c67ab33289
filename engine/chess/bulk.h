// Counting the last two plies of a perft in bulk. After most moves the replies are those after a
// pass, plus the cost of the square that was left, less that of the square that was taken. Those
// moves are summed as sets and never made.
#pragma once

#include "engine/chess/influence.h"

typedef struct {
    int summed; // moves
    int change; // in their replies all together, from those after a pass
    int listed; // the other moves
    ListedMove *list;
} Bulk;

// The squares to which a move from `from` would meet the same ray or pawn twice.
INLINE Bitboard entangled_targets(const Influence *influence, int side, int type, int from) {
    bool straight = type >= ROOK, diagonal = type == BISHOP || type >= QUEEN;
    Bitboard targets = diagonal ? pawn_steps(side, from) & influence->pawns : 0;
    UNROLLED
    for (int line = 0; line < LINE_KINDS; line++)
        if ((line <= FILE_LINE ? straight : diagonal) && has_square(influence->crossed[line], from))
            targets |= square_mask(line, from);
    return targets;
}

INLINE void sum_piece_moves(Bulk *bulk, const Influence *influence, int side, int type, int from,
                            Bitboard targets) {
    Bitboard sensitive = sensitive_to(&influence->sensitive, type);
    Bitboard calm = targets & ~sensitive & ~entangled_targets(influence, side, type, from);
    calm = has_square(sensitive, from) ? 0 : calm;
    bulk->summed += bit_count(calm);
    bulk->change +=
        bit_count(calm) * tally_at(&influence->cost, from) - tally_sum(&influence->cost, calm);
    bulk->listed = place_moves(bulk->list, bulk->listed, from, targets ^ calm, 0);
}

// Takes the pawn moves that go `distance` squares along a line to `targets`. Returns the targets of
// those that can be summed, whose costs are still to be taken off.
INLINE Bitboard sum_pawn_origins(Bulk *bulk, const Influence *influence, int line, int distance,
                                 Bitboard targets, Bitboard unfit) {
    Bitboard sensitive = sensitive_to(&influence->sensitive, PAWN);
    Bitboard calm =
        targets & ~unfit & ~sensitive & ~shifted(sensitive | influence->crossed[line], distance);
    bulk->summed += bit_count(calm);
    bulk->change += tally_sum(&influence->cost, shifted(calm, -distance));
    ROLLED
    for (Bitboard rest = targets ^ calm; rest;) {
        int to = pop_square(&rest);
        bulk->list[bulk->listed++] = make_move(to - distance, to, PLAIN);
    }
    return calm;
}

INLINE Bitboard sum_pawn_captures(Bulk *bulk, const Influence *influence, int side, int line,
                                  Bitboard pawns, Bitboard prey) {
    int direction = side == WHITE ? line_direction(line) : -line_direction(line);
    Bitboard calm =
        sum_pawn_origins(bulk, influence, line, direction, stepped(pawns, direction) & prey, 0);
    // A captured pawn could have captured first, and both squares' costs take that move off.
    bulk->change += bit_count(calm & influence->pawns);
    return calm;
}

// For pawns that are not pinned and not about to promote.
INLINE void sum_pawn_moves(Bulk *bulk, const Influence *influence, const Board *board,
                           Bitboard pawns, Bitboard open) {
    int side = board->side, forward = (side == WHITE ? 1 : -1) * line_direction(FILE_LINE);
    Bitboard empty = ~occupied_squares(board), prey = open & ~empty;
    Bitboard single = advance(side, pawns) & empty;
    Bitboard twice = advance(side, single & third_rank(side)) & empty;
    Bitboard passant = beside(side_pieces(board, !side) & type_pieces(board, PAWN));
    // These three have no target in common.
    Bitboard calm = sum_pawn_origins(bulk, influence, FILE_LINE, forward, single & open, 0);
    calm |= sum_pawn_origins(bulk, influence, FILE_LINE, 2 * forward, twice & open, passant);
    calm |= sum_pawn_captures(bulk, influence, side, DIAGONAL_LINE, pawns, prey);
    bulk->change -= tally_sum(&influence->cost, calm);
    calm = sum_pawn_captures(bulk, influence, side, ANTIDIAGONAL_LINE, pawns, prey);
    bulk->change -= tally_sum(&influence->cost, calm);
}

// Lists the moves after which the replies must be counted, and returns their number. `replies` gets
// the replies to all the other moves together.
INLINE int list_moves_that_matter(const Board *board, ListedMove *list, uint32_t *replies) {
    Board passed = board_after_pass(board);
    int after_pass = count_moves(&passed), side = board->side;
    Restrictions limits = find_restrictions(board, find_checks(board), find_king_threats(board));
    Influence influence = find_influence(&passed);
    Bitboard movers = side_pieces(board, side), pawns = movers & type_pieces(board, PAWN);
    Bitboard odd_pawns = pawns & (limits.pinned | seventh_rank(side));
    Bulk bulk = {0, 0, 0, list};
    sum_pawn_moves(&bulk, &influence, board, pawns ^ odd_pawns, limits.open);
    UNROLLED
    for (int type = KNIGHT; type <= KING; type++) {
        ROLLED
        for (Bitboard rest = movers & type_pieces(board, type); rest;) {
            int from = pop_square(&rest);
            sum_piece_moves(&bulk, &influence, side, type, from,
                            legal_targets(board, &limits, type, from));
        }
    }
    *replies = (uint32_t)(bulk.summed * after_pass + bulk.change);
    ROLLED
    while (RARELY(odd_pawns))
        bulk.listed = list_piece_moves(board, &limits, PAWN, pop_square(&odd_pawns), false, list,
                                       bulk.listed);
    return list_special_moves(board, &limits, false, list, bulk.listed);
}

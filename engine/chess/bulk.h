// Counting the last two plies of a perft in bulk. Many moves cannot change the opponent's number of
// replies, which is then what it would be after a pass, and is worked out once for them all.
#pragma once

#include "engine/chess/movegen.h"

// Squares on which a piece's coming or going may matter to the opponent's moves.
typedef struct {
    Bitboard any_piece;
    // From these a piece of that kind attacks the king, or a square that it could go to.
    Bitboard pawn, knight, diagonal, straight, king;
    Bitboard pawn_captures;
} Sensitive;

// What the pieces of the side to move are stopped by, or would capture, or be pinned by.
INLINE Bitboard squares_in_sight(const Board *board) {
    int side = board->side, king = king_square(board, side);
    Bitboard ours = side_pieces(board, side), occupied = occupied_squares(board);
    Bitboard pushes = advance(side, ours & type_pieces(board, PAWN));
    Bitboard seen = pushes | advance(side, pushes & ~occupied & third_rank(side));
    for (Bitboard rest = ours & diagonal_sliders(board); rest;)
        seen |= slider_attacks(pop_square(&rest), occupied, SLIDES_DIAGONALLY);
    for (Bitboard rest = ours & straight_sliders(board); rest;)
        seen |= slider_attacks(pop_square(&rest), occupied, SLIDES_STRAIGHT);
    Bitboard shields = piece_attacks(side, QUEEN, king, occupied) & ours;
    seen |= piece_attacks(side, QUEEN, king, occupied ^ shields);
    Bitboard home = RANK_1 << relative_square(side, 0);
    return seen | (castling_rooks(board) & home ? home : 0);
}

// `board` is the position after the pass.
INLINE Sensitive find_sensitive(const Board *board) {
    int side = board->side, king = king_square(board, side);
    Bitboard theirs = side_pieces(board, !side), goals = king_goals(board, king);
    Bitboard occupied = occupied_squares(board) ^ square_bit(king);
    Sensitive found;
    found.pawn_captures = pawn_attacks(side, side_pieces(board, side) & type_pieces(board, PAWN));
    found.any_piece = squares_in_sight(board) | found.pawn_captures | goals;
    found.pawn = pawn_attacks(side, goals);
    found.knight = knight_attacks(king);
    found.diagonal = found.straight = found.king = 0;
    ROLLED
    while (goals) {
        int goal = pop_square(&goals);
        UNROLLED
        for (int line = RANK_LINE; line <= ANTIDIAGONAL_LINE; line++) {
            bool straight = line <= FILE_LINE;
            Bitboard rays = slide(line, goal, occupied);
            Bitboard sliders = straight ? straight_sliders(board) : diagonal_sliders(board);
            found.straight |= straight ? rays : 0;
            found.diagonal |= straight ? 0 : rays;
            found.any_piece |= square_mask(line, goal) & theirs & sliders ? rays : 0;
        }
        found.knight |= knight_attacks(goal);
        found.king |= king_attacks(goal);
    }
    return found;
}

INLINE Bitboard sensitive_to(const Sensitive *found, int type) {
    Bitboard slides = (type != ROOK ? found->diagonal : 0) | (type != BISHOP ? found->straight : 0);
    return found->any_piece | (type == PAWN     ? found->pawn
                               : type == KNIGHT ? found->knight
                               : type == KING   ? found->king
                                                : slides);
}

// Lists the moves after which the replies must be counted, and returns their number. `replies` gets
// the replies to all the other moves together.
INLINE int list_moves_that_matter(const Board *board, ListedMove *list, uint32_t *replies) {
    Board passed = board_after_pass(board);
    Sensitive found = find_sensitive(&passed);
    Restrictions limits = find_restrictions(board, find_checks(board), find_king_threats(board));
    // A double step over a square that a pawn attacks allows en passant.
    Bitboard passant_targets = advance(board->side, found.pawn_captures & third_rank(board->side));
    int count = 0, inert = 0;
    FOR_ROUNDS (type) {
        Bitboard sensitive = sensitive_to(&found, type);
        Bitboard calm = ~(sensitive | occupied_squares(board) |
                          (type == PAWN ? BACK_RANKS | passant_targets : 0));
        for (Bitboard rest = side_pieces(board, board->side) & type_pieces(board, type); rest;) {
            int from = pop_square(&rest);
            Bitboard targets = legal_targets(board, &limits, type, from);
            Bitboard skipped = has_square(sensitive, from) ? 0 : targets & calm;
            inert += bit_count(skipped);
            count = place_moves(list, count, from, targets ^ skipped,
                                is_about_to_promote(board->side, type, from) ? PROMOTION_KINDS : 0);
        }
    }
    *replies = inert ? (uint32_t)(inert * count_moves(&passed)) : 0;
    return list_special_moves(board, &limits, false, list, count);
}

// Endings against a king that is alone, or has one man left. A network learns that most are won,
// but not how to go on, since all their positions have the same result. It also misses a
// few draws.
#pragma once

#include "engine/chess/attacks.h"
#include "engine/chess/board.h"

// In the network's units. Were a known win worth far more than the network gives for other won
// positions, the engine would give material away to reach one.
enum {
    KNOWN_WIN = 1200, // plus the lead in material
    HARD_WIN = 1000,  // bishop and knight, or a queen against a piece
    KNOWN_DRAW = 1,   // 0 would leave the position to the network
    DECISIVE_LEAD = 1000,
    MATING_PAWN = 150,
    MATING_MINOR = 400,
    MATING_ROOK = 700,
    MATING_QUEEN = 1300,
    STEP_TO_EDGE = 30,
    STEP_TO_BISHOPS_CORNER = 120,
    STEP_TO_KING = 20,
    STEP_FROM_DEFENDER = 12,
};

INLINE int material_of(const Board *board, Bitboard pieces) {
    Bitboard minors = type_pieces(board, BISHOP) | type_pieces(board, KNIGHT);
    return MATING_PAWN * bit_count(pieces & type_pieces(board, PAWN)) +
           MATING_MINOR * bit_count(pieces & minors) +
           MATING_ROOK * bit_count(pieces & type_pieces(board, ROOK)) +
           MATING_QUEEN * bit_count(pieces & type_pieces(board, QUEEN));
}

// These mate a bare king by force, whatever pawns there are.
INLINE bool can_force_mate(const Board *board, Bitboard pieces) {
    Bitboard bishops = pieces & type_pieces(board, BISHOP),
             knights = pieces & type_pieces(board, KNIGHT);
    return (pieces & straight_sliders(board)) || (bishops && knights) || bit_count(knights) > 2 ||
           ((bishops & DARK_SQUARES) && (bishops & ~DARK_SQUARES));
}

INLINE int steps_between(int a, int b) {
    return abs_int(file_of(a) - file_of(b)) + abs_int(rank_of(a) - rank_of(b));
}

INLINE int steps_from_centre(int square) {
    return (abs_int(2 * file_of(square) - 7) + abs_int(2 * rank_of(square) - 7)) / 2;
}

// Away from the long diagonal between the two corners in which this bishop cannot mate.
INLINE int steps_to_bishops_corner(int square, Bitboard bishops) {
    int file = bishops & DARK_SQUARES ? file_of(square) : 7 - file_of(square);
    return abs_int(file + rank_of(square) - 7);
}

// For the stronger side, or 0. It rises as the losing king nears the place where it can be mated,
// as the kings come closer, and as a last defender is parted from its king.
INLINE int winning_score(const Board *board, int strong, int lead) {
    int king = king_square(board, strong), losing = king_square(board, !strong);
    Bitboard ours = side_pieces(board, strong) ^ square_bit(king),
             defender = side_pieces(board, !strong) ^ square_bit(losing);
    Bitboard pawns = type_pieces(board, PAWN), queens = type_pieces(board, QUEEN),
             bishops = ours & type_pieces(board, BISHOP);
    if (has_several(defender) || (defender & queens) || !can_force_mate(board, ours))
        return 0;
    int approach = -STEP_TO_KING * steps_between(king, losing),
        progress = approach + STEP_TO_EDGE * steps_from_centre(losing);
    if (!defender && bit_count(ours) == 2 && bishops && (ours & type_pieces(board, KNIGHT)))
        return HARD_WIN + approach +
               STEP_TO_BISHOPS_CORNER * steps_to_bishops_corner(losing, bishops);
    if (!defender || (lead >= DECISIVE_LEAD && has_several(ours & ~pawns)))
        return KNOWN_WIN + lead + progress;
    if (ours == queens && !pawns)
        return HARD_WIN + progress +
               STEP_FROM_DEFENDER * steps_between(losing, highest_bit(defender));
    return 0;
}

// A bare king cannot be driven from the corner of a rook's pawn by a bishop of the other colour.
INLINE bool holds_the_corner(const Board *board, int strong) {
    Bitboard ours = side_pieces(board, strong) ^ square_bit(king_square(board, strong));
    Bitboard pawns = type_pieces(board, PAWN), others = ours & ~pawns;
    if (has_several(side_pieces(board, !strong)) || !pawns ||
        ((pawns & ~FILE_A) && (pawns & ~FILE_H)))
        return false;
    const int last_rank = strong == WHITE ? 56 : 0;
    int corner = last_rank + file_of(highest_bit(pawns)), king = king_square(board, !strong);
    Bitboard other_colour = square_bit(corner) & DARK_SQUARES ? ~DARK_SQUARES : DARK_SQUARES;
    return others == (type_pieces(board, BISHOP) & other_colour) &&
           abs_int(file_of(king) - file_of(corner)) <= 1 &&
           abs_int(rank_of(king) - rank_of(corner)) <= 1;
}

// Two knights can mate a bare king only if it helps, and the search sees where it has.
INLINE bool has_only_knights(const Board *board, int strong) {
    Bitboard others = occupied_squares(board) & ~type_pieces(board, KING);
    return others == (side_pieces(board, strong) & type_pieces(board, KNIGHT)) &&
           !can_force_mate(board, others);
}

OUT_OF_LINE int ending_score(Board board) {
    int lead = material_of(&board, side_pieces(&board, WHITE)) -
               material_of(&board, side_pieces(&board, BLACK));
    int strong = lead > 0 ? WHITE : BLACK;
    bool is_drawn = holds_the_corner(&board, strong) || has_only_knights(&board, strong);
    int score = is_drawn ? KNOWN_DRAW : winning_score(&board, strong, abs_int(lead));
    return strong == board.side ? score : -score;
}

// For the side to move, or 0 if the network has to judge.
INLINE int known_ending_score(const Board *board) {
    const int king_and_one = 2;
    int fewest =
        min_int(bit_count(side_pieces(board, WHITE)), bit_count(side_pieces(board, BLACK)));
    return RARELY(fewest <= king_and_one) ? (int)lanes_first((uint32_t)ending_score(*board)) : 0;
}

// The position, moves, and playing a move by copy-make.
#pragma once

#include "engine/chess/attacks.h"

// A type's three bits are its bits in the first three planes of a board.
enum { NO_PIECE, PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING, PIECE_TYPES };
enum { BLACK_PLANE = 3, PLANES = 4 };
enum { FIFTY_MOVE_PLIES = 100, MAX_PIECES = 32 };

typedef struct {
    Bitboard planes[PLANES];
    uint16_t castling;     // files of the rooks that may castle: White's in the low byte
    uint16_t halfmoves;    // plies since a capture or a pawn move
    uint8_t side;          // to move
    uint8_t passant;       // the en-passant square; 0 unless the capture is legal
    uint8_t passant_files; // files of the pawns that may make that capture
    uint8_t unused;
} Board;

// Bits 0-5 hold the origin, 6-11 the target, 12-14 the kind. Castling is "king takes own rook".
typedef uint16_t Move;

enum { NO_MOVE = 0 };
// A promotion's kind is PROMOTION plus the new piece's distance from KNIGHT.
enum { PLAIN, CASTLING, EN_PASSANT, PROMOTION = 4, QUEEN_PROMOTION = PROMOTION + QUEEN - KNIGHT };

INLINE Move make_move(int from, int to, int kind) {
    return (Move)(from | to << 6 | kind << 12);
}
INLINE int move_from(Move move) {
    return move & 63;
}
INLINE int move_to(Move move) {
    return move >> 6 & 63;
}
INLINE int move_kind(Move move) {
    return move >> 12;
}
INLINE int promoted_type(Move move) {
    return move_kind(move) >= PROMOTION ? move_kind(move) - PROMOTION + KNIGHT : NO_PIECE;
}

INLINE Bitboard occupied_squares(const Board *board) {
    return board->planes[0] | board->planes[1] | board->planes[2];
}

INLINE Bitboard side_pieces(const Board *board, int side) {
    return board->planes[BLACK_PLANE] ^ (side == WHITE ? occupied_squares(board) : 0);
}

INLINE Bitboard type_pieces(const Board *board, int type) {
    return (type & 1 ? board->planes[0] : ~board->planes[0]) &
           (type & 2 ? board->planes[1] : ~board->planes[1]) &
           (type & 4 ? board->planes[2] : ~board->planes[2]);
}

INLINE Bitboard diagonal_sliders(const Board *board) {
    return board->planes[0] & (board->planes[1] | board->planes[2]);
}
INLINE Bitboard straight_sliders(const Board *board) {
    return board->planes[2] & ~board->planes[1];
}

INLINE int type_at(const Board *board, int square) {
    return has_square(board->planes[0], square) | has_square(board->planes[1], square) << 1 |
           has_square(board->planes[2], square) << 2;
}

INLINE int side_at(const Board *board, int square) {
    return has_square(board->planes[BLACK_PLANE], square);
}
INLINE int piece_count(const Board *board) {
    return bit_count(occupied_squares(board));
}
INLINE int king_square(const Board *board, int side) {
    return lowest_bit(type_pieces(board, KING) & side_pieces(board, side));
}

INLINE Bitboard castling_rooks(const Board *board) {
    return (board->castling & RANK_1) | (Bitboard)(board->castling >> 8) << 56;
}
INLINE uint16_t castling_rights_of(Bitboard rooks) {
    return (uint16_t)((rooks & RANK_1) | rooks >> 56 << 8);
}
INLINE int castled_king_square(int king, int rook) {
    return (king & 56) + (rook > king ? 6 : 2);
}
INLINE int castled_rook_square(int king, int rook) {
    return (king & 56) + (rook > king ? 5 : 3);
}

// The square of the pawn that an en-passant capture on `target` removes.
INLINE int passed_pawn_square(int target) {
    return target ^ 8;
}

INLINE int captured_type(const Board *board, Move move) {
    int kind = move_kind(move);
    return kind == EN_PASSANT ? PAWN : kind == CASTLING ? NO_PIECE : type_at(board, move_to(move));
}

// Captures and queen promotions: the moves that quiescence looks at.
INLINE bool is_noisy(const Board *board, Move move) {
    return move_kind(move) == EN_PASSANT || move_kind(move) == QUEEN_PROMOTION ||
           has_square(side_pieces(board, !board->side), move_to(move));
}

// Pieces of both sides that attack `square`, given these blockers.
INLINE Bitboard attackers_of(const Board *board, int square, Bitboard occupied) {
    Bitboard target = square_bit(square), black = board->planes[BLACK_PLANE];
    Bitboard pawn_squares =
        (pawn_attacks(WHITE, target) & black) | (pawn_attacks(BLACK, target) & ~black);
    return (pawn_squares & type_pieces(board, PAWN)) |
           (knight_attacks(square) & type_pieces(board, KNIGHT)) |
           (king_attacks(square) & type_pieces(board, KING)) |
           slider_attacks(square, occupied,
                          bishop_lines(square) & diagonal_sliders(board) & occupied,
                          rook_lines(square) & straight_sliders(board) & occupied);
}

INLINE void clear_squares(Board *board, Bitboard squares) {
    for (int plane = 0; plane < PLANES; plane++)
        board->planes[plane] &= ~squares;
}

INLINE void put_piece(Board *board, int side, int type, int square) {
    int code = side << BLACK_PLANE | type;
    for (int plane = 0; plane < PLANES; plane++)
        board->planes[plane] |= (Bitboard)(code >> plane & 1) << square;
}

// Records the en-passant captures on `target` that are legal. Deciding that here, once, keeps the
// generator simple and lets positions repeat exactly when the rules say they do.
INLINE void allow_en_passant(Board *board, int target) {
    Bitboard victim = square_bit(passed_pawn_square(target));
    Bitboard ours = side_pieces(board, board->side), theirs = side_pieces(board, !board->side);
    ROLLED
    for (Bitboard pawns = beside(victim) & ours & type_pieces(board, PAWN); RARELY(pawns);) {
        int from = pop_square(&pawns);
        Bitboard after = (ours | theirs) ^ victim ^ square_bit(from) ^ square_bit(target);
        if (!(attackers_of(board, king_square(board, board->side), after) & theirs & ~victim)) {
            board->passant = (uint8_t)target;
            board->passant_files |= 1 << file_of(from);
        }
    }
}

INLINE Board board_after_pass(const Board *board) {
    Board next = *board;
    next.side ^= 1;
    next.halfmoves++;
    next.passant = next.passant_files = 0;
    return next;
}

INLINE Board board_after(const Board *board, Move move) {
    Board next = board_after_pass(board);
    int side = board->side, from = move_from(move), to = move_to(move), kind = move_kind(move);
    int type = type_at(board, from);
    Bitboard touched = square_bit(from) | square_bit(to);

    if (type == PAWN || has_square(side_pieces(board, !side), to))
        next.halfmoves = 0;
    next.castling &= ~(castling_rights_of(touched) | (type == KING ? RANK_1 << 8 * side : 0));
    clear_squares(&next, touched);
    if (RARELY(kind == CASTLING)) {
        put_piece(&next, side, ROOK, castled_rook_square(from, to));
        to = castled_king_square(from, to);
    } else if (RARELY(kind == EN_PASSANT)) {
        clear_squares(&next, square_bit(passed_pawn_square(to)));
    }
    put_piece(&next, side, kind >= PROMOTION ? promoted_type(move) : type, to);
    if (type == PAWN && (from ^ to) == 16)
        allow_en_passant(&next, passed_pawn_square(to));
    return next;
}

// No sequence of legal moves can mate: a lone minor piece, or only bishops on one colour.
INLINE bool is_insufficient_material(const Board *board) {
    Bitboard others = occupied_squares(board) & ~type_pieces(board, KING);
    if (others & ~board->planes[1]) // a pawn, a rook or a queen
        return false;
    if (!has_several(others))
        return true;
    return others == type_pieces(board, BISHOP) &&
           (!(others & DARK_SQUARES) || !(others & ~DARK_SQUARES));
}

// The position, moves, and playing a move by copy-make.
#pragma once

#include "engine/chess/attacks.h"

// A type's three bits are its bits in the first three planes of a board.
enum { NO_PIECE, PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING, PIECE_TYPES };
enum { BLACK_PLANE = 3, PLANES = 4 };
enum { FIFTY_MOVE_PLIES = 100, MAX_PIECES = 32, PIECE_SQUARES = 2 * 6 * SQUARES };

typedef struct {
    Bitboard planes[PLANES];
    uint16_t castling;     // files of the rooks that may castle: White's in the low byte
    uint16_t halfmoves;    // plies since a capture or a pawn move
    uint8_t side;          // to move
    uint8_t passant;       // the en-passant square; 0 unless the capture is legal
    uint8_t passant_files; // files of the pawns that may make that capture
    uint8_t unused;
} Board;

INLINE Board empty_board(int side) {
    Board board = {{0, 0, 0, 0}, 0, 0, (uint8_t)side, 0, 0, 0};
    return board;
}

// Bits 0-5 hold the origin, 6-11 the target, 12-14 the kind. Castling is "king takes own rook".
typedef uint16_t Move;

enum { NO_MOVE = 0 };
// A promotion's kind is PROMOTION plus the new piece's distance from KNIGHT.
enum { PLAIN, CASTLING, EN_PASSANT, PROMOTION = 4, QUEEN_PROMOTION = PROMOTION + QUEEN - KNIGHT };

INLINE Move make_move(int from, int to, int kind) {
    return (Move)(from | to << 6 | kind << 12);
}
INLINE int move_from(int move) {
    return move & 63;
}
INLINE int move_to(int move) {
    return move >> 6 & 63;
}
INLINE int move_kind(int move) {
    return move >> 12;
}
INLINE int promoted_type(int move) {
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
    uint32_t two_bits =
        (bits_from(board->planes[0], square) & 1) + 2 * bits_from(board->planes[1], square);
    return (int)(((two_bits & 3) + 4 * bits_from(board->planes[2], square)) & 7);
}

// Numbers a piece on a square, from 0 to PIECE_SQUARES - 1. The side is the bit above the square.
INLINE unsigned piece_square(int side, int type, int square) {
    return (unsigned)((2 * (type - PAWN) + side) * SQUARES + square);
}

INLINE int side_at(const Board *board, int square) {
    return has_square(board->planes[BLACK_PLANE], square);
}
INLINE int piece_count(const Board *board) {
    return bit_count(occupied_squares(board));
}
INLINE int king_square(const Board *board, int side) {
    return highest_bit(type_pieces(board, KING) & side_pieces(board, side));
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
    int kind = move_kind(move), on_target = type_at(board, move_to(move));
    return kind == EN_PASSANT ? PAWN : kind == CASTLING ? NO_PIECE : on_target;
}

INLINE bool is_noisy_kind(int kind, bool target_occupied) {
    const unsigned always = 1 << EN_PASSANT | 1 << QUEEN_PROMOTION, never = 1 << CASTLING;
    return (target_occupied ? ~never : always) >> kind & 1;
}

// Captures and queen promotions: the moves that quiescence looks at.
INLINE bool is_noisy(const Board *board, int move) {
    return is_noisy_kind(move_kind(move), has_square(occupied_squares(board), move_to(move)));
}

// What a piece attacks on an empty board.
INLINE Bitboard piece_reach(int side, int type, int square) {
    return square_mask(WHITE_PAWN_STEPS + type - PAWN - (type == PAWN ? side : 0), square);
}

INLINE Bitboard piece_attacks(int side, int type, int square, Bitboard occupied) {
    const int ways_by_type = SLIDES_DIAGONALLY << 2 * BISHOP | SLIDES_STRAIGHT << 2 * ROOK |
                             (SLIDES_STRAIGHT | SLIDES_DIAGONALLY) << 2 * QUEEN;
    int ways = ways_by_type >> 2 * type & 3;
    Bitboard slides = slider_attacks(square, occupied, ways);
    return ways ? slides : piece_reach(side, type, square);
}

// Pieces of both sides that attack `square`, given these blockers.
INLINE Bitboard attackers_of(const Board *board, int square, Bitboard occupied) {
    Bitboard black = board->planes[BLACK_PLANE];
    Bitboard pawn_squares =
        (pawn_steps(WHITE, square) & black) | (pawn_steps(BLACK, square) & ~black);
    Bitboard straight = rook_lines(square) & straight_sliders(board) & occupied;
    Bitboard diagonal = bishop_lines(square) & diagonal_sliders(board) & occupied;
    int ways = (straight ? SLIDES_STRAIGHT : 0) | (diagonal ? SLIDES_DIAGONALLY : 0);
    return (pawn_squares & type_pieces(board, PAWN)) |
           (knight_attacks(square) & type_pieces(board, KNIGHT)) |
           (king_attacks(square) & type_pieces(board, KING)) |
           (slider_attacks(square, occupied, ways) & (straight | diagonal));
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

// The files of the pawns that may capture on `target` en passant.
OUT_OF_LINE int passant_files_of(Board board, int target) {
    Bitboard victim = square_bit(passed_pawn_square(target));
    Bitboard ours = side_pieces(&board, board.side), theirs = side_pieces(&board, !board.side);
    int files = 0;
    ROLLED
    for (Bitboard pawns = beside(victim) & ours & type_pieces(&board, PAWN); RARELY(pawns);) {
        int from = pop_square(&pawns);
        Bitboard after = (ours | theirs) ^ victim ^ square_bit(from) ^ square_bit(target);
        if (!(attackers_of(&board, king_square(&board, board.side), after) & theirs & ~victim))
            files |= 1 << file_of(from);
    }
    return files;
}

// Records the en-passant captures on `target` that are legal. Deciding that here, once, keeps the
// generator simple and lets positions repeat exactly when the rules say they do.
INLINE void allow_en_passant(Board *board, int target) {
    board->passant_files = (uint8_t)passant_files_of(*board, target);
    board->passant = board->passant_files ? (uint8_t)target : 0;
}

INLINE Board board_after_null_move(const Board *board) {
    Board next = *board;
    next.side ^= 1;
    next.halfmoves++;
    next.passant = next.passant_files = 0;
    return next;
}

// Ends castling, en passant or a promotion on a board whose two squares of the move are empty.
OUT_OF_LINE Board with_special_move_applied(Board next, int move) {
    int side = !next.side, from = move_from(move), to = move_to(move), type = promoted_type(move);
    if (move_kind(move) == CASTLING) {
        put_piece(&next, side, ROOK, castled_rook_square(from, to));
        to = castled_king_square(from, to);
        type = KING;
    } else if (move_kind(move) == EN_PASSANT) {
        clear_squares(&next, square_bit(passed_pawn_square(to)));
        type = PAWN;
    }
    put_piece(&next, side, type, to);
    return next;
}

INLINE Board board_after(const Board *board, int move) {
    Board next = board_after_null_move(board);
    int side = board->side, from = move_from(move), to = move_to(move), kind = move_kind(move);
    int type = type_at(board, from);
    Bitboard touched = square_bit(from) | square_bit(to);
    bool irreversible = (type == PAWN) | ((occupied_squares(board) & square_bit(to)) != 0);
    bool steps_twice = (type == PAWN) & ((from ^ to) == 16);

    next.halfmoves = irreversible ? 0 : next.halfmoves;
    next.castling &= ~(castling_rights_of(touched) | (type == KING ? 0xFF << 8 * side : 0));
    clear_squares(&next, touched);
    if (RARELY(kind != PLAIN)) {
        next.halfmoves = kind == CASTLING ? (uint16_t)(board->halfmoves + 1) : 0;
        return with_special_move_applied(next, move);
    }
    put_piece(&next, side, type, to);
    if (RARELY(steps_twice))
        allow_en_passant(&next, passed_pawn_square(to));
    return next;
}

INLINE bool has_only_minor_pieces(const Board *board) {
    return !((board->planes[0] | board->planes[2]) & ~board->planes[1]);
}

// No sequence of legal moves can mate: a lone minor piece, or only bishops on one colour.
INLINE bool is_insufficient_material(const Board *board) {
    if (!RARELY(has_only_minor_pieces(board)))
        return false;
    Bitboard others = occupied_squares(board) & ~type_pieces(board, KING);
    if (!has_several(others))
        return true;
    return others == type_pieces(board, BISHOP) &&
           (!(others & DARK_SQUARES) || !(others & ~DARK_SQUARES));
}

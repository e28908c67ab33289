// Fully legal move generation. The lanes take a piece each and place its moves by a prefix sum.
#pragma once

#include "engine/chess/board.h"

// Games never pass 218 moves, but a composed position may have a king and 15 queens.
enum { MAX_MOVES = 416 };

// A move in the low half; the search keeps its ordering score in the high half.
typedef uint32_t ListedMove;

// What restricts the side to move.
typedef struct {
    Bitboard checkers, pinned;
} Checks;

INLINE Checks find_checks(const Board *board) {
    int king = king_square(board, board->side);
    Bitboard theirs = side_pieces(board, !board->side), occupied = occupied_squares(board);
    Bitboard snipers = theirs & ((bishop_lines(king) & diagonal_sliders(board)) |
                                 (rook_lines(king) & straight_sliders(board)));
    Checks checks;
    checks.pinned = 0;
    checks.checkers =
        theirs & ((knight_attacks(king) & type_pieces(board, KNIGHT)) |
                  (pawn_attacks(board->side, square_bit(king)) & type_pieces(board, PAWN)));
    ROLLED
    while (snipers) {
        int sniper = pop_square(&snipers);
        Bitboard shield = between(king, sniper) & occupied;
        checks.checkers |= shield ? 0 : square_bit(sniper);
        checks.pinned |= has_several(shield) ? 0 : shield & ~theirs;
    }
    return checks;
}

// The attacks of a knight, bishop, rook or queen.
INLINE Bitboard officer_attacks(const Board *board, int square, Bitboard occupied) {
    if (has_square(type_pieces(board, KNIGHT), square))
        return knight_attacks(square);
    return slider_attacks(square, occupied, has_square(diagonal_sliders(board), square) ? ~0ULL : 0,
                          has_square(straight_sliders(board), square) ? ~0ULL : 0);
}

// Every square that the opponent attacks, seeing through the king of the side to move.
INLINE Bitboard find_threats(const Board *board) {
    Bitboard theirs = side_pieces(board, !board->side);
    Bitboard pawns = type_pieces(board, PAWN), kings = type_pieces(board, KING);
    Bitboard occupied = occupied_squares(board) & ~(kings & ~theirs), threats = 0;
    ROLLED
    for (Bitboard officers = lane_share(theirs & ~pawns & ~kings); officers;)
        threats |= officer_attacks(board, pop_square(&officers), occupied);
    return lanes_or64(threats) | pawn_attacks(!board->side, theirs & pawns) |
           king_attacks(lowest_bit(theirs & kings));
}

// Where pieces other than the king may go at all: in check, onto the checker or in its way.
INLINE Bitboard open_targets(const Board *board, Checks checks, int king) {
    if (!RARELY(checks.checkers))
        return ~side_pieces(board, board->side);
    if (has_several(checks.checkers))
        return 0;
    bool slides = checks.checkers & (diagonal_sliders(board) | straight_sliders(board));
    return checks.checkers | (slides ? between(king, lowest_bit(checks.checkers)) : 0);
}

INLINE Bitboard pawn_targets(const Board *board, int from) {
    int side = board->side;
    Bitboard ahead = advance(side, square_bit(from)), empty = ~occupied_squares(board);
    Bitboard third_rank = RANK_1 << relative_square(side, 16);
    return (ahead & empty) | (advance(side, ahead & empty & third_rank) & empty) |
           (beside(ahead) & side_pieces(board, !side));
}

// Everything that the targets of one piece depend on.
typedef struct {
    Bitboard open, pinned, threats;
    int king;
} Restrictions;

INLINE Restrictions find_restrictions(const Board *board, Checks checks, Bitboard threats) {
    Restrictions limits;
    limits.king = king_square(board, board->side);
    limits.open = open_targets(board, checks, limits.king);
    limits.pinned = checks.pinned;
    limits.threats = threats;
    return limits;
}

// The legal targets of the piece on `from`, leaving out castling and en passant.
INLINE Bitboard legal_targets(const Board *board, const Restrictions *limits, int from) {
    if (from == limits->king)
        return king_attacks(from) & ~side_pieces(board, board->side) & ~limits->threats;
    Bitboard targets = has_square(type_pieces(board, PAWN), from)
                           ? pawn_targets(board, from)
                           : officer_attacks(board, from, occupied_squares(board));
    if (RARELY(has_square(limits->pinned, from)))
        targets &= line_through(limits->king, from);
    return targets & limits->open;
}

// The rooks with which the side to move can castle now.
INLINE Bitboard castling_partners(const Board *board, const Restrictions *limits) {
    Bitboard partners = 0;
    int king = limits->king;
    // A pinned rook stands between its king and a slider on the back rank (Chess960 only).
    ROLLED
    for (Bitboard rooks = castling_rooks(board) & side_pieces(board, board->side) & ~limits->pinned;
         rooks;) {
        int rook = pop_square(&rooks);
        Bitboard king_path = square_range(king, castled_king_square(king, rook));
        Bitboard rook_path = square_range(rook, castled_rook_square(king, rook));
        Bitboard others = occupied_squares(board) ^ square_bit(king) ^ square_bit(rook);
        if (!((king_path | rook_path) & others) && !(king_path & limits->threats))
            partners |= square_bit(rook);
    }
    return partners;
}

INLINE Bitboard passant_capturers(const Board *board) {
    return (Bitboard)board->passant_files << (passed_pawn_square(board->passant) & 56);
}

INLINE Bitboard promoting_pawns(const Board *board) {
    return type_pieces(board, PAWN) & RANK_1 << relative_square(board->side, 48);
}

// Appends one piece's moves on every lane; `promotions` is how many a target yields, or 0.
INLINE int place_moves(ListedMove *list, int count, int from, Bitboard targets, int promotions) {
    uint32_t mine = (uint32_t)(bit_count(targets) * max_int(promotions, 1));
    ListedMove *at = list + count + lanes_sum_before(mine);
    if (RARELY(promotions)) {
        ROLLED
        while (targets) {
            ROLLED
            for (int to = pop_square(&targets), i = 0; i < promotions; i++)
                *at++ = make_move(from, to, QUEEN_PROMOTION - i);
        }
    } else {
        ROLLED
        while (targets)
            *at++ = make_move(from, pop_square(&targets), PLAIN);
    }
    return count + (int)lanes_sum(mine);
}

INLINE int place_single_move(ListedMove *list, int count, Move move) {
    if (is_first_lane())
        list[count] = move;
    return count + 1;
}

// Pieces that may have a noisy move. Leaving out the idle pawns saves a CPU most of its rounds.
INLINE Bitboard noisy_movers(const Board *board) {
    Bitboard capturing = pawn_attacks(!board->side, side_pieces(board, !board->side));
    return ~type_pieces(board, PAWN) | capturing | promoting_pawns(board);
}

// Lists all legal moves, or only the captures and queen promotions, and returns their number.
// For noisy moves, `threats` needs to be right only on the enemy pieces next to the king.
INLINE int generate_moves(const Board *board, Checks checks, Bitboard threats, bool noisy_only,
                          ListedMove *list) {
    Restrictions limits = find_restrictions(board, checks, threats);
    Bitboard wanted = noisy_only ? side_pieces(board, !board->side) : ~0ULL;
    Bitboard movers =
        lane_share(side_pieces(board, board->side) & (noisy_only ? noisy_movers(board) : ~0ULL));
    int count = 0;
    lanes_sync();
    do {
        int from = 0, promotions = 0;
        Bitboard targets = 0;
        if (movers) {
            from = pop_square(&movers);
            if (has_square(promoting_pawns(board), from))
                promotions = noisy_only ? 1 : 4;
            targets = legal_targets(board, &limits, from) & (promotions ? ~0ULL : wanted);
        }
        count = place_moves(list, count, from, targets, promotions);
    } while (lanes_share_remains(movers));

    ROLLED
    for (Bitboard pawns = passant_capturers(board); RARELY(pawns);)
        count = place_single_move(list, count,
                                  make_move(pop_square(&pawns), board->passant, EN_PASSANT));
    ROLLED
    for (Bitboard rooks = noisy_only ? 0 : castling_partners(board, &limits); rooks;)
        count =
            place_single_move(list, count, make_move(limits.king, pop_square(&rooks), CASTLING));
    lanes_sync();
    return count;
}

INLINE int generate_all_moves(const Board *board, ListedMove *list) {
    return generate_moves(board, find_checks(board), find_threats(board), false, list);
}

// The number of legal moves, without listing them.
INLINE int count_moves(const Board *board) {
    Restrictions limits = find_restrictions(board, find_checks(board), find_threats(board));
    uint32_t count = 0;
    for (Bitboard movers = lane_share(side_pieces(board, board->side)); movers;) {
        int from = pop_square(&movers);
        int targets = bit_count(legal_targets(board, &limits, from));
        count += (uint32_t)(has_square(promoting_pawns(board), from) ? 4 * targets : targets);
    }
    return (int)lanes_sum(count) + bit_count(passant_capturers(board)) +
           bit_count(castling_partners(board, &limits));
}

// Whether any 16 bits, such as a move from the table, are a legal move here.
INLINE bool is_legal(const Board *board, Checks checks, Bitboard threats, Move move) {
    int from = move_from(move), to = move_to(move), kind = move_kind(move);
    if (!has_square(side_pieces(board, board->side), from))
        return false;
    Restrictions limits = find_restrictions(board, checks, threats);
    if (RARELY(kind == EN_PASSANT))
        return to == board->passant && has_square(passant_capturers(board), from);
    if (RARELY(kind == CASTLING))
        return from == limits.king && has_square(castling_partners(board, &limits), to);
    bool promotes = kind >= PROMOTION && kind <= QUEEN_PROMOTION;
    bool kind_fits = has_square(promoting_pawns(board), from) ? promotes : kind == PLAIN;
    return kind_fits && has_square(legal_targets(board, &limits, from), to);
}

// How the number of legal moves depends on where the other side's pieces stand. Throughout, the
// board is the one after a pass: "ours" are the pieces whose moves are counted, and an "intruder"
// is a piece of the other side, which is about to move.
#pragma once

#include "engine/chess/movegen.h"
#include "engine/chess/tally.h"

// Squares where an intruder's coming or going may change checks, pins, king moves, castling or
// promotions.
typedef struct {
    Bitboard any_piece;
    // From these a piece of that kind checks or pins, or attacks a square that the king could go
    // to.
    Bitboard pawn, knight, diagonal, straight, king;
} Sensitive;

typedef struct {
    // How many moves fewer we have with an intruder on a square than without, plus a constant that
    // keeps it positive. On a square of ours, the intruder has captured.
    Tally cost;
    // An intruder that moves from these along that line meets the same ray, or the same pawn's
    // path, at both ends of its move. The two costs then depend on each other.
    Bitboard crossed[LINE_KINDS];
    Sensitive sensitive;
    Bitboard pawns; // those whose moves are in the cost
} Influence;

// What the steps below share.
typedef struct {
    Bitboard ours, theirs, empty;
    Bitboard free;  // our pieces that are not pinned
    Bitboard goals; // where our king could go, were nothing attacked
} Survey;

// Returns our pinned pieces. One move takes at most one piece from between a slider and the king.
INLINE Bitboard sense_pins(Sensitive *found, const Board *board, const Survey *survey, int king) {
    Bitboard snipers = survey->theirs & ((bishop_lines(king) & diagonal_sliders(board)) |
                                         (rook_lines(king) & straight_sliders(board)));
    Bitboard pinned = 0;
    ROLLED
    while (snipers) {
        Bitboard path = between(king, pop_square(&snipers));
        Bitboard shields = path & survey->ours, screens = path & survey->theirs;
        if (has_several(shields) || has_several(screens))
            continue;
        found->any_piece |= screens ? screens : path;
        pinned |= screens ? 0 : shields;
    }
    return pinned;
}

// The squares from which a slider checks or pins.
INLINE Bitboard pinning_squares(const Survey *survey, int king, int ways) {
    Bitboard shields = slider_attacks(king, ~survey->empty, ways) & survey->ours;
    return slider_attacks(king, ~survey->empty ^ shields, ways);
}

INLINE Sensitive sense_around_king(const Board *board, const Survey *survey, int king) {
    Bitboard home = RANK_1 << relative_square(board->side, 0);
    Bitboard guarded = survey->goals | square_bit(king);
    Sensitive found;
    found.any_piece = king_attacks(king) | (castling_rooks(board) & home ? home : 0);
    found.pawn = pawn_attacks(board->side, guarded);
    found.knight = knight_spread(guarded);
    found.king = king_spread(survey->goals);
    found.diagonal = pinning_squares(survey, king, SLIDES_DIAGONALLY);
    found.straight = pinning_squares(survey, king, SLIDES_STRAIGHT);
    return found;
}

// A pawn's moves cost its own square, and its pushes those in its way. Its captures are a gain.
INLINE void weigh_pawns(Influence *found, int side, const Survey *survey) {
    Bitboard pawns = found->pawns, ahead = advance(side, pawns);
    Bitboard two_ahead = advance(side, ahead & survey->empty & third_rank(side));
    Bitboard before_empty = advance(!side, survey->empty);
    Bitboard one_push = ((ahead | two_ahead) & ~survey->ours) | (pawns & before_empty);
    Bitboard second_push = (ahead & third_rank(side) & ~survey->ours & before_empty) |
                           advance(!side, advance(!side, two_ahead & survey->empty));
    Bitboard behind_prey = advance(!side, survey->theirs);
    tally_add(&found->cost, count_of_both(one_push, second_push), ALL_SQUARES, ~stepped(ahead, 1));
    tally_add(&found->cost, count_of_both(stepped(behind_prey, 1), stepped(behind_prey, -1)), pawns,
              ~stepped(ahead, -1));
    found->crossed[FILE_LINE] = ahead | two_ahead;
}

// A knight's moves cost its own square, and it gains a move where it defends.
INLINE void weigh_knight(Influence *found, const Survey *survey, int knight) {
    Bitboard attacks = knight_attacks(knight), square = square_bit(knight);
    int moves = bit_count(attacks & ~survey->ours);
    // Eight moves do not fit three bits, so that rare knight is left to the full count.
    SmallCounts counts = {moves & 1 ? square : 0, moves & 2 ? square : 0, moves & 4 ? square : 0};
    found->cost.overflowed |= moves & 8 ? square : 0;
    tally_add(&found->cost, counts, ALL_SQUARES, ~(attacks & survey->ours));
}

// An intruder on a ray, or on its slider, cuts off what lies behind. A defended one is a gain.
INLINE void weigh_rays(Influence *found, const Survey *survey, int line, Bitboard sliders,
                       const Passage *way, const Passage *back) {
    Bitboard rays = rays_from(way, sliders);
    tally_add(&found->cost, ray_lengths(back, ~survey->ours), sliders | (rays & ~survey->ours),
              ~(rays & survey->ours));
    found->crossed[line] |= rays;
}

// What both a goal and a slider of theirs see, from opposite sides, opens or closes an attack.
INLINE void sense_rays(Sensitive *found, const Survey *survey, int line, Bitboard sliders,
                       const Passage *way, const Passage *back) {
    Bitboard from_goals = rays_from(way, survey->goals);
    found->any_piece |= from_goals & rays_from(back, sliders) & ~survey->ours;
    found->straight |= line <= FILE_LINE ? from_goals : 0;
    found->diagonal |= line <= FILE_LINE ? 0 : from_goals;
}

INLINE void study_line(Influence *found, const Board *board, const Survey *survey, int line) {
    Bitboard sliders = line <= FILE_LINE ? straight_sliders(board) : diagonal_sliders(board);
    Passage up = find_passage(survey->empty, line_direction(line));
    Passage down = find_passage(survey->empty, -line_direction(line));
    weigh_rays(found, survey, line, sliders & survey->free, &up, &down);
    weigh_rays(found, survey, line, sliders & survey->free, &down, &up);
    sense_rays(&found->sensitive, survey, line, sliders & survey->theirs, &up, &down);
    sense_rays(&found->sensitive, survey, line, sliders & survey->theirs, &down, &up);
}

INLINE Influence find_influence(const Board *board) {
    int side = board->side, king = king_square(board, side);
    Survey survey = {side_pieces(board, side), side_pieces(board, !side), ~occupied_squares(board),
                     0, king_goals(board, king)};
    Influence found = {{{0}, 0}, {0}, sense_around_king(board, &survey, king), 0};
    survey.free = survey.ours & ~sense_pins(&found.sensitive, board, &survey, king);

    Bitboard pawns = survey.free & type_pieces(board, PAWN);
    Bitboard promoting = pawns & seventh_rank(side), promotions = advance(side, promoting);
    found.pawns = pawns ^ promoting;
    weigh_pawns(&found, side, &survey);
    ROLLED
    for (Bitboard knights = survey.free & type_pieces(board, KNIGHT); knights;)
        weigh_knight(&found, &survey, pop_square(&knights));
    UNROLLED
    for (int line = 0; line < LINE_KINDS; line++)
        study_line(&found, board, &survey, line);
    found.sensitive.any_piece |=
        promoting | promotions | beside(promotions) | found.cost.overflowed;
    return found;
}

INLINE Bitboard sensitive_to(const Sensitive *found, int type) {
    Bitboard slides = (type != ROOK ? found->diagonal : 0) | (type != BISHOP ? found->straight : 0);
    return found->any_piece | (type == PAWN     ? found->pawn
                               : type == KNIGHT ? found->knight
                               : type == KING   ? found->king
                                                : slides);
}

// Correction history: by how much the static evaluation has been wrong in similar positions.
#pragma once

#include "engine/search/history.h"

enum { BY_PAWNS = BLACK + 1, BY_MOVES }; // kinds of correction, after those by each side
enum { CORRECTION_MAX = 1024, CORRECTION_STEP_MAX = CORRECTION_MAX / 4, CORRECTION_UNIT = 512 };

// The evaluation's errors are remembered by the pawns, by each side's other pieces, and by the
// last two moves.
ONE_COPY unsigned correction_place(NEAR_POINTER(const Frame) frame, int kind) {
    const Board *board = &frame->board;
    Bitboard pawns = type_pieces(board, PAWN), black = board->planes[BLACK_PLANE];
    Bitboard non_pawns = (kind == WHITE ? ~black : black) & ~pawns;
    uint32_t moves = (uint32_t)frame->continuation * CONTINUATIONS + frame->earlier_continuation;
    uint64_t pieces = partial_key(board, kind == BY_PAWNS ? pawns : non_pawns);
    uint32_t place =
        (uint32_t)((kind == BY_MOVES ? moves : pieces) * HASH_ROOT_3 >> (64 - CORRECTION_BITS));
    return (unsigned)(2 * kind + board->side) << CORRECTION_BITS | place;
}

INLINE int16_t *correction_counter(const Searcher *searcher, const Frame *frame, int kind) {
    return searcher->corrections + correction_place(frame, kind);
}

INLINE void prefetch_corrections(const Searcher *searcher, const Frame *frame) {
    for (int kind = 0; kind < CORRECTION_KINDS; kind++)
        prefetch(correction_counter(searcher, frame, kind));
}

// This lane's part of the correction. Fetching it before the network runs hides the wait.
INLINE uint32_t partial_correction(const Searcher *searcher, const Frame *frame) {
    uint32_t sum = 0;
    FOR_LANES (kind, CORRECTION_KINDS)
        sum += (uint32_t)shared_load16(correction_counter(searcher, frame, kind));
    return sum;
}

// A score fades as the fifty-move rule comes near.
INLINE int corrected_eval(const Frame *frame, uint32_t share) {
    int faded = frame->raw_eval *
                (EVAL_FADING_PLIES - min_int(frame->board.halfmoves, FIFTY_MOVE_PLIES)) /
                EVAL_FADING_PLIES;
    return faded + (int32_t)lanes_sum(share) * CORRECTION_WEIGHT / CORRECTION_UNIT;
}

OUT_OF_LINE void apply_correction_bonus(NEAR_POINTER(const Searcher) searcher,
                                        NEAR_POINTER(const Frame) frame) {
    if (lanes_agree(frame->best_move && is_noisy_at(frame, frame->best_move)))
        return;
    int change = clamp_int((frame->best - frame->eval) * frame->depth / CORRECTION_BONUS_DIVISOR,
                           -CORRECTION_STEP_MAX, CORRECTION_STEP_MAX);
    FOR_LANES (kind, CORRECTION_KINDS) {
        int16_t *counter = correction_counter(searcher, frame, kind);
        shared_store16(counter, with_gravity(shared_load16(counter), change, CORRECTION_MAX));
    }
}

// Learns from a search whose result says on which side of the evaluation the truth lies, unless a
// capture explains the difference.
INLINE void update_correction_history(const Searcher *searcher, const Frame *frame, int bound) {
    bool telling = bound_settles(bound, frame->best, frame->eval);
    if (telling & !in_check(frame))
        apply_correction_bonus(searcher, frame);
}

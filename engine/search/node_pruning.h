// Ending a node, or cutting it short, by its static evaluation: parts 7 and 8 of the list in
// search.h. `estimate` is that evaluation, or a TT score that is nearer the truth.
#pragma once

#include "engine/search/static_eval.h"

INLINE bool may_prune_node(const Frame *frame) {
    bool may_be_mated = frame->confined & (frame->node_depth >= MATE_UNPRUNED_DEPTH);
    return !(frame->pv_node | in_check(frame) | is_decisive(frame->node_beta) | may_be_mated);
}

// 7. Reverse futility pruning (RFP): near the leaves, a position far above beta will stay there. It
// takes more where the evaluation has often been wrong.
INLINE bool rfp_prunes(const Frame *frame, int estimate) {
    int margin = max_int(RFP_MARGIN * frame->node_depth - RFP_IMPROVING * frame->improving, 0) +
                 abs_int(frame->eval - frame->raw_eval) * RFP_CORRECTION_SIXTEENTHS / 16;
    return (frame->node_depth <= RFP_DEPTH) & (estimate - margin >= frame->node_beta) &
           !frame->tt_pv;
}

// 8. Null-move pruning: a position that holds beta even without a move needs no real search.
INLINE bool wants_null_move(const Frame *frame, int estimate) {
    int margin = NULL_MOVE_MARGIN - NULL_MOVE_MARGIN_PER_DEPTH * frame->node_depth;
    return (frame->node_depth >= NULL_MOVE_DEPTH) & (estimate >= frame->node_beta) &
           (frame->eval - margin >= frame->node_beta);
}

// Not twice in a row, nor with pawns alone, where zugzwang is too common. The score comes back to
// resume_after_null_move().
OUT_OF_LINE int try_null_move(NEAR_POINTER(Frame) frame, int estimate) {
    const Board *board = &frame->board;
    Bitboard non_pawns =
        side_pieces(board, board->side) & ~type_pieces(board, PAWN) & ~type_pieces(board, KING);
    if (!non_pawns || !follows_real_move(frame))
        return STEP_NEXT_PHASE;
    int depth = frame->node_depth, beta = frame->node_beta;
    int reduction =
        NULL_MOVE_REDUCTION + depth / NULL_MOVE_DEPTH_DIVISOR +
        min_int((estimate - beta) / NULL_MOVE_SURPLUS_DIVISOR, NULL_MOVE_MAX_SURPLUS_PLIES);
    frame->current = NO_MOVE;
    frame->alpha = (int16_t)(beta - 1);
    frame->full_depth = (int16_t)(depth - reduction);
    return STEP_PLAY;
}

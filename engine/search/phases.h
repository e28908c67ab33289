// The trial searches that a node may run before its main move loop: parts 8 and 10 of the list in
// search.h. A trial is a phase of the node's own frame, where a recursive search would call itself.
#pragma once

#include "engine/search/node.h"

// Ends the node as a cut-off that a shortcut has shown, stored at the node's full depth.
INLINE int cut_off_with(Frame *frame, int score) {
    frame->phase = PHASE_VERIFY_NULL_MOVE; // anything but the main loop, whose result teaches
    frame->depth = frame->node_depth;
    frame->best = (int16_t)(is_decisive(score) ? (int)frame->node_beta : score);
    frame->best_move = NO_MOVE;
    return STEP_STORE;
}

// 8. Null-move verification: deep in a search a null move is trusted only if a real move does as
// well, or zugzwang would stay unseen.
OUT_OF_LINE int resume_after_null_move(NEAR_POINTER(Frame) frame, int score) {
    int beta = frame->node_beta;
    if (score < beta)
        return STEP_NEXT_PHASE;
    if (frame->node_depth >= NULL_MOVE_VERIFY_DEPTH)
        return begin_loop(frame, PHASE_VERIFY_NULL_MOVE, max_int(frame->full_depth, 1), beta - 1,
                          beta);
    return cut_off_with(frame, score);
}

// 10. Singular extension: if every other move falls well short of the TT move, that one deserves a
// deeper look.
INLINE bool wants_singular_test(const Searcher *searcher, const Frame *frame) {
    bool tt_move_is_strong = (frame->tt_move != NO_MOVE) & ((frame->tt_bound & BOUND_LOWER) != 0) &
                             (frame->tt_depth >= frame->node_depth - SINGULAR_TT_DEPTH_SLACK) &
                             !is_decisive(frame->tt_score);
    return (frame->phase < PHASE_SINGULAR) & (frame->node_depth >= SINGULAR_DEPTH) &
           (searcher->ply > 0) & may_extend(searcher) & tt_move_is_strong;
}

// One, or more if the TT move is far ahead of all others.
INLINE int singular_plies(const Frame *frame) {
    int lead = frame->beta - frame->best;
    if (frame->pv_node | (frame->double_extensions >= DOUBLE_EXTENSION_LIMIT) |
        (lead <= DOUBLE_EXTENSION_MARGIN))
        return 1;
    return lanes_agree(lead > TRIPLE_EXTENSION_MARGIN && !is_noisy_at(frame, frame->tt_move)) ? 3
                                                                                              : 2;
}

// A singular TT move is extended. If it is not singular, and two moves beat beta, one of them
// surely will at full depth (multi-cut). Or else, where a cut-off is likely, the other moves get
// their turn sooner (negative extension).
INLINE int end_singular_test(Searcher *searcher, Frame *frame) {
    int extension = 0, score = is_decisive(frame->best) ? frame->beta : frame->best;
    if (frame->best < frame->beta)
        extension = singular_plies(frame);
    else if (score >= frame->node_beta && !frame->pv_node)
        return return_score(searcher, score);
    else if (frame->tt_score >= frame->node_beta || frame->cut_node)
        extension = -NEGATIVE_EXTENSION;
    frame->singular_extension = (int8_t)extension;
    return STEP_NEXT_PHASE;
}

typedef struct {
    int phase, depth, alpha, beta;
} Loop;

// The trial that is due, or else the main loop as it is given.
OUT_OF_LINE Loop choose_loop(NEAR_POINTER(const Searcher) searcher, NEAR_POINTER(const Frame) frame,
                             Loop loop) {
    if (frame->phase == PHASE_MAIN && wants_to_anticipate(searcher, frame)) {
        loop.phase = PHASE_ANTICIPATE;
        loop.alpha = expected_score(searcher, frame);
    } else if (wants_singular_test(searcher, frame)) {
        loop.phase = PHASE_SINGULAR;
        loop.beta = frame->tt_score - loop.depth * SINGULAR_MARGIN_SIXTEENTHS / 16;
        loop.alpha = loop.beta - 1;
        loop.depth = (loop.depth - 1) / 2;
    }
    return loop;
}

// Begins the loop that follows frame->phase, where PHASE_MAIN means that none has run yet.
INLINE int step_next_phase(const Searcher *searcher, Frame *frame) {
    Loop loop = {PHASE_MAIN, frame->node_depth, frame->node_alpha, frame->node_beta};
    bool may_anticipate = in_team(searcher) && frame->pv_node;
    if (RARELY(may_anticipate | (loop.depth >= SINGULAR_DEPTH)))
        loop = choose_loop(searcher, frame, loop);
    return begin_loop(frame, loop.phase, loop.depth, loop.alpha, loop.beta);
}

// A trial that has not ended the node leads to the next phase.
OUT_OF_LINE int end_trial(NEAR_POINTER(Searcher) searcher, NEAR_POINTER(Frame) frame, bool cut) {
    if (frame->phase == PHASE_SINGULAR)
        return end_singular_test(searcher, frame);
    if (!cut | (frame->phase == PHASE_ANTICIPATE))
        return STEP_NEXT_PHASE;
    return cut_off_with(frame, frame->best);
}

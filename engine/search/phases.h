// The order of a node's move loops, and what each one's result means. A trial loop runs in the
// node's own frame, where a recursive search would call itself.
#pragma once

#include "engine/search/node.h"

INLINE int probcut_beta(const Frame *frame) {
    return frame->node_beta + PROBCUT_MARGIN;
}

// A capture that beats beta by a wide margin at a low depth will very likely beat it at full depth.
INLINE bool wants_probcut(const Frame *frame) {
    bool table_disagrees = (frame->hint_bound != BOUND_NONE) &
                           (frame->hint_depth > frame->node_depth - PROBCUT_REDUCTION) &
                           (frame->hint_score < probcut_beta(frame));
    return (frame->phase < PHASE_PROBCUT) & (frame->node_depth >= PROBCUT_DEPTH) &
           !frame->principal & !in_check(frame) & !is_decisive(frame->node_beta) & !table_disagrees;
}

// If every other move falls well short of the table's move, that one deserves a deeper look.
INLINE bool wants_singular_test(const Searcher *searcher, const Frame *frame) {
    const int hint_depth_slack = 3;
    bool hint_is_strong = (frame->hint != NO_MOVE) & ((frame->hint_bound & BOUND_LOWER) != 0) &
                          (frame->hint_depth >= frame->node_depth - hint_depth_slack) &
                          !is_decisive(frame->hint_score);
    return (frame->phase < PHASE_SINGULAR) & (frame->node_depth >= SINGULAR_DEPTH) &
           (searcher->ply > 0) & (searcher->ply < 2 * searcher->window.depth) & hint_is_strong;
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
    } else if (wants_probcut(frame)) {
        loop.phase = PHASE_PROBCUT;
        loop.beta = probcut_beta(frame);
        loop.alpha = loop.beta - 1;
        loop.depth -= PROBCUT_REDUCTION - 1;
    } else if (wants_singular_test(searcher, frame)) {
        loop.phase = PHASE_SINGULAR;
        loop.beta = frame->hint_score - loop.depth * SINGULAR_MARGIN_SIXTEENTHS / 16;
        loop.alpha = loop.beta - 1;
        loop.depth = (loop.depth - 1) / 2;
    }
    return loop;
}

// Begins the loop that follows frame->phase, where PHASE_MAIN means that none has run yet.
INLINE int step_next_phase(const Searcher *searcher, Frame *frame) {
    Loop loop = {PHASE_MAIN, frame->node_depth, frame->node_alpha, frame->node_beta};
    bool may_anticipate = in_team(searcher) && frame->principal;
    if (RARELY(may_anticipate | (loop.depth >= min_int(PROBCUT_DEPTH, SINGULAR_DEPTH))))
        loop = choose_loop(searcher, frame, loop);
    return begin_loop(frame, loop.phase, loop.depth, loop.alpha, loop.beta);
}

// Ends the node as a cut-off that a shortcut has shown, stored at the node's full depth.
INLINE int cut_off_with(Frame *frame, int score) {
    frame->phase = PHASE_VERIFY_PASS; // anything but the main loop, whose result teaches
    frame->depth = frame->node_depth;
    frame->best = (int16_t)(is_decisive(score) ? (int)frame->node_beta : score);
    frame->best_move = NO_MOVE;
    return STEP_STORE;
}

// Deep in a search a pass is trusted only if a real move does as well, or zugzwang would stay
// unseen.
OUT_OF_LINE int resume_after_pass(NEAR_POINTER(Frame) frame, int score) {
    int beta = frame->node_beta;
    if (score < beta)
        return STEP_NEXT_PHASE;
    if (frame->node_depth >= NULL_MOVE_VERIFY_DEPTH)
        return begin_loop(frame, PHASE_VERIFY_PASS, max_int(frame->full_depth, 1), beta - 1, beta);
    return cut_off_with(frame, score);
}

INLINE int end_singular_test(Searcher *searcher, Frame *frame) {
    if (frame->best < frame->beta) {
        bool far_ahead = !frame->principal && frame->best < frame->beta - DOUBLE_EXTENSION_MARGIN &&
                         frame->double_extensions < DOUBLE_EXTENSION_LIMIT;
        frame->hint_extension = far_ahead ? 2 : 1;
    } else if (frame->beta >= frame->node_beta && !frame->principal) {
        return leave_with(searcher, frame->beta); // two moves cut off, so surely one of them will
    } else if (frame->hint_score >= frame->node_beta || frame->expects_cut) {
        frame->hint_extension = -2;
    }
    return STEP_NEXT_PHASE;
}

OUT_OF_LINE int end_trial(NEAR_POINTER(Searcher) searcher, NEAR_POINTER(Frame) frame, bool cut) {
    if (frame->phase == PHASE_SINGULAR)
        return end_singular_test(searcher, frame);
    if (!cut | (frame->phase == PHASE_ANTICIPATE))
        return STEP_NEXT_PHASE;
    return frame->phase == PHASE_PROBCUT ? STEP_STORE : cut_off_with(frame, frame->best);
}

INLINE int step_end_loop(Searcher *searcher, Frame *frame) {
    bool cut = frame->best >= frame->beta;
    if (cut & (frame->phase != PHASE_QUIESCENCE) & (frame->phase != PHASE_PROBCUT))
        learn_from_cutoff(searcher, frame);
    if (RARELY(frame->phase > PHASE_QUIESCENCE))
        return end_trial(searcher, frame, cut);
    // In a team, moves are pruned before the first has turned out to lose. All that is known of
    // them is that they do not raise alpha.
    if (in_team(searcher) && frame->best == SCORE_NOT_LOST)
        frame->best = frame->alpha;
    return STEP_STORE;
}

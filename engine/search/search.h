// The search, written once for a CPU thread and a GPU warp: a state machine over an explicit stack.
// It uses integers only, so that both visit exactly the same nodes.
//
// Each step is a function that returns the next. A node goes through them from top to bottom:
//
//   STEP_ENTER       node.h        1. Draws
//                                  2. Mate distance pruning
//                                  3. Tablebase probe
//                                  4. TT probe, internal iterative reduction, TT cut-off
//                                  5. Static evaluation, which is the score at the horizon
//                                  6. Quiescence search, at depth 0
//               node_pruning.h     7. Reverse futility pruning
//                                  8. Null-move pruning
//                    node.h        9. Singular extension with no test
//   STEP_NEXT_PHASE  phases.h     10. Singular extension, multi-cut
//   STEP_GENERATE    generate.h   11. Move generation and ordering; mate and stalemate
//   STEP_PICK        move_loop.h  12. The next move
//                    pruning.h    13. Late move, futility, history and SEE pruning
//   STEP_PLAY        move_loop.h  14. Check extension, late move reductions
//   STEP_DESCEND                  15. Principal variation search: on to the child's STEP_ENTER
//   STEP_RETURN                   16. The child's score: search again, cut off, or back to 12
//   STEP_END_LOOP    node_end.h   17. History update
//   STEP_STORE                    18. Correction history, TT store: on to the parent's STEP_RETURN
//
// The singular test runs 11 to 17 with a window and depth of its own, before the main loop does.
// The root's steps are in iterative_deepening.h, and mate_search.h says when less is pruned to find
// mates.
#pragma once

#include "engine/search/iterative_deepening.h"
#include "engine/search/node_end.h"

// Passing over a move or leaving a node is quick, so a round has room for more than one.
enum { CHOICES_PER_ROUND = 5 };

INLINE Frame *top_frame(Searcher *searcher) {
    return &searcher->frames[searcher->ply];
}

// A round of the search has three parts. Each takes the steps that fall due, in the order in which
// they usually follow one another, and returns the next.

INLINE int open_node(Searcher *searcher, int step) {
    Frame *frame = top_frame(searcher);
    if (step == STEP_ENTER)
        step = step_enter(searcher, frame);
    return step == STEP_NEXT_PHASE ? step_next_phase(searcher, frame) : step;
}

INLINE int choose_move(Searcher *searcher, int step) {
    Frame *frame = top_frame(searcher);
    if (step == STEP_GENERATE)
        step = step_generate(searcher, frame);
    ROLLED
    for (int i = 0; i < CHOICES_PER_ROUND && step >= STEP_END_LOOP && step <= STEP_PICK; i++) {
        if (step == STEP_END_LOOP)
            step = step_end_loop(searcher, frame);
        if (step == STEP_STORE)
            step = step_store(searcher, frame);
        if (step == STEP_RETURN) {
            if (RARELY(searcher->ply == 0))
                return STEP_SUBMIT_RESULT;
            searcher->ply--;
            step = step_resume(searcher, --frame);
        }
        if (step == STEP_PICK)
            step = step_pick(searcher, frame);
    }
    return step;
}

INLINE int go_down(Searcher *searcher, int step) {
    Frame *frame = top_frame(searcher);
    if (step == STEP_PLAY)
        step = step_play(searcher, frame);
    return step == STEP_DESCEND ? step_descend(searcher, frame) : step;
}

// Between rounds, the root gives an attempt or takes its result.

INLINE int begin_if_due(Searcher *searcher, int step) {
    return RARELY(step == STEP_BEGIN_ATTEMPT) ? step_begin_attempt(searcher) : step;
}

INLINE int submit_if_due(const Searcher *searcher, int step) {
    bool due = step == STEP_SUBMIT_PROGRESS || step == STEP_SUBMIT_RESULT;
    return RARELY(due) ? step_submit(searcher, step) : step;
}

// Searches until `node_limit` nodes are counted in all, or until the root has been visited, so that
// the caller can read its updates. Returns false once the job is done.
INLINE bool search_advance(Searcher *searcher, uint64_t node_limit) {
    int step = begin_if_due(searcher, searcher->step);
    while (is_node_step(step)) {
        if (step == STEP_ENTER) {
            if (searcher->nodes >= node_limit)
                break;
            if (in_team(searcher) && searcher->nodes % TEAM_POLL_INTERVAL == 0)
                step = poll_team(searcher);
        }
        step = go_down(searcher, choose_move(searcher, open_node(searcher, step)));
    }
    INVARIANT(is_node_step(step) || searcher->ply == 0);
    searcher->step = submit_if_due(searcher, step);
    return searcher->step != STEP_FINISHED;
}

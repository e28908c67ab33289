// Iterative deepening: taking an attempt from the root, and submitting what it found. An attempt
// is one search of the root at one depth, with one aspiration window.
#pragma once

#include "engine/search/move_loop.h"

// One of the slots that lag most; which one differs from searcher to searcher.
INLINE int choose_slot(const Searcher *searcher) {
    const Root *root = root_of(searcher);
    uint32_t best = UINT32_MAX;
    FOR_LANES (i, root->job.line_count) {
        uint32_t random = searcher_random(searcher, i);
        uint32_t choice =
            shared_load32(&root->slots[i].finished) << 24 | (random & 0xFFFF) << 8 | (uint32_t)i;
        best = choice < best ? choice : best;
    }
    return (int)(lanes_min(best) % MAX_LINES);
}

// Most of a large team runs ahead, filling the TT for the iterations to come.
INLINE int iteration_lead(const Searcher *searcher) {
    return in_team(searcher) ? searcher->id % (searcher->rules.max_lead + 1) : 0;
}

// A job of one attempt has no earlier score, but its window was laid around one.
INLINE int expected_of_root(const Searcher *searcher, const Slot *slot) {
    return root_of(searcher)->job.attempt ? (searcher->window.alpha + searcher->window.beta) / 2
                                          : shared_load16(&slot->line.score);
}

INLINE void init_root_frame(Searcher *searcher, Move first_move) {
    const Game *game = &root_of(searcher)->job.game;
    Frame *frame = searcher->frames;
    Window window = searcher->window;
    await_helper_warps(searcher);
    set_position(searcher, frame, 0, NO_MOVE, &game->board);
    frame->node_alpha = window.alpha;
    frame->node_beta = window.beta;
    // A move that failed high is confirmed a little shallower, to have its line sooner.
    frame->node_depth =
        (int16_t)max_int(window.depth - min_int(window.high_failures, MAX_FAIL_HIGH_REDUCTION), 1);
    frame->tt_move = first_move;
    frame->killer = NO_MOVE;
    frame->continuation = (uint16_t)null_move_continuation(!game->board.side);
    frame->earlier_continuation = (uint16_t)null_move_continuation(game->board.side);
    frame->reversible = (uint8_t)game->known;
    frame->double_extensions = 0;
    frame->pv_node = true;
    frame->cut_node = false;
}

INLINE int step_begin_attempt(Searcher *searcher) {
    const Root *root = root_of(searcher);
    searcher->ply = searcher->selective_depth = 0;
    lanes_sync();
    if ((int)lanes_first(shared_load32(&root->depth)) >= root->job.depth_limit)
        return STEP_FINISHED;
    searcher->slot = choose_slot(searcher);
    const Slot *slot = &root->slots[searcher->slot];
    int depth = min_int((int)shared_load32(&slot->finished) + 1 + iteration_lead(searcher),
                        root->job.depth_limit);
    searcher->window.word = shared_load64(&slot->windows[depth % OPEN_DEPTHS]);
    // Another searcher may just be closing this iteration.
    if (lanes_agree(searcher->window.depth != depth))
        return STEP_BEGIN_ATTEMPT;
    if (in_team(searcher))
        shared_fence();
    searcher->expected = (int)lanes_first((uint32_t)expected_of_root(searcher, slot));
    searcher->seeks_mate = should_seek_mate(depth, searcher->expected);
    searcher->ignores_earlier_searches = is_basic_mate(&root->job.game.board);
    searcher->attempt_start_nodes = searcher->nodes;
    searcher->first_move_nodes = 0;
    init_root_frame(searcher, (Move)shared_load16((const int16_t *)slot->line.moves));
    return STEP_ENTER;
}

INLINE void record_line(const Searcher *searcher, Line *line, int score, int bound) {
    const Move *moves = plies_of(searcher)[0].pv;
    uint64_t spent = searcher->nodes - searcher->attempt_start_nodes;
    if (bound != BOUND_UPPER) { // a fail low keeps the moves that it has
        uint64_t effort =
            moves[0] == searcher->frames[0].tt_move ? 100 * searcher->first_move_nodes / spent : 0;
        line->effort = in_team(searcher) ? (uint8_t)EFFORT_UNKNOWN : (uint8_t)effort;
        line->length = searcher->frames[0].pv_length;
        for (int i = 0; i < line->length; i++)
            store_move(&line->moves[i], moves[i]);
    }
    shared_store16(&line->score, score);
    line->bound = (uint8_t)bound;
    line->depth = searcher->window.depth;
    line->selective_depth = (uint8_t)searcher->selective_depth;
}

// Submits a finished attempt, or a new best move of one still running. On one lane, under the
// lock.
INLINE void submit_result(const Searcher *searcher, bool finished) {
    Root *root = root_of(searcher);
    Slot *slot = &root->slots[searcher->slot];
    Window window = searcher->window;
    int score = finished ? searcher->result : searcher->frames[0].best;
    int bound = score <= window.alpha  ? BOUND_UPPER
                : score >= window.beta ? BOUND_LOWER
                                       : BOUND_EXACT;
    bool completes = finished && (bound == BOUND_EXACT || root->job.attempt);
    bool current = window.depth == slot->finished + 1;
    bool several_lines = root->job.line_count > 1;
    INVARIANT(searcher->ply == 0 && abs_int(score) <= SCORE_MATE);
    INVARIANT(bound == BOUND_UPPER || searcher->frames[0].pv_length > 0);

    // Guesses from ahead, and half-finished lines that others would be compared with, are not kept.
    if (completes || (current && !several_lines && !root->job.attempt)) {
        record_line(searcher, &slot->line, score, bound);
        if (!completes)
            shared_store32(&root->updates, root->updates + 1);
    }
    if (completes) {
        shared_store32(&slot->finished, window.depth);
        open_windows(&root->job, slot);
        settle_iteration(root);
    } else if (finished) {
        widen_window(&root->job, slot, window, score);
    }
}

// Returns false if another searcher holds the lock.
INLINE bool try_submit_result(const Searcher *searcher, bool finished) {
    uint32_t *lock = &root_of(searcher)->lock;
    if (attempt_is_overtaken(searcher))
        return true;
    if (in_team(searcher) && !try_lock(lock))
        return false;
    if (!attempt_is_overtaken(searcher))
        submit_result(searcher, finished);
    if (in_team(searcher))
        unlock(lock);
    return true;
}

INLINE int step_submit(const Searcher *searcher, int step) {
    bool finished = step == STEP_SUBMIT_RESULT;
    lanes_sync();
    bool done = lanes_first(is_first_lane() && try_submit_result(searcher, finished));
    lanes_sync();
    return !done ? step : finished ? STEP_BEGIN_ATTEMPT : STEP_PICK;
}

// A node's move loop: parts 12 to 16 of the list in search.h.
#pragma once

#include "engine/search/generate.h"
#include "engine/search/pruning.h"

// Quiescence stops after the winning captures, unless a check is still unanswered.
INLINE bool is_past_wanted_moves(const Frame *frame, ListedMove listed) {
    bool noisy_loop = (frame->phase == PHASE_QUIESCENCE) & !is_loss(frame->best);
    return listed < (noisy_loop ? listed_move(ORDER_NOISY_FLOOR, NO_MOVE) : 1);
}

// 12. The next move: the next in order, or where a team spreads, the least busy. Then 13, pruning.
INLINE int step_pick(const Searcher *searcher, Frame *frame) {
    INVARIANT(frame->alpha < frame->beta && frame->best < frame->beta);
    if (frame->move_count < 0)
        return STEP_GENERATE;
    frame->spread = should_spread(searcher, frame) & (frame->move_count > 1) &
                    (frame->move_count <= MAX_SHARED_MOVES);
    ListedMove listed;
    if (frame->spread) {
        listed = pick_least_busy(searcher, frame);
    } else {
        listed = next_in_order(ply_data(searcher)->moves, frame->move_count, frame->current);
        frame->rank = (int16_t)(frame->rank + 1);
    }
    if (is_past_wanted_moves(frame, listed))
        return STEP_END_LOOP;
    frame->current = listed;
    if (keeps_move(searcher, frame))
        return STEP_PLAY;
    note_pruning(frame);
    return STEP_PICK;
}

// 14. Late move reductions (LMR): a late move seldom raises alpha, so its first search is shallower
// by so many plies.
INLINE int late_move_reduction(const Searcher *searcher, const Frame *frame) {
    int reduction = base_lmr(searcher, frame, frame->current, frame->rank);
    reduction -= in_quiet_band(frame->current) ? 0 : LMR_NOISY;
    reduction -= order_of(frame->current) == ORDER_KILLER ? LMR_KILLER : 0;
    reduction -= frame->tt_pv ? LMR_TT_PV : 0;
    bool tt_fails_low = (frame->tt_bound != BOUND_NONE) & (frame->tt_score <= frame->alpha);
    reduction += (frame->tt_pv & tt_fails_low) ? LMR_TT_FAIL_LOW : 0;
    reduction -= !in_check(frame + 1) ? 0 : frame->attacking ? MATE_LMR_CHECK : LMR_CHECK;
    reduction += frame->best_move != NO_MOVE ? LMR_ALPHA_RAISED : 0;
    reduction += frame->cut_node ? LMR_CUT_NODE : 0;
    reduction += frame->improving ? 0 : LMR_NOT_IMPROVING;
    reduction +=
        lanes_agree(frame->tt_move && is_noisy_at(frame, frame->tt_move)) ? LMR_NOISY_TT_MOVE : 0;
    return reduction / LMR_UNIT;
}

// NO_MOVE is the null move.
INLINE void play_into_child(Searcher *searcher, Frame *frame, int extension) {
    Frame *child = frame + 1;
    int move = current_move(frame);
    INVARIANT(move ? move_is_legal(&frame->board, (Move)move) : !in_check(frame));
    Board board = frame->board, next = board_after_null_move(&board);
    unsigned continuation = null_move_continuation(board.side);
    int reversible = 0;
    if (move) {
        continuation = piece_square_of(&board, move);
        next = board_after(&board, move);
        reversible = min_int(min_int(frame->reversible + 1, next.halfmoves), FIFTY_MOVE_PLIES);
    }
    await_helper_warps(searcher);
    child->continuation = (uint16_t)continuation;
    child->earlier_continuation = frame->continuation;
    child->reversible = (uint8_t)reversible;
    child->double_extensions = (uint8_t)(frame->double_extensions + (extension > 1));
    child->has_accumulator = false; // it shares a byte with the helpers' views, and they are idle
    set_position(searcher, child, searcher->ply + 1, move, &next);
}

// Has the position in the next frame searched, from the loop's alpha: with a null window, but for
// AWAIT_FULL_WINDOW.
INLINE int descend(Frame *frame, int awaiting, int depth) {
    frame->awaiting = (uint8_t)awaiting;
    frame->child_depth = (int16_t)depth;
    return STEP_DESCEND;
}

// 15. Principal variation search (PVS): the first move of a PV node gets the full window. The
// others get a null window, which only shows whether they beat alpha.
INLINE int choose_first_search(const Searcher *searcher, Frame *frame) {
    int phase = frame->phase, depth = frame->full_depth, awaiting = AWAIT_NULL_WINDOW;
    int first_reduced_rank = ((searcher->ply == 0) | (phase == PHASE_SINGULAR)) ? 3 : 2;
    bool is_first_pv_move = frame->pv_node & (phase == PHASE_MAIN) & (frame->rank == 1);
    if (current_move(frame) == NO_MOVE) {
        awaiting = AWAIT_NULL_MOVE;
    } else if ((phase == PHASE_QUIESCENCE) | is_first_pv_move) {
        awaiting = AWAIT_FULL_WINDOW;
    } else if ((frame->depth >= LMR_DEPTH) & (frame->rank >= first_reduced_rank)) {
        awaiting = AWAIT_REDUCED;
        depth = clamp_int(depth - late_move_reduction(searcher, frame), 1, depth);
    }
    return descend(frame, awaiting, depth);
}

INLINE int step_play(Searcher *searcher, Frame *frame) {
    bool is_tt_move = (frame->phase == PHASE_MAIN) & (current_move(frame) == frame->tt_move);
    int extension = is_tt_move ? frame->singular_extension : 0;
    if (current_move(frame) != NO_MOVE)
        frame->full_depth = (int16_t)(frame->depth - 1 + extension);
    INVARIANT(frame->busy_index == 0);
    if (in_team(searcher) && frame->spread)
        join_move(searcher, frame);
    play_into_child(searcher, frame, extension);
    // Check extension: quiescence would not see what a check at the last ply is for.
    if ((frame->phase == PHASE_MAIN) & (frame->depth == 1) & in_check(frame + 1) &
        may_extend(searcher))
        frame->full_depth = 1;
    return choose_first_search(searcher, frame);
}

// A reduced move is expected to be refuted at once; otherwise cut nodes and all nodes alternate.
INLINE int step_descend(Searcher *searcher, Frame *frame) {
    INVARIANT(searcher->ply < searcher->ply_limit);
    Frame *child = frame + 1;
    bool full_window = frame->awaiting == AWAIT_FULL_WINDOW;
    child->node_alpha = (int16_t)(full_window ? -frame->beta : -frame->alpha - 1);
    child->node_beta = (int16_t)-frame->alpha;
    child->node_depth = (int16_t)clamp_int(frame->child_depth, 0, MAX_DEPTH);
    child->pv_node = full_window & frame->pv_node;
    child->cut_node = ((frame->awaiting == AWAIT_REDUCED) | !frame->cut_node) & !full_window;
    searcher->ply++;
    return STEP_ENTER;
}

OUT_OF_LINE void update_pv(NEAR_POINTER(const Searcher) searcher, NEAR_POINTER(Frame) frame) {
    PlyData *data = ply_data(searcher);
    int length = frame[1].pv_length + 1;
    lanes_sync();
    FOR_LANES (i, length)
        data->pv[i] = i == 0 ? (Move)current_move(frame) : data[1].pv[i - 1];
    lanes_sync();
    frame->pv_length = (uint8_t)length;
}

// Tells the team what the move in hand has scored, and that this searcher has left it.
INLINE void share_score(const Searcher *searcher, const Frame *frame, int score) {
    if (in_team(searcher) && frame->busy_index) {
        if (score <= frame->alpha)
            publish_refutation(searcher, frame, score);
        if (is_first_lane())
            leave_move(searcher, frame);
        lanes_sync();
    }
    if (in_team(searcher) &&
        RARELY(frame->pv_node & (frame->phase == PHASE_MAIN) & (frame->rank == 1)))
        publish_first_score(searcher, frame, score);
}

// 16. The move's score: it may raise alpha, and with it change the PV, or cut off.
INLINE int take_score(Searcher *searcher, Frame *frame, int score) {
    share_score(searcher, frame, score);
    frame->busy_index = 0;
    frame->searched_any = true;
    frame->best = (int16_t)max_int(frame->best, score);
    if (!in_team(searcher) && RARELY(searcher->ply == 0) && frame->rank == 1)
        searcher->first_move_nodes = searcher->nodes - searcher->attempt_start_nodes;

    bool improved = score > frame->alpha;
    if (improved) {
        frame->best_move = (Move)current_move(frame);
        if (RARELY(frame[1].pv_node))
            update_pv(searcher, frame);
        if (score >= frame->beta)
            return STEP_END_LOOP;
        frame->alpha = (int16_t)score;
    }
    if ((frame->phase != PHASE_QUIESCENCE) & (frame->tried_count < MAX_TRIED)) {
        if (is_first_lane())
            ply_data(searcher)->tried[frame->tried_count] = (Move)current_move(frame);
        lanes_sync();
        frame->tried_count++;
    }
    bool is_new_best_move = RARELY(improved & (searcher->ply == 0)) && frame->rank > 1 &&
                            !is_anticipating(searcher, frame);
    return is_new_best_move ? STEP_SUBMIT_PROGRESS : STEP_PICK;
}

// Re-searches: a move that beats alpha climbs from a reduced search to a full one, then to the full
// window. Returns false if it has had all of those.
OUT_OF_LINE bool search_again(NEAR_POINTER(const Searcher) searcher, NEAR_POINTER(Frame) frame,
                              int score) {
    if (frame->awaiting == AWAIT_REDUCED && frame->child_depth < frame->full_depth) {
        // How far the reduced search beat the best so far says how deep the next should go.
        int depth = frame->full_depth;
        if (frame->searched_any && searcher->ply > 0)
            depth += (score > frame->best + LMR_DEEPER_MARGIN + LMR_DEEPER_PER_DEPTH * depth) -
                     (score < frame->best + depth);
        frame->full_depth = (int16_t)depth;
        if (frame->child_depth < depth) {
            descend(frame, AWAIT_NULL_WINDOW, depth);
            return true;
        }
    }
    bool needs_full_window =
        frame->pv_node && (frame->phase == PHASE_MAIN || is_anticipating(searcher, frame));
    if (needs_full_window)
        descend(frame, AWAIT_FULL_WINDOW, frame->full_depth);
    return needs_full_window;
}

// Takes the score of the child that has just returned.
INLINE int step_resume(Searcher *searcher, Frame *frame) {
    INVARIANT(frame == searcher->frames + searcher->ply && abs_int(searcher->result) <= SCORE_MATE);
    int score = -searcher->result;
    if (RARELY(frame->awaiting == AWAIT_NULL_MOVE))
        return resume_after_null_move(frame, score);
    if ((score > frame->alpha) & (frame->awaiting != AWAIT_FULL_WINDOW) &&
        lanes_agree(search_again(searcher, frame, score)))
        return STEP_DESCEND;
    return take_score(searcher, frame, score);
}

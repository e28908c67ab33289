// A node's move loop: pick, play, reduce, and take in each move's score.
#pragma once

#include "engine/search/listing.h"
#include "engine/search/pruning.h"

// Quiescence and ProbCut stop after the winning captures, unless a check is still unanswered.
INLINE bool is_past_wanted_moves(const Frame *frame, ListedMove listed) {
    bool noisy_loop = (frame->phase == PHASE_PROBCUT) |
                      ((frame->phase == PHASE_QUIESCENCE) & !is_loss(frame->best));
    return listed < (noisy_loop ? listed_move(ORDER_NOISY_FLOOR, NO_MOVE) : 1);
}

INLINE int step_pick(const Searcher *searcher, Frame *frame) {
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

// In plies.
INLINE int late_move_reduction(const Searcher *searcher, const Frame *frame) {
    int reduction = reduction_by_order(searcher, frame, frame->current, frame->rank);
    reduction -= in_quiet_band(frame->current) ? 0 : REDUCTION_NOISY;
    reduction -= order_of(frame->current) == ORDER_KILLER ? REDUCTION_KILLER : 0;
    reduction -= frame->was_principal ? REDUCTION_PRINCIPAL : 0;
    reduction -= in_check(frame + 1) ? REDUCTION_CHECK : 0;
    reduction += frame->expects_cut ? REDUCTION_CUT_NODE : 0;
    reduction += frame->improving ? 0 : REDUCTION_NOT_IMPROVING;
    reduction +=
        lanes_agree(frame->hint && is_noisy_at(frame, frame->hint)) ? REDUCTION_NOISY_HINT : 0;
    return reduction / REDUCTION_UNIT;
}

// NO_MOVE is a pass.
INLINE void play_into_child(const Searcher *searcher, Frame *frame, int extension) {
    Frame *child = frame + 1;
    int move = current_move(frame);
    Board board = frame->board, next = board_after_pass(&board);
    unsigned continuation = pass_continuation(board.side);
    int reversible = 0;
    if (move) {
        continuation = piece_square_of(&board, move);
        next = board_after(&board, move);
        reversible = min_int(min_int(frame->reversible + 1, next.halfmoves), FIFTY_MOVE_PLIES);
    }
    child->continuation = (uint16_t)continuation;
    child->earlier_continuation = frame->continuation;
    child->reversible = (uint8_t)reversible;
    child->double_extensions = (uint8_t)(frame->double_extensions + (extension > 1));
    child->has_accumulator = false;
    set_position(searcher, child, &next);
}

// Chooses the first search of the move in hand, which has been played.
INLINE int descend_first(const Searcher *searcher, Frame *frame) {
    int phase = frame->phase, depth = frame->full_depth, awaiting = AWAIT_SCOUT;
    int first_reduced_rank = ((searcher->ply == 0) | (phase == PHASE_SINGULAR)) ? 3 : 2;
    bool leads = frame->principal & (phase == PHASE_MAIN) & (frame->rank == 1);
    if (current_move(frame) == NO_MOVE) {
        awaiting = AWAIT_PASS;
    } else if (phase == PHASE_PROBCUT) {
        awaiting = AWAIT_PROBCUT_QUIESCENCE;
        depth = 0;
    } else if ((phase == PHASE_QUIESCENCE) | leads) {
        awaiting = AWAIT_FINAL;
    } else if ((frame->depth >= 2) & (frame->rank >= first_reduced_rank)) {
        awaiting = AWAIT_REDUCED;
        depth = clamp_int(depth - late_move_reduction(searcher, frame), 1, depth);
    }
    return descend(frame, awaiting, depth);
}

INLINE int step_play(Searcher *searcher, Frame *frame) {
    bool is_hint = (frame->phase == PHASE_MAIN) & (current_move(frame) == frame->hint);
    int extension = is_hint ? frame->hint_extension : 0;
    if (current_move(frame) != NO_MOVE)
        frame->full_depth = (int16_t)(frame->depth - 1 + extension);
    if (in_team(searcher) && frame->spread)
        join_move(searcher, frame);
    play_into_child(searcher, frame, extension);
    return descend_first(searcher, frame);
}

OUT_OF_LINE void extend_line(NEAR_POINTER(const Searcher) searcher, NEAR_POINTER(Frame) frame) {
    PlyData *data = ply_data(searcher);
    int length = frame[1].line_length + 1;
    lanes_sync();
    FOR_LANES (i, length)
        data->line[i] = i == 0 ? (Move)current_move(frame) : data[1].line[i - 1];
    lanes_sync();
    frame->line_length = (uint8_t)length;
}

INLINE int take_score(Searcher *searcher, Frame *frame, int score) {
    if (in_team(searcher) && frame->busy_index) {
        if (score <= frame->alpha)
            publish_refutation(searcher, frame, score);
        if (is_first_lane())
            leave_move(searcher, frame);
        lanes_sync();
    }
    if (in_team(searcher) &&
        RARELY(frame->principal & (frame->phase == PHASE_MAIN) & (frame->rank == 1)))
        publish_first_score(searcher, frame, score);
    frame->busy_index = 0;
    frame->searched_any = true;
    frame->best = (int16_t)max_int(frame->best, score);
    if (!in_team(searcher) && RARELY(searcher->ply == 0) && frame->rank == 1)
        searcher->first_move_nodes = searcher->nodes - searcher->attempt_start_nodes;

    bool improved = score > frame->alpha;
    if (improved) {
        frame->best_move = (Move)current_move(frame);
        if (RARELY(frame[1].principal))
            extend_line(searcher, frame);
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
    bool is_news = RARELY(improved & (searcher->ply == 0)) && frame->rank > 1 &&
                   !is_anticipating(searcher, frame);
    return is_news ? STEP_REPORT_PROGRESS : STEP_PICK;
}

// A move that beats alpha climbs from a reduced search to a full one, then to the full window.
// Returns false if it has had all of those.
OUT_OF_LINE bool descend_again(NEAR_POINTER(const Searcher) searcher, NEAR_POINTER(Frame) frame,
                               int score) {
    if (frame->awaiting != AWAIT_SCOUT && frame->child_depth < frame->full_depth) {
        // How far the reduced search beat the best so far says how deep the next should go.
        int depth = frame->full_depth;
        if (frame->awaiting == AWAIT_REDUCED && frame->searched_any && searcher->ply > 0)
            depth +=
                (score > frame->best + DEEPER_MARGIN + 2 * depth) - (score < frame->best + depth);
        frame->full_depth = (int16_t)depth;
        if (frame->child_depth < depth) {
            descend(frame, AWAIT_SCOUT, depth);
            return true;
        }
    }
    bool opens =
        frame->principal && (frame->phase == PHASE_MAIN || is_anticipating(searcher, frame));
    if (opens)
        descend(frame, AWAIT_FINAL, frame->full_depth);
    return opens;
}

INLINE int step_resume(Searcher *searcher, Frame *frame) {
    int score = -searcher->result;
    if (RARELY(frame->awaiting == AWAIT_PASS))
        return resume_after_pass(frame, score);
    if ((score > frame->alpha) & (frame->awaiting != AWAIT_FINAL) &&
        lanes_agree(descend_again(searcher, frame, score)))
        return STEP_DESCEND;
    return take_score(searcher, frame, score);
}

// A node's move loop: list, pick, prune, reduce, and take in each move's score.
#pragma once

#include "engine/search/phases.h"

// Quiescence needs the threats only to tell which captures the king may make.
INLINE bool needs_threats(const Frame *frame) {
    const Board *board = &frame->board;
    return lists_quiet_moves(frame) ||
           (king_attacks((int)frame->checks.king) & side_pieces(board, !board->side));
}

INLINE int list_root_moves(const Searcher *searcher, Frame *frame, ListedMove *list) {
    const Job *job = &root_of(searcher)->job;
    bool takes_the_rest = searcher->slot == job->line_count - 1 && !job->attempt;
    int first = searcher->slot + job->attempt_place,
        count = takes_the_rest ? job->move_count - first : 1;
    frame->rank = (uint16_t)job->attempt_place;
    lanes_sync();
    FOR_LANES (i, count)
        list[i] = (Move)shared_load16((const int16_t *)&job->moves[first + i]);
    lanes_sync();
    return count;
}

INLINE int step_generate(Searcher *searcher, Frame *frame) {
    bool noisy_only = !lists_quiet_moves(frame);
    ListedMove *list = ply_data(searcher)->moves;
    if (frame->current ==
        BEFORE_ALL_MOVES) { // otherwise the hint has been tried, and they are known
        frame->threats = needs_threats(frame) ? find_threats(&frame->board) : 0;
        // The table's move often cuts off, and then there is no need for a list.
        if (frame->phase == PHASE_MAIN && frame->hint && searcher->ply > 0 &&
            !should_spread(searcher, frame) && frame->board.halfmoves < FIFTY_MOVE_PLIES &&
            lanes_agree(is_legal(&frame->board, frame->checks, frame->threats, frame->hint))) {
            frame->current = listed_move(ORDER_HINT, frame->hint);
            frame->rank = 1;
            return STEP_PLAY;
        }
    }
    if (ON_HOST && !noisy_only)
        prefetch_continuations(searcher, frame);
    int count = RARELY(searcher->ply == 0) ? list_root_moves(searcher, frame, list)
                                           : generate_moves(&frame->board, frame->checks,
                                                            frame->threats, noisy_only, list);
    if (count == 0 && !noisy_only)
        return leave_with(searcher, in_check(frame) ? -SCORE_MATE + searcher->ply : 0);
    if (frame->board.halfmoves >= FIFTY_MOVE_PLIES && searcher->ply > 0)
        return leave_with(searcher, 0);
    frame->move_count = (int16_t)count;
    score_moves(searcher, frame);
    // The ranks are worked out once, for the deepest loop that this node may run.
    if (in_team(searcher) && frame->node_depth >= searcher->rules.split_depth &&
        count <= MAX_SHARED_MOVES)
        rank_moves(list, count);
    return STEP_PICK;
}

// log2 in 1/256, straight between the powers of two.
INLINE int fixed_log2(int value) {
    int whole = highest_bit32((uint32_t)value);
    return 256 * (whole - 1) + (value << 8 >> whole);
}

// The later and the worse a move looks, the shallower its first search.
INLINE int reduction_by_order(const Searcher *searcher, const Frame *frame) {
    return REDUCTION_BASE - (in_team(searcher) ? searcher->rules.reduction_relief : 0) +
           (fixed_log2(frame->depth) * fixed_log2(frame->rank) * REDUCTION_SLOPE >> 16) -
           listed_history(frame->current) / REDUCTION_HISTORY_DIVISOR;
}

// Moves may go unsearched once the node cannot turn out to be lost for want of them. A searcher
// that starts with a later move trusts the others to be searching the first.
INLINE bool may_prune_moves(const Searcher *searcher, const Frame *frame) {
    return searcher->ply > 0 && !is_loss(frame->searched_any ? frame->best : frame->alpha);
}

// How many moves are looked at before the quiet ones are given up.
INLINE int late_move_limit(const Searcher *searcher, const Frame *frame) {
    int base = LATE_MOVE_BASE + (in_team(searcher) ? searcher->rules.extra_moves : 0);
    return (base + frame->depth * frame->depth) >> !frame->improving;
}

enum { KEEP_MOVE, PRUNE_MOVE, PRUNE_ALL_QUIETS };

// Judges the move in hand by all but its exchange, and gives the threshold for that.
INLINE int judge_in_main_search(const Searcher *searcher, const Frame *frame,
                                int *exchange_threshold) {
    if (!in_quiet_band(frame->current)) {
        *exchange_threshold = -NOISY_EXCHANGE_MARGIN * frame->depth;
        return KEEP_MOVE;
    }
    int history = listed_history(frame->current);
    // The depth at which it would really be searched.
    int depth = max_int(frame->depth - frame->reduction / REDUCTION_UNIT, 0);
    int hope = FUTILITY_BASE + FUTILITY_MARGIN * depth + history / FUTILITY_HISTORY_DIVISOR;
    bool futile = !in_check(frame) && depth <= FUTILITY_DEPTH && !is_win(frame->alpha) &&
                  frame->eval + hope <= frame->alpha;
    bool disliked =
        frame->depth <= HISTORY_PRUNING_DEPTH && history < -HISTORY_PRUNING_MARGIN * frame->depth;
    if (frame->rank > late_move_limit(searcher, frame) || futile || disliked)
        return PRUNE_ALL_QUIETS;
    *exchange_threshold = -QUIET_EXCHANGE_MARGIN * depth * depth;
    return KEEP_MOVE;
}

// A quiet move can lose its piece only if the opponent attacks its target, or attacks through its
// origin.
INLINE bool may_lose_material(const Frame *frame) {
    Move move = current_move(frame);
    if (in_quiet_band(frame->current))
        return (bits_from(frame->threats, move_from(move)) |
                bits_from(frame->threats, move_to(move))) &
               1;
    return order_of(frame->current) < ORDER_QUIET_FLOOR;
}

INLINE int judge_move(const Searcher *searcher, const Frame *frame) {
    int threshold = 0;
    if ((frame->phase == PHASE_SINGULAR || is_anticipating(searcher, frame)) &&
        current_move(frame) == frame->hint)
        return PRUNE_MOVE;
    if (frame->phase == PHASE_PROBCUT) {
        if (!is_noisy(&frame->board, current_move(frame)))
            return PRUNE_MOVE;
        threshold = (frame->beta - frame->eval) / 2;
    } else if (frame->phase == PHASE_QUIESCENCE) {
        // Far below alpha, an even trade is no help.
        if (in_check(frame) || frame->eval + QUIESCENCE_FUTILITY > frame->alpha)
            return KEEP_MOVE;
        threshold = 1;
    } else {
        if (frame->rank == 1 || !may_prune_moves(searcher, frame) ||
            (frame->phase == PHASE_SINGULAR && frame->rank == 2))
            return KEEP_MOVE;
        int verdict = judge_in_main_search(searcher, frame, &threshold);
        if (verdict != KEEP_MOVE || !may_lose_material(frame))
            return verdict;
    }
    bool reaches = exchange_reaches(&frame->board, current_move(frame), threshold);
    return lanes_agree(reaches) ? KEEP_MOVE : PRUNE_MOVE;
}

// Quiescence and ProbCut stop after the winning captures, unless a check is still unanswered.
INLINE bool is_past_wanted_moves(const Frame *frame, ListedMove listed) {
    bool noisy_loop = frame->phase == PHASE_PROBCUT ||
                      (frame->phase == PHASE_QUIESCENCE && !is_loss(frame->best));
    return !listed || (noisy_loop && order_of(listed) < ORDER_NOISY_FLOOR);
}

// Once a quiet move is pruned for a reason that holds for all after it, they are passed over.
INLINE void skip_later_quiets(const Searcher *searcher, Frame *frame) {
    if (!in_team(searcher) || !frame->spread) {
        frame->current = listed_move(ORDER_QUIET_FLOOR, NO_MOVE);
        return;
    }
    const ListedMove *ranked = ply_data(searcher)->moves + MAX_SHARED_MOVES;
    uint64_t skipped = 0;
    FOR_LANES (rank, frame->move_count)
        skipped |= rank >= frame->rank && in_quiet_band(ranked[rank]) ? square_bit(rank) : 0;
    frame->taken |= lanes_or64(skipped);
}

INLINE int step_pick(const Searcher *searcher, Frame *frame) {
    if (frame->move_count < 0)
        return STEP_GENERATE;
    frame->spread = should_spread(searcher, frame) && frame->move_count > 1 &&
                    frame->move_count <= MAX_SHARED_MOVES;
    ListedMove listed;
    if (frame->spread) {
        listed = pick_least_busy(searcher, frame);
    } else {
        listed = next_in_order(ply_data(searcher)->moves, frame->move_count, frame->current);
        frame->rank++;
    }
    if (is_past_wanted_moves(frame, listed))
        return STEP_END_LOOP;
    frame->current = listed;
    if (frame->phase != PHASE_QUIESCENCE)
        frame->reduction = (int16_t)reduction_by_order(searcher, frame);

    int verdict = judge_move(searcher, frame);
    if (verdict == KEEP_MOVE)
        return STEP_PLAY;
    if (verdict == PRUNE_ALL_QUIETS)
        skip_later_quiets(searcher, frame);
    // With a move unsearched, the node must not be taken for lost.
    if (frame->phase == PHASE_MAIN || frame->phase == PHASE_VERIFY_PASS)
        frame->best = (int16_t)max_int(frame->best, SCORE_NOT_LOST);
    return STEP_PICK;
}

// In plies.
INLINE int late_move_reduction(const Frame *frame) {
    int reduction = frame->reduction;
    reduction -= in_quiet_band(frame->current) ? 0 : REDUCTION_NOISY;
    reduction -= order_of(frame->current) == ORDER_KILLER ? REDUCTION_KILLER : 0;
    reduction -= frame->was_principal ? REDUCTION_PRINCIPAL : 0;
    reduction -= in_check(frame + 1) ? REDUCTION_CHECK : 0;
    reduction += frame->expects_cut ? REDUCTION_CUT_NODE : 0;
    reduction += frame->improving ? 0 : REDUCTION_NOT_IMPROVING;
    reduction += frame->hint && is_noisy(&frame->board, frame->hint) ? REDUCTION_NOISY_HINT : 0;
    return reduction / REDUCTION_UNIT;
}

// NO_MOVE is a pass.
INLINE void play_into_child(const Searcher *searcher, Frame *frame, int extension) {
    Frame *child = frame + 1;
    Move move = current_move(frame);
    Board board = frame->board, next = board_after_pass(&board);
    child->continuation = (uint16_t)pass_continuation(board.side);
    child->reversible = 0;
    if (move) {
        next = board_after(&board, move);
        child->continuation = (uint16_t)piece_square_of(&board, move);
        child->reversible =
            (uint8_t)min_int(min_int(frame->reversible + 1, next.halfmoves), FIFTY_MOVE_PLIES);
    }
    set_position(searcher, child, &next);
    child->double_extensions = (uint8_t)(frame->double_extensions + (extension > 1));
    child->has_accumulator = false;
}

INLINE int step_play(Searcher *searcher, Frame *frame) {
    int extension = frame->phase == PHASE_MAIN && current_move(frame) == frame->hint
                        ? frame->hint_extension
                        : 0;
    int depth = frame->depth - 1 + extension;
    if (in_team(searcher) && frame->spread)
        join_move(searcher, frame);
    play_into_child(searcher, frame, extension);
    if (current_move(frame) == NO_MOVE)
        return descend(frame, AWAIT_PASS, frame->full_depth);

    frame->full_depth = (int16_t)depth;
    if (frame->phase == PHASE_PROBCUT)
        return descend(frame, AWAIT_PROBCUT_QUIESCENCE, 0);
    bool open_window = frame->principal && frame->phase == PHASE_MAIN;
    if (frame->phase == PHASE_QUIESCENCE || (open_window && frame->rank == 1))
        return descend(frame, AWAIT_FINAL, depth);
    int first_reduced_rank = searcher->ply == 0 || frame->phase == PHASE_SINGULAR ? 3 : 2;
    if (frame->depth >= 2 && frame->rank >= first_reduced_rank)
        return descend(frame, AWAIT_REDUCED,
                       clamp_int(depth - late_move_reduction(frame), 1, depth));
    return descend(frame, AWAIT_SCOUT, depth);
}

INLINE void extend_line(const Searcher *searcher, Frame *frame) {
    PlyData *data = ply_data(searcher);
    int length = frame[1].line_length + 1;
    lanes_sync();
    FOR_LANES (i, length)
        data->line[i] = i == 0 ? current_move(frame) : data[1].line[i - 1];
    lanes_sync();
    frame->line_length = (uint8_t)length;
}

INLINE int take_score(Searcher *searcher, Frame *frame, int score) {
    if (in_team(searcher) && frame->busy_index) {
        if (score <= frame->alpha)
            publish_refutation(searcher, frame, score);
        leave_moves(searcher, searcher->ply, 1);
    }
    if (in_team(searcher) && RARELY(frame->principal) && frame->phase == PHASE_MAIN &&
        frame->rank == 1)
        publish_first_score(searcher, frame, score);
    frame->busy_index = 0;
    frame->searched_any = true;
    frame->best = (int16_t)max_int(frame->best, score);
    if (searcher->ply == 0 && frame->rank == 1)
        searcher->first_move_nodes = searcher->nodes - searcher->attempt_start_nodes;

    bool improved = score > frame->alpha;
    if (improved) {
        frame->best_move = current_move(frame);
        if (RARELY(frame[1].principal))
            extend_line(searcher, frame);
        if (score >= frame->beta)
            return STEP_END_LOOP;
        frame->alpha = (int16_t)score;
    }
    if (frame->phase != PHASE_QUIESCENCE && frame->tried_count < MAX_TRIED) {
        if (is_first_lane())
            ply_data(searcher)->tried[frame->tried_count] = current_move(frame);
        lanes_sync();
        frame->tried_count++;
    }
    bool is_news =
        improved && searcher->ply == 0 && frame->rank > 1 && !is_anticipating(searcher, frame);
    return is_news ? STEP_REPORT_PROGRESS : STEP_PICK;
}

// A move that beats alpha climbs from a reduced search to a full one, then to the full window.
INLINE int step_resume(Searcher *searcher, Frame *frame) {
    int score = -searcher->result;
    if (frame->awaiting == AWAIT_PASS)
        return resume_after_pass(frame, score);
    bool climbs = score > frame->alpha && frame->awaiting != AWAIT_FINAL;
    if (climbs && frame->awaiting != AWAIT_SCOUT && frame->child_depth < frame->full_depth) {
        // How far the reduced search beat the best so far says how deep the next should go.
        if (frame->awaiting == AWAIT_REDUCED && frame->searched_any && searcher->ply > 0)
            frame->full_depth += (score > frame->best + DEEPER_MARGIN + 2 * frame->full_depth) -
                                 (score < frame->best + frame->full_depth);
        if (frame->child_depth < frame->full_depth)
            return descend(frame, AWAIT_SCOUT, frame->full_depth);
    }
    if (climbs && frame->principal &&
        (frame->phase == PHASE_MAIN || is_anticipating(searcher, frame)))
        return descend(frame, AWAIT_FINAL, frame->full_depth);
    return take_score(searcher, frame, score);
}

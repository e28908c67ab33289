// A node's move loop: list, pick, prune, reduce, and take in each move's score.
#pragma once

#include "engine/search/phases.h"

// Quiescence needs the threats only to tell which captures the king may make.
INLINE bool needs_threats(const Board *board, int king, bool noisy_only) {
    return !noisy_only | ((king_attacks(king) & side_pieces(board, !board->side)) != 0);
}

OUT_OF_LINE int list_root_moves(NEAR_POINTER(const Searcher) searcher, NEAR_POINTER(Frame) frame,
                                ListedMove *list) {
    const Job *job = &root_of(searcher)->job;
    bool takes_the_rest = searcher->slot == job->line_count - 1 && !job->attempt;
    int first = searcher->slot + job->attempt_place,
        count = takes_the_rest ? job->move_count - first : 1;
    frame->rank = (int16_t)job->attempt_place;
    lanes_sync();
    FOR_LANES (i, count)
        list[i] = (Move)shared_load16((const int16_t *)&job->moves[first + i]);
    lanes_sync();
    return count;
}

// The table's move often cuts off, and then there is no need for a list.
INLINE bool tries_hint_alone(const Searcher *searcher, const Frame *frame) {
    return (frame->current == BEFORE_ALL_MOVES) & (frame->phase == PHASE_MAIN) &
           (frame->hint != NO_MOVE) & (searcher->ply > 0) &
           (frame->board.halfmoves < FIFTY_MOVE_PLIES) & !should_spread(searcher, frame);
}

// The list has at least the moves of the hint's piece.
OUT_OF_LINE int play_hint_if_listed(NEAR_POINTER(Frame) frame, const ListedMove *list, int count) {
    bool legal = list_has(list, count, frame->hint);
    frame->current = listed_move(ORDER_HINT, frame->hint);
    frame->rank = legal;
    return legal ? STEP_PLAY : STEP_GENERATE;
}

INLINE int step_generate(Searcher *searcher, Frame *frame) {
    const Board board = frame->board;
    bool noisy_only = !lists_quiet_moves(frame), hint_alone = tries_hint_alone(searcher, frame);
    ListedMove *list = ply_data(searcher)->moves;
    if (frame->current == BEFORE_ALL_MOVES) // otherwise the hint has been tried, and they are known
        frame->threats =
            needs_threats(&board, (int)frame->checks.king, noisy_only) ? find_threats(&board) : 0;
    if (ON_HOST && !noisy_only && !hint_alone)
        prefetch_continuations(searcher, frame);
    Bitboard origins = hint_alone ? square_bit(move_from(frame->hint)) : ALL_SQUARES;
    int count =
        RARELY(searcher->ply == 0)
            ? list_root_moves(searcher, frame, list)
            : generate_moves_from(&board, frame->checks, frame->threats, origins, noisy_only, list);
    if (RARELY(hint_alone))
        return play_hint_if_listed(frame, list, count);
    if (RARELY((count == 0) & !noisy_only))
        return leave_with(searcher, in_check(frame) ? -SCORE_MATE + searcher->ply : 0);
    if (RARELY((frame->board.halfmoves >= FIFTY_MOVE_PLIES) & (searcher->ply > 0)))
        return leave_with(searcher, 0);
    frame->move_count = (int16_t)count;
    score_moves(searcher, frame, list, count);
    // The ranks are worked out once, for the deepest loop that this node may run.
    if (in_team(searcher) &&
        (frame->node_depth >= searcher->rules.split_depth) & (count <= MAX_SHARED_MOVES))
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
    int best = frame->best, alpha = frame->alpha;
    return (searcher->ply > 0) & !is_loss(frame->searched_any ? best : alpha);
}

// How many moves are looked at before the quiet ones are given up.
INLINE int late_move_limit(const Searcher *searcher, const Frame *frame) {
    int base = LATE_MOVE_BASE + (in_team(searcher) ? searcher->rules.extra_moves : 0);
    return (base + frame->depth * frame->depth) >> !frame->improving;
}

// The depth at which the quiet move in hand would really be searched.
INLINE int reduced_depth(const Frame *frame) {
    return max_int(frame->depth - frame->reduction / REDUCTION_UNIT, 0);
}

// Whether the quiet move in hand is hopeless for a reason that holds for all after it.
INLINE bool ends_quiet_moves(const Searcher *searcher, const Frame *frame) {
    int history = listed_history(frame->current), depth = reduced_depth(frame);
    int hope = FUTILITY_BASE + FUTILITY_MARGIN * depth + history / FUTILITY_HISTORY_DIVISOR;
    bool futile = (depth <= FUTILITY_DEPTH) & (frame->eval + hope <= frame->alpha) &
                  !in_check(frame) & !is_win(frame->alpha);
    bool disliked = (frame->depth <= HISTORY_PRUNING_DEPTH) &
                    (history < -HISTORY_PRUNING_MARGIN * frame->depth);
    return (frame->rank > late_move_limit(searcher, frame)) | futile | disliked;
}

// A quiet move can lose its piece only if the opponent attacks its target, or attacks through its
// origin.
INLINE bool may_lose_its_piece(const Frame *frame, int move) {
    return (bits_from(frame->threats, move_from(move)) | bits_from(frame->threats, move_to(move))) &
           1;
}

// A verdict on a move is one of these, or else what its exchange must reach for it to be kept.
enum { KEEP_MOVE = -SCORE_INFINITE * MAX_DEPTH, PRUNE_MOVE = -KEEP_MOVE, PRUNE_ALL_QUIETS };

INLINE int judge_in_main_search(const Searcher *searcher, const Frame *frame) {
    int unpruned_ranks = frame->phase == PHASE_SINGULAR ? 2 : 1;
    if ((frame->rank <= unpruned_ranks) | !may_prune_moves(searcher, frame))
        return KEEP_MOVE;
    if (!in_quiet_band(frame->current))
        return order_of(frame->current) < ORDER_QUIET_FLOOR ? -NOISY_EXCHANGE_MARGIN * frame->depth
                                                            : KEEP_MOVE;
    int depth = reduced_depth(frame), threshold = -QUIET_EXCHANGE_MARGIN * depth * depth;
    int verdict = may_lose_its_piece(frame, current_move(frame)) ? threshold : KEEP_MOVE;
    return ends_quiet_moves(searcher, frame) ? PRUNE_ALL_QUIETS : verdict;
}

INLINE int judge_move(const Searcher *searcher, Frame *frame) {
    // Far below alpha, an even trade is no help.
    if (frame->phase == PHASE_QUIESCENCE)
        return in_check(frame) | (frame->eval + QUIESCENCE_FUTILITY > frame->alpha) ? KEEP_MOVE : 1;
    frame->reduction = (int16_t)reduction_by_order(searcher, frame);
    if (RARELY(frame->phase == PHASE_PROBCUT))
        return lanes_agree(is_noisy_at(frame, current_move(frame)))
                   ? (frame->beta - frame->eval) / 2
                   : PRUNE_MOVE;
    bool leaves_hint_out = (frame->phase == PHASE_SINGULAR) | is_anticipating(searcher, frame);
    return leaves_hint_out & (current_move(frame) == frame->hint)
               ? PRUNE_MOVE
               : judge_in_main_search(searcher, frame);
}

INLINE bool survives(const Frame *frame, int verdict) {
    if (abs_int(verdict) >= PRUNE_MOVE)
        return verdict == KEEP_MOVE;
    return lanes_agree(exchange_reaches(&frame->board, current_move(frame), verdict));
}

// Quiescence and ProbCut stop after the winning captures, unless a check is still unanswered.
INLINE bool is_past_wanted_moves(const Frame *frame, ListedMove listed) {
    bool noisy_loop = (frame->phase == PHASE_PROBCUT) |
                      ((frame->phase == PHASE_QUIESCENCE) & !is_loss(frame->best));
    return listed < (noisy_loop ? listed_move(ORDER_NOISY_FLOOR, NO_MOVE) : 1);
}

// Once a quiet move is pruned for a reason that holds for all after it, they are passed over.
OUT_OF_LINE void skip_later_quiets(NEAR_POINTER(const Searcher) searcher,
                                   NEAR_POINTER(Frame) frame) {
    if (!in_team(searcher) || !frame->spread) {
        frame->current = listed_move(ORDER_QUIET_FLOOR, NO_MOVE);
        return;
    }
    const ListedMove *ranked = ply_data(searcher)->moves + MAX_SHARED_MOVES;
    uint64_t skipped = 0;
    FOR_LANES (rank, frame->move_count)
        skipped |= (uint64_t)((rank >= frame->rank) & in_quiet_band(ranked[rank])) << rank;
    frame->taken |= lanes_or64(skipped);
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

    int verdict = judge_move(searcher, frame);
    if (survives(frame, verdict))
        return STEP_PLAY;
    if (verdict == PRUNE_ALL_QUIETS)
        skip_later_quiets(searcher, frame);
    // With a move unsearched, the node must not be taken for lost.
    if ((frame->phase == PHASE_MAIN) | (frame->phase == PHASE_VERIFY_PASS))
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
    int first_reduced_rank = (searcher->ply == 0) | (phase == PHASE_SINGULAR) ? 3 : 2;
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
        depth = clamp_int(depth - late_move_reduction(frame), 1, depth);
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
// Returns whether there is a further search to make.
OUT_OF_LINE bool climbs(NEAR_POINTER(const Searcher) searcher, NEAR_POINTER(Frame) frame,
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
        lanes_agree(climbs(searcher, frame, score)))
        return STEP_DESCEND;
    return take_score(searcher, frame, score);
}

// Which of a node's moves are not worth a search: part 13 of the list in search.h.
#pragma once

#include "engine/search/team.h"

// log2 in 1/256, straight between the powers of two.
INLINE int fixed_log2(int value) {
    int whole = highest_bit32((uint32_t)value);
    return 256 * (whole - 1) + (value << 8 >> whole);
}

// The part of LMR that pruning uses too: the later and the worse a move looks, the greater.
ONE_COPY int base_lmr(NEAR_POINTER(const Searcher) searcher, NEAR_POINTER(const Frame) frame,
                      ListedMove listed, int rank) {
    return LMR_BASE - (in_team(searcher) ? searcher->rules.lmr_relief : 0) +
           (fixed_log2(frame->depth) * fixed_log2(rank) * LMR_SLOPE >> 16) -
           listed_history(listed) / LMR_HISTORY_DIVISOR;
}

// Moves may go unsearched once the node cannot turn out to be lost for want of them. A searcher
// that starts with a later move trusts the others to be searching the first.
INLINE bool may_prune_moves(const Searcher *searcher, const Frame *frame) {
    int best = frame->best, alpha = frame->alpha;
    return (searcher->ply > 0) & !is_loss(frame->searched_any ? best : alpha);
}

// With a move unsearched, the node must not be taken for lost.
INLINE void note_pruning(Frame *frame) {
    if ((frame->phase == PHASE_MAIN) | (frame->phase == PHASE_VERIFY_NULL_MOVE))
        frame->best = (int16_t)max_int(frame->best, SCORE_NOT_LOST);
}

// How many of the first moves are never pruned. A singular test leaves the very first out.
INLINE int unpruned_moves(const Frame *frame) {
    return frame->phase == PHASE_SINGULAR ? 2 : 1;
}

// Late move pruning (LMP): after so many moves, a quiet one is unlikely to be the best. It takes
// more of them if its history is good.
INLINE int lmp_move_limit(const Searcher *searcher, const Frame *frame, int history) {
    int base = LMP_BASE + (in_team(searcher) ? searcher->rules.extra_moves : 0);
    int limit = base + frame->depth * frame->depth * LMP_SLOPE_SIXTEENTHS / 16;
    return (limit >> !frame->improving) + history / LMP_HISTORY_DIVISOR;
}

// Futility pruning: near the leaves, a quiet move will not lift a position that is far below alpha.
// `depth` is the one at which the move would really be searched.
INLINE bool futility_prunes(const Frame *frame, int history, int depth) {
    int margin = FUTILITY_BASE + FUTILITY_MARGIN * depth + history / FUTILITY_HISTORY_DIVISOR;
    return (depth <= FUTILITY_DEPTH) & (frame->eval + margin <= frame->alpha) & !in_check(frame) &
           !is_win(frame->alpha) & !(frame->attacking & (frame->depth > 1));
}

// Nor will a capture that loses material, for all that it takes.
INLINE bool noisy_futility_prunes(const Frame *frame, int move) {
    int victim = type_at(&frame->board, move_to(move));
    int margin = NOISY_FUTILITY_MARGIN * frame->depth + see_value(victim) / 2;
    return (frame->depth <= NOISY_FUTILITY_DEPTH) & (frame->eval + margin <= frame->alpha) &
           !in_check(frame) & !is_win(frame->alpha);
}

// History pruning: a quiet move that keeps failing elsewhere will fail here.
INLINE bool history_prunes(const Frame *frame, int history) {
    return (frame->depth <= HISTORY_PRUNING_DEPTH) &
           (history < -HISTORY_PRUNING_MARGIN * frame->depth);
}

// A quiet move can lose its piece only if the opponent attacks its target, or attacks through its
// origin.
INLINE bool may_lose_its_piece(const Frame *frame, int move) {
    uint32_t origin = bits_from(frame->threats, move_from(move));
    return (origin | bits_from(frame->threats, move_to(move))) & 1;
}

// The last is for a quiet move that is pruned for a reason that holds for all after it.
enum { KEEP_MOVE, PRUNE_MOVE, PRUNE_LATER_QUIETS_TOO };

// For a move of the main search; each lane may bring another. The last test is SEE pruning: a move
// that loses material will not win it back in the few plies left.
ONE_COPY int pruning_verdict(NEAR_POINTER(const Searcher) searcher, NEAR_POINTER(const Frame) frame,
                             ListedMove listed, int rank) {
    int move = as_word((Move)listed), threshold = -SEE_NOISY_MARGIN * frame->depth;
    if (order_of(listed) > ORDER_KILLER)
        return KEEP_MOVE;
    if (in_quiet_band(listed)) {
        int reduction =
            base_lmr(searcher, frame, listed, rank) + PRUNING_NOT_IMPROVING * !frame->improving;
        int depth = max_int(frame->depth - reduction / LMR_UNIT, 0);
        if ((rank > lmp_move_limit(searcher, frame, listed_history(listed))) |
            futility_prunes(frame, listed_history(listed), depth) |
            history_prunes(frame, listed_history(listed)))
            return PRUNE_LATER_QUIETS_TOO;
        if (!may_lose_its_piece(frame, move))
            return KEEP_MOVE;
        threshold = -SEE_QUIET_MARGIN * depth * depth;
    } else if (noisy_futility_prunes(frame, move)) {
        return PRUNE_MOVE;
    }
    return see_ge(&frame->board, move, threshold) ? KEEP_MOVE : PRUNE_MOVE;
}

// Where searchers spread, picking a move waits for the others' results. So the lanes judge all
// moves at once, against the present alpha, and those verdicts stand for the rest of the loop.
// Returns whether the move in hand is kept.
OUT_OF_LINE bool prune_all_at_once(NEAR_POINTER(const Searcher) searcher,
                                   NEAR_POINTER(Frame) frame) {
    const ListedMove *ranked = ply_data(searcher)->moves + MAX_SHARED_MOVES;
    uint64_t pruned = 0, known = frame->taken ^ square_bit(frame->rank - 1);
    FOR_LANES (i, frame->move_count)
        if (i >= unpruned_moves(frame) && !has_square(known, i))
            pruned |= (uint64_t)(pruning_verdict(searcher, frame, ranked[i], i + 1) != KEEP_MOVE)
                      << i;
    pruned = lanes_or64(pruned);
    frame->taken |= pruned;
    frame->pruning_done = true;
    if (pruned)
        note_pruning(frame);
    return !has_square(pruned, frame->rank - 1);
}

INLINE bool main_search_keeps_move(const Searcher *searcher, Frame *frame) {
    bool excludes_tt_move = (frame->phase == PHASE_SINGULAR) | is_anticipating(searcher, frame);
    if (excludes_tt_move & (current_move(frame) == frame->tt_move))
        return false;
    if ((frame->rank <= unpruned_moves(frame)) | !may_prune_moves(searcher, frame))
        return true;
    if (in_team(searcher) && frame->spread)
        return frame->pruning_done || lanes_agree(prune_all_at_once(searcher, frame));
    int verdict = pruning_verdict(searcher, frame, frame->current, frame->rank);
    if (verdict == PRUNE_LATER_QUIETS_TOO)
        frame->current = listed_move(ORDER_QUIET_FLOOR, NO_MOVE);
    return lanes_agree(verdict == KEEP_MOVE);
}

// Whether the move in hand is to be searched.
INLINE bool keeps_move(const Searcher *searcher, Frame *frame) {
    if (frame->phase != PHASE_QUIESCENCE)
        return main_search_keeps_move(searcher, frame);
    // Futility pruning in quiescence: far below alpha, an even trade is no help.
    if (in_check(frame) | (frame->eval + QUIESCENCE_FUTILITY > frame->alpha))
        return true;
    return lanes_agree(see_ge(&frame->board, current_move(frame), 1));
}

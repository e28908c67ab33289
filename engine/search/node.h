// Entering a node: parts 1 to 9 of the list in search.h. All but the last may end the node before
// any move is listed.
#pragma once

#include "engine/search/draws.h"
#include "engine/search/mate_search.h"
#include "engine/search/node_pruning.h"
#include "engine/search/team.h"

INLINE int return_score(Searcher *searcher, int score) {
    INVARIANT(abs_int(score) <= SCORE_MATE);
    searcher->result = score;
    return STEP_RETURN;
}

// The helper warps must be idle. `move` leads to the board from the ply above, or is NO_MOVE.
INLINE void set_position(Searcher *searcher, Frame *frame, int ply, int move, const Board *board) {
    frame->board = *board;
    start_helper_warps(searcher, ply, move);
    frame->key = board_key(board);
    frame->bucket = tt_bucket(&searcher->tt, frame->key);
    prefetch(frame->bucket);
    frame->checks = find_checks(board);
}

// Starts a move loop.
INLINE int begin_loop(Frame *frame, int phase, int depth, int alpha, int beta) {
    INVARIANT(alpha < beta && (depth > 0) == (phase != PHASE_QUIESCENCE));
    frame->phase = (uint8_t)phase;
    frame->depth = (int16_t)depth;
    frame->alpha = (int16_t)alpha;
    frame->beta = (int16_t)beta;
    frame->best = -SCORE_INFINITE;
    frame->best_move = NO_MOVE;
    frame->current = BEFORE_ALL_MOVES;
    frame->taken = 0;
    frame->rank = 0;
    frame->tried_count = 0;
    frame->searched_any = frame->pruning_done = false;
    return frame->move_count < 0 ? STEP_GENERATE : STEP_PICK;
}

// 1. Draws. Like the next two, it sets the result if it returns true.
INLINE bool ends_in_draw(Searcher *searcher, const Frame *frame) {
    bool drawn = RARELY(may_be_draw(frame)) && lanes_agree(is_draw(searcher, frame));
    if (in_team(searcher))
        searcher->drawn_ply = drawn ? searcher->ply : 0;
    searcher->result = 0;
    return drawn;
}

// 2. Mate distance pruning: no line from here can beat a mate that is already in hand.
INLINE bool mate_distance_prunes(Searcher *searcher, const Frame *frame) {
    int earliest_mate = SCORE_MATE - searcher->ply - 1,
        earliest_mated = -SCORE_MATE + searcher->ply;
    if (!RARELY((frame->node_alpha >= earliest_mate) | (frame->node_beta <= earliest_mated)))
        return false;
    searcher->result = frame->node_alpha >= earliest_mate ? earliest_mate : earliest_mated;
    return true;
}

// 3. Tablebase probe. Only a capture or a pawn move can enter a new outcome. A win that is not
// enough for this window is searched on, for a mate.
INLINE bool tablebase_cuts_off(Searcher *searcher, const Frame *frame) {
    const TablebaseProbe *tablebase = &searcher->tablebase;
    int outcome = 0;
    if (!ON_HOST || frame->board.halfmoves > 0 ||
        piece_count(&frame->board) > tablebase->max_pieces ||
        !tablebase->probe(tablebase->context, &frame->board, &outcome))
        return false;
    searcher->tablebase_hits++;
    searcher->result = outcome * (SCORE_TABLEBASE_WIN - searcher->ply);
    return outcome > 0 ? frame->node_alpha < searcher->result
                       : outcome == 0 || frame->node_beta > searcher->result;
}

// 4. TT probe. The root keeps the last iteration's best move as its TT move.
INLINE void read_tt_entry(const Searcher *searcher, Frame *frame, TtEntry entry) {
    if (searcher->ply > 0)
        frame->tt_move = entry.move;
    frame->tt_score = (int16_t)score_moved_down(entry.score, -searcher->ply);
    frame->tt_depth = (int8_t)entry.depth;
    frame->tt_bound = (uint8_t)entry.bound;
    frame->tt_pv = frame->pv_node | entry.tt_pv;
}

// Internal iterative reduction (IIR): a node that no search has found a move for is probably not
// worth its full depth.
INLINE void apply_iir(Frame *frame) {
    if (!frame->tt_move & (frame->node_depth >= IIR_DEPTH) & (frame->pv_node | frame->cut_node))
        frame->node_depth = (int16_t)(frame->node_depth - 1);
}

// A PV node takes no TT cut-off, except in the iteration that a search resumes with. Searched anew
// it would score a little differently, and the bounds stored for all its rivals would fail.
OUT_OF_LINE bool takes_pv_cutoff(NEAR_POINTER(const Searcher) searcher,
                                 NEAR_POINTER(const Frame) frame) {
    const int plies_searched_anew = 2;
    int skipped = root_of(searcher)->job.skipped_depth;
    return skipped > 0 && searcher->window.depth == skipped + 1 &&
           searcher->ply >= plies_searched_anew && frame->tt_bound == BOUND_EXACT &&
           !is_decisive(frame->tt_score);
}

// An early move that the TT refutes at once is blamed as if a search had done so.
INLINE int take_tt_cutoff(Searcher *searcher, const Frame *frame) {
    if ((frame->tt_score >= frame->node_beta) & (frame->node_depth > 0) &&
        follows_real_move(frame) && frame[-1].rank <= TT_MALUS_RANK)
        update_history_of_current(searcher, frame - 1, QUIET_TABLES,
                                  -history_bonus(frame->node_depth) * TT_MALUS_SIXTEENTHS / 16);
    return return_score(searcher, frame->tt_score);
}

// 5. The horizon, where the static evaluation is the score. That is the last frame, except in a
// first iteration that has spent its budget. No limit ends that iteration, as the move would be
// arbitrary without it, but among many queens its captures alone take millions of nodes. So it then
// looks only at each root move and the reply, which still shows a mate in one.
INLINE bool is_at_horizon(const Searcher *searcher) {
    const int move_and_reply = 2;
    bool over_budget =
        RARELY(searcher->window.depth == 1) && searcher->nodes > (uint64_t)FIRST_ITERATION_NODES;
    return searcher->ply >= (over_budget ? move_and_reply : searcher->ply_limit);
}

// 6. Quiescence search: out of check, the side to move may stand pat instead of capturing.
INLINE int begin_quiescence(Searcher *searcher, Frame *frame, int stand_pat) {
    if (stand_pat >= frame->node_beta)
        return return_score(searcher, towards_beta(stand_pat, frame->node_beta, 1));
    begin_loop(frame, PHASE_QUIESCENCE, 0, max_int(frame->node_alpha, stand_pat), frame->node_beta);
    frame->best = (int16_t)stand_pat;
    return STEP_GENERATE;
}

// The move that led here is credited with what it did to the static evaluation. That orders moves
// that no search has tried yet.
INLINE void credit_eval_change(const Searcher *searcher, const Frame *frame) {
    if (!follows_real_move(frame) || in_check(frame) | in_check(frame - 1))
        return;
    int gain = -frame->eval - frame[-1].eval;
    int change = clamp_int(EVAL_HISTORY_SLOPE * gain, -EVAL_HISTORY_MAX, EVAL_HISTORY_MAX);
    update_history_of_current(searcher, frame - 1, 1, change + EVAL_HISTORY_OFFSET);
}

// 9. Near the leaves, a singular test costs more than it tells. But a TT move that has cut off
// where the evaluation is too low is probably the only one that does, and is extended.
INLINE bool looks_singular(const Searcher *searcher, const Frame *frame) {
    return (frame->node_depth <= UNTESTED_SINGULAR_DEPTH) & frame->cut_node &
           (frame->tt_bound == BOUND_LOWER) & !in_check(frame) &
           (frame->eval + UNTESTED_SINGULAR_MARGIN <= frame->node_alpha) & may_extend(searcher);
}

// The node's pruning, once its evaluation is known.
INLINE int prune_node(Searcher *searcher, Frame *frame, int estimate) {
    if (!may_prune_node(frame))
        return STEP_NEXT_PHASE;
    if (rfp_prunes(frame, estimate))
        return return_score(searcher, towards_beta(estimate, frame->node_beta, 1));
    return RARELY(wants_null_move(frame, estimate)) ? try_null_move(frame, estimate)
                                                    : STEP_NEXT_PHASE;
}

INLINE int step_enter(Searcher *searcher, Frame *frame) {
    INVARIANT(searcher->ply >= 0 && searcher->ply <= searcher->ply_limit);
    INVARIANT(frame == searcher->frames + searcher->ply && frame->key == board_key(&frame->board));
    INVARIANT(-SCORE_INFINITE <= frame->node_alpha && frame->node_alpha < frame->node_beta &&
              frame->node_beta <= SCORE_INFINITE);
    INVARIANT(frame->pv_node ? !frame->cut_node : frame->node_beta == frame->node_alpha + 1);
    searcher->nodes++;
    searcher->selective_depth = max_int(searcher->selective_depth, searcher->ply);
    frame->pv_length = 0;
    lanes_sync();
    work_while_tt_loads(searcher, frame);
    TtBucket bucket = load_bucket(frame->bucket); // early, so that the tests below hide the wait

    if (searcher->ply > 0 &&
        (ends_in_draw(searcher, frame) || mate_distance_prunes(searcher, frame) ||
         tablebase_cuts_off(searcher, frame)))
        return STEP_RETURN;

    watch_for_mate(searcher, frame);
    TtEntry entry = trusted_entry(searcher, bucket, frame->key);
    read_tt_entry(searcher, frame, entry);
    apply_iir(frame);
    if (tt_cuts_off(frame, entry, frame->tt_score) &&
        (!RARELY(frame->pv_node) || lanes_agree(takes_pv_cutoff(searcher, frame))))
        return take_tt_cutoff(searcher, frame);

    if (updates_every_node(searcher))
        update_accumulators(searcher);
    frame->raw_eval = frame->eval = SCORE_NONE;
    if (!in_check(frame))
        find_eval(searcher, frame, entry);
    if (RARELY(is_at_horizon(searcher)))
        return return_score(searcher, in_check(frame) ? 0 : (int)frame->eval);

    frame->move_count = -1;
    frame->busy_index = 0;
    frame->spread = false;
    frame[1].killer = NO_MOVE;
    int estimate = in_check(frame) ? -SCORE_INFINITE : tt_adjusted_eval(frame);
    if (frame->node_depth <= 0)
        return begin_quiescence(searcher, frame, estimate);

    credit_eval_change(searcher, frame);
    frame->phase = PHASE_MAIN;
    frame->singular_extension = (int8_t)looks_singular(searcher, frame);
    frame->improving = is_improving(searcher, frame) & !in_check(frame);
    return prune_node(searcher, frame, estimate);
}

// Leaving a node: parts 17 and 18 of the list in search.h.
#pragma once

#include "engine/search/phases.h"

// 17. History update, from the move that cut off. If none has, the move that led here was good.
INLINE int step_end_loop(Searcher *searcher, Frame *frame) {
    INVARIANT(frame->busy_index == 0);
    bool cut = frame->best >= frame->beta;
    if (cut & (frame->phase != PHASE_QUIESCENCE))
        update_histories(searcher, frame);
    if (RARELY(frame->phase > PHASE_QUIESCENCE))
        return end_trial(searcher, frame, cut);
    if ((frame->phase == PHASE_MAIN) & (frame->best_move == NO_MOVE) & follows_real_move(frame))
        update_history_of_current(searcher, frame - 1, QUIET_TABLES,
                                  history_bonus(frame->depth) * FAIL_LOW_BONUS_SIXTEENTHS / 16);
    if (cut & (searcher->ply > 0))
        frame->best = (int16_t)towards_beta(frame->best, frame->beta, max_int(frame->depth, 1));
    // In a team, moves are pruned before the first has turned out to lose. All that is known of
    // them is that they do not raise alpha.
    if (in_team(searcher) && frame->best == SCORE_NOT_LOST)
        frame->best = frame->alpha;
    return STEP_STORE;
}

OUT_OF_LINE void export_entry(NEAR_POINTER(const Searcher) searcher,
                              NEAR_POINTER(const Frame) frame, uint64_t packed_entry) {
    if (is_first_lane())
        ring_write(searcher->outbox, frame->key, unpack_entry(packed_entry));
}

// 18. Correction history and TT store: keeps frame->best, as found at `depth`, and returns it.
INLINE int step_store(Searcher *searcher, const Frame *frame) {
    bool raised_alpha = (frame->best_move != NO_MOVE) & frame->pv_node;
    INVARIANT(abs_int(frame->best) <= SCORE_MATE - searcher->ply || in_team(searcher));
    TtEntry entry;
    entry.move = frame->best_move;
    entry.score = score_moved_down(frame->best, searcher->ply);
    entry.eval = frame->raw_eval;
    entry.depth = frame->depth;
    entry.bound = frame->best >= frame->node_beta ? BOUND_LOWER
                  : raised_alpha                  ? BOUND_EXACT
                                                  : BOUND_UPPER;
    entry.tt_pv = frame->tt_pv;
    lanes_sync();
    if (frame->phase == PHASE_MAIN)
        update_correction_history(searcher, frame, entry.bound);
    // The root may have left moves out, so its score is not the position's.
    if (searcher->ply > 0) {
        uint64_t packed = pack_entry(entry, searcher->tt.age);
        store_in_tt(frame, packed);
        if (RARELY(entry.depth >= searcher->export_depth))
            export_entry(searcher, frame, packed);
    }
    lanes_sync();
    return return_score(searcher, frame->best);
}

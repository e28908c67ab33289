// A node's static evaluation: the network's output, corrected, and what follows from it.
#pragma once

#include "engine/eval/endings.h"
#include "engine/search/correction.h"
#include "engine/search/helper_warps.h"

// Nodes that the TT evaluated have no accumulator, so it comes from the nearest that has. The
// parent gets its own on the way, for its other children.
INLINE void update_accumulators(Searcher *searcher) {
    int source = searcher->ply;
    ROLLED
    while (source >= 0 && !searcher->frames[source].has_accumulator)
        source--;
    ROLLED
    for (int ply = max_int(source + 1, searcher->ply - 1); ply <= searcher->ply; source = ply++) {
        PlyData *plies = plies_of(searcher);
        update_accumulator(searcher->network, &searcher->accumulator_cache,
                           source >= 0 ? &element_at(plies, source)->accumulator : NULL,
                           &searcher->frames[max_int(source, 0)].board,
                           &element_at(plies, ply)->accumulator, &searcher->frames[ply].board);
        searcher->frames[ply].has_accumulator = true;
    }
}

// Warps in lockstep wait for the slowest, so an update costs nothing while others make theirs, and
// a second one in the same round costs all of them.
INLINE bool updates_every_node(const Searcher *searcher) {
    return !ON_HOST && !in_team(searcher);
}

// With 256-bit vectors, an update takes about as long as the TT's entry does to come from
// memory. So such a CPU makes it while it waits, though the entry may make that needless.
INLINE void work_while_tt_loads(Searcher *searcher, const Frame *frame) {
    const size_t wide_vector_bytes = 32;
    if (!ON_HOST)
        return;
    prefetch_corrections(searcher, frame);
    if (sizeof(Vector) >= wide_vector_bytes)
        update_accumulators(searcher);
}

INLINE int evaluate(Searcher *searcher, const Frame *frame) {
    int score = known_ending_score(&frame->board);
    if (score == 0 && HAS_HELPER_WARPS) {
        score = score_from_helpers(searcher);
    } else if (score == 0) {
        if (!updates_every_node(searcher))
            update_accumulators(searcher);
        score = network_score(searcher->network, &ply_data(searcher)->accumulator, &frame->board);
    }
    return clamp_int(score, -SCORE_MAX_EVAL, SCORE_MAX_EVAL);
}

INLINE void find_eval(Searcher *searcher, Frame *frame, TtEntry entry) {
    uint32_t correction = partial_correction(searcher, frame);
    int raw_eval = entry.eval;
    if (raw_eval == SCORE_NONE) {
        raw_eval = evaluate(searcher, frame);
        // Where no search has left an entry. A team would fill its TT with these in a second.
        if (!in_team(searcher) && entry.depth == DEPTH_EVAL_ONLY)
            store_in_tt(frame, pack_entry(eval_only_entry(raw_eval), searcher->tt.age));
    }
    frame->raw_eval = (int16_t)raw_eval;
    frame->eval = (int16_t)corrected_eval(frame, correction);
}

// The evaluation, or a TT score that is known to be nearer the truth.
INLINE int tt_adjusted_eval(const Frame *frame) {
    int score = frame->tt_score, eval = frame->eval;
    bool settles = bound_settles(frame->tt_bound, score, eval);
    return (settles & !is_decisive(score)) ? score : eval;
}

// Whether the side to move stands better than at its last move out of check, or well enough.
INLINE bool is_improving(const Searcher *searcher, const Frame *frame) {
    int earlier = searcher->ply >= 2 ? frame[-2].eval : (int)SCORE_NONE;
    if ((earlier == SCORE_NONE) & (searcher->ply >= 4))
        earlier = frame[-4].eval;
    return (earlier == SCORE_NONE) | (frame->eval > earlier) | (frame->eval >= frame->node_beta);
}

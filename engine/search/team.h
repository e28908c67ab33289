// Many searchers on one tree. Each runs the whole search, but takes the moves that the others are
// least busy with, and drops any subtree that another has settled.
#pragma once

#include "engine/search/ordering.h"
#include "engine/search/refutations.h"

enum { TEAM_POLL_INTERVAL = 8 }; // nodes between two looks at the others' results

// Never 0, which stands for no counter.
INLINE int busy_index(uint64_t key) {
    return max_int((int)(key >> (64 - BUSY_BITS)), 1);
}

INLINE bool should_spread(const Searcher *searcher, const Frame *frame) {
    return in_team(searcher) && frame->depth >= searcher->rules.split_depth;
}

// Idle moves cost nothing and go in order. Where the first move should cut off, or the window is
// still open, the later ones are probably wasted work.
INLINE uint32_t joining_cost(const Searcher *searcher, const Frame *frame, int rank, uint64_t key,
                             int load) {
    const int max_load = 4095;
    load = clamp_int(load, 0, max_load);
    if (frame->cut_node & (frame->phase != PHASE_SINGULAR) & (rank > 0))
        load = (load + 1) * searcher->rules.cut_node_penalty;
    else if (ON_HOST && searcher->rules.stripes)
        load += (((uint32_t)(key >> 32) + (uint32_t)searcher->id) &
                 (uint32_t)(searcher->rules.stripes - 1)) != 0;
    return (uint32_t)(load * (rank + searcher->rules.rank_offset));
}

// Takes in the moves that others have refuted, then picks the cheapest of the rest to join. At a
// PV node the first move must give its score before any other starts.
INLINE ListedMove pick_least_busy(const Searcher *searcher, Frame *frame) {
    const ListedMove *ranked = ply_data(searcher)->moves + MAX_SHARED_MOVES;
    bool first_only = frame->pv_node & (frame->phase == PHASE_MAIN) & !frame->taken;
    uint32_t cheapest = UINT32_MAX, best_refuted = 0; // a score above -SCORE_INFINITE
    uint64_t refuted = 0;
    lanes_sync();
    FOR_LANES (rank, first_only ? 1 : frame->move_count) {
        if (has_square(frame->taken, rank))
            continue;
        uint64_t key = work_key(frame, (Move)ranked[rank]);
        int load = (int)shared_load32(element_at(searcher->busy, busy_index(key)));
        int score = refutations_probe(searcher->refutations, key);
        uint32_t cost =
            joining_cost(searcher, frame, rank, key, load) * MAX_SHARED_MOVES + (uint32_t)rank;
        if ((score <= frame->alpha) & !first_only) {
            refuted |= square_bit(rank);
            best_refuted = (uint32_t)max_int((int)best_refuted, score + SCORE_INFINITE);
        } else {
            cheapest = cost < cheapest ? cost : cheapest;
        }
    }
    refuted = lanes_or64(refuted);
    frame->taken |= refuted;
    if (refuted)
        frame->searched_any = true;
    frame->best = (int16_t)max_int(frame->best, (int)lanes_max(best_refuted) - SCORE_INFINITE);
    cheapest = lanes_min(cheapest);
    if (cheapest == UINT32_MAX)
        return 0;
    int rank = (int)(cheapest % MAX_SHARED_MOVES);
    frame->taken |= square_bit(rank);
    frame->rank = (int16_t)(rank + 1);
    return ranked[rank];
}

// A number that differs from searcher to searcher, and from one salt to the next.
INLINE uint32_t searcher_random(const Searcher *searcher, int salt) {
    return (uint32_t)folded_product(HASH_ROOT_2 + (uint64_t)searcher->id,
                                    HASH_ROOT_3 + (uint64_t)salt * HASH_ROOT_5);
}

// The score that this PV node will have if the root's is as expected.
INLINE int expected_score(const Searcher *searcher, const Frame *frame) {
    return max_int(searcher->ply % 2 ? -searcher->expected : searcher->expected, frame->node_alpha);
}

// The later moves of a PV node must wait for the first one's score, and so one ply must wait
// for the next. Some searchers therefore go through them at once, against the score expected.
INLINE bool wants_to_anticipate(const Searcher *searcher, const Frame *frame) {
    if (!in_team(searcher) || !RARELY(frame->pv_node) || !frame->tt_move)
        return false;
    int expected = expected_score(searcher, frame);
    return (int)((searcher_random(searcher, searcher->ply) >> 20) % ALL_SIXTEENTHS) <
               searcher->rules.anticipators &&
           expected < frame->node_beta && !is_decisive(expected) &&
           refutations_probe(searcher->refutations, first_score_key(searcher, frame)) ==
               NO_STORED_SCORE;
}

INLINE bool is_anticipating(const Searcher *searcher, const Frame *frame) {
    return in_team(searcher) && frame->phase == PHASE_ANTICIPATE;
}

OUT_OF_LINE void publish_first_score(NEAR_POINTER(const Searcher) searcher,
                                     NEAR_POINTER(const Frame) frame, int score) {
    if (is_first_lane())
        refutations_store(searcher->refutations, first_score_key(searcher, frame), score);
    lanes_sync();
}

INLINE void join_move(const Searcher *searcher, Frame *frame) {
    frame->busy_index = (uint16_t)busy_index(work_key(frame, current_move(frame)));
    if (is_first_lane())
        shared_increment32(&searcher->busy[frame->busy_index]);
    lanes_sync();
}

INLINE void leave_move(const Searcher *searcher, const Frame *frame) {
    shared_decrement32(&searcher->busy[frame->busy_index]);
}

// Leaves the moves in hand on all plies from `first` to the current one, which has none.
INLINE void leave_moves(const Searcher *searcher, int first) {
    FOR_LANES (i, searcher->ply - first)
        if (searcher->frames[first + i].busy_index)
            leave_move(searcher, &searcher->frames[first + i]);
    lanes_sync();
}

INLINE bool tt_cuts_off(const Frame *frame, TtEntry entry, int score) {
    bool settles = bound_settles(entry.bound, score, frame->node_beta);
    return (entry.depth >= frame->node_depth) & settles & !nears_fifty_moves(frame);
}

// The lanes probe the TT for all ancestors at once. If another searcher has settled one, this
// makes the highest such the current node, with its result ready. Returns the next step.
INLINE int unwind_to_settled(Searcher *searcher) {
    uint32_t highest = UINT32_MAX;
    FOR_LANES (ply, searcher->ply) {
        const Frame *frame = &searcher->frames[ply];
        if (frame->pv_node | (frame->node_depth <= 0))
            continue;
        TtEntry entry = trusted_entry(searcher, load_bucket(frame->bucket), frame->key);
        int score = score_moved_down(entry.score, -ply);
        uint32_t settled = (uint32_t)ply << 16 | (uint16_t)score;
        if (tt_cuts_off(frame, entry, score) & (settled < highest))
            highest = settled;
    }
    highest = lanes_min(highest);
    if (highest == UINT32_MAX)
        return STEP_ENTER;
    int ply = (int)(highest >> 16);
    leave_moves(searcher, ply);
    searcher->ply = ply;
    searcher->result = (int16_t)highest;
    return STEP_RETURN;
}

INLINE bool attempt_is_overtaken(const Searcher *searcher) {
    const Slot *slot = &root_of(searcher)->slots[searcher->slot];
    return shared_load64(&slot->windows[searcher->window.depth % OPEN_DEPTHS]) !=
           searcher->window.word;
}

// Returns the step to go on with: STEP_ENTER, unless the others have made this node needless.
OUT_OF_LINE int poll_team(NEAR_POINTER(Searcher) searcher) {
    bool overtaken = attempt_is_overtaken(searcher);
    int step = unwind_to_settled(searcher);
    if (!lanes_first(overtaken))
        return step;
    leave_moves(searcher, 0);
    searcher->ply = 0; // or a job that ends now would have them left again
    return STEP_BEGIN_ATTEMPT;
}

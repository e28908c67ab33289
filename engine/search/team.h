// Many searchers on one tree. Each runs the whole search, but takes the moves that the others are
// least busy with, and drops any subtree that another has settled.
#pragma once

#include "engine/search/ordering.h"

enum { TEAM_LOOK_INTERVAL = 4 }; // nodes between two looks at the others' results

// Never 0, which stands for no counter.
INLINE int busy_index(const Frame *frame, Move move) {
    uint32_t mixed =
        ((uint32_t)frame->key + move + ((uint32_t)frame->depth << 16)) * (uint32_t)HASH_ROOT_3;
    return max_int((int)(mixed >> (32 - BUSY_BITS)), 1);
}

INLINE bool should_spread(const Searcher *searcher, const Frame *frame) {
    return in_team(searcher) && frame->depth >= searcher->rules.split_depth &&
           frame->phase != PHASE_PROBCUT;
}

// Idle moves cost nothing and go in order. Where the first move should cut off, or the window is
// still open, the later ones are probably wasted work.
INLINE uint32_t joining_cost(const Searcher *searcher, const Frame *frame, int rank, Move move) {
    const int max_load = 4095;
    int load = clamp_int((int)shared_load32(&searcher->busy[busy_index(frame, move)]), 0, max_load);
    if (frame->expects_cut && frame->phase != PHASE_SINGULAR && rank > 0)
        load = (load + 1) * searcher->rules.cut_node_penalty;
    return (uint32_t)(load * (rank + searcher->rules.rank_offset));
}

// Picks the cheapest move to join, and marks it as taken. At a principal node the first move must
// give its score before any other starts.
INLINE ListedMove pick_least_busy(const Searcher *searcher, Frame *frame) {
    const ListedMove *ranked = ply_data(searcher)->moves + MAX_SHARED_MOVES;
    bool first_only = frame->principal && frame->phase == PHASE_MAIN && !frame->taken;
    uint32_t best = UINT32_MAX;
    FOR_LANES (rank, first_only ? 1 : frame->move_count) {
        ListedMove listed = ranked[rank];
        if (has_square(frame->taken, rank))
            continue;
        uint32_t cost =
            joining_cost(searcher, frame, rank, (Move)listed) * MAX_SHARED_MOVES + (uint32_t)rank;
        best = cost < best ? cost : best;
    }
    best = lanes_min(best);
    if (best == UINT32_MAX)
        return 0;
    int rank = (int)(best % MAX_SHARED_MOVES);
    frame->taken |= square_bit(rank);
    frame->rank = (uint16_t)(rank + 1);
    return ranked[rank];
}

INLINE void join_move(const Searcher *searcher, Frame *frame) {
    frame->busy_index = (uint16_t)busy_index(frame, current_move(frame));
    if (is_first_lane())
        shared_add32(&searcher->busy[frame->busy_index], 1);
}

// Leaves the moves in hand on `count` plies from `first`.
INLINE void leave_moves(const Searcher *searcher, int first, int count) {
    FOR_LANES (i, count)
        if (searcher->frames[first + i].busy_index)
            shared_add32(&searcher->busy[searcher->frames[first + i].busy_index], UINT32_MAX);
    lanes_sync();
}

// A table score may not hold once the fifty-move rule is near.
INLINE bool entry_cuts(const Frame *frame, Entry entry, int score) {
    const int last_safe_halfmove = 90;
    return entry.depth >= frame->node_depth &&
           bound_settles(entry.bound, score, frame->node_beta) &&
           frame->board.halfmoves < last_safe_halfmove;
}

// The lanes probe the table for all ancestors at once. If another searcher has settled one, this
// makes the highest such the current node, with its result ready to return.
INLINE bool unwind_to_settled(Searcher *searcher) {
    uint32_t highest = UINT32_MAX;
    FOR_LANES (ply, searcher->ply) {
        const Frame *frame = &searcher->frames[ply];
        if (frame->principal || frame->node_depth <= 0)
            continue;
        Entry entry = probed_entry(table_probe(&searcher->table, frame->key));
        int score = score_moved_down(entry.score, -ply);
        uint32_t settled = (uint32_t)ply << 16 | (uint16_t)score;
        if (entry_cuts(frame, entry, score) && settled < highest)
            highest = settled;
    }
    highest = lanes_min(highest);
    if (highest == UINT32_MAX)
        return false;
    int ply = (int)(highest >> 16);
    leave_moves(searcher, ply, searcher->ply - ply);
    searcher->ply = ply;
    searcher->result = (int16_t)highest;
    return true;
}

INLINE bool attempt_is_overtaken(const Searcher *searcher) {
    const Slot *slot = &searcher->root->slots[searcher->slot];
    return shared_load64(&slot->windows[searcher->window.depth % OPEN_DEPTHS]) !=
           searcher->window.word;
}

// Returns the step to go on with: STEP_ENTER, unless the others have made this node needless.
INLINE int look_at_team(Searcher *searcher) {
    bool overtaken = attempt_is_overtaken(searcher);
    bool unwound = unwind_to_settled(searcher);
    if (!lanes_first(overtaken))
        return unwound ? STEP_RETURN : STEP_ENTER;
    leave_moves(searcher, 0, searcher->ply);
    return STEP_BEGIN_ATTEMPT;
}

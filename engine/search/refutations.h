// A team's table of refuted moves, which says what the TT cannot. It also marks the PV nodes whose
// first move has a score. An entry is a key with a score in its low 16 bits, and is always
// replaced.
#pragma once

#include "engine/search/searcher.h"

enum { NO_STORED_SCORE = 1 << 16 }; // above every score

INLINE int refutation_index(uint64_t key) {
    return (int)(key >> (64 - REFUTATION_BITS));
}

INLINE void refutations_store(uint64_t *refutations, uint64_t key, int value) {
    shared_store64(element_at(refutations, refutation_index(key)),
                   key >> 16 << 16 | (uint16_t)value);
}

INLINE int refutations_probe(const uint64_t *refutations, uint64_t key) {
    uint64_t entry = shared_load64(element_at(refutations, refutation_index(key)));
    return (entry ^ key) >> 16 == 0 ? (int16_t)entry : (int)NO_STORED_SCORE;
}

// Names one move of one node at one depth. Its value is the score with which it failed low.
INLINE uint64_t work_key(const Frame *frame, int move) {
    return (frame->key + ((uint32_t)move + ((uint32_t)frame->depth << 16))) * HASH_ROOT_3;
}

// Tells the team that the move in hand has failed low. The TT would tell them too, but only one
// move at a time, and only if they reduced the move no less. Like the TT, it leaves out what
// holds only for the path that this searcher came by.
INLINE void publish_refutation(const Searcher *searcher, const Frame *frame, int score) {
    uint64_t key = work_key(frame, current_move(frame));
    bool holds_for_all = !is_decisive(score) & (searcher->drawn_ply != searcher->ply + 1) &
                         !nears_fifty_moves(frame + 1);
    if (!(holds_for_all & is_first_lane()))
        return;
    refutations_store(searcher->refutations, key, score);
    if (ON_HOST && searcher->rules.stripes)
        ring_write(searcher->outbox, key, refutation_entry(score, frame->depth));
}

// Names a PV node. It has a value once its first move has a score.
INLINE uint64_t first_score_key(const Searcher *searcher, const Frame *frame) {
    return (frame->key + (uint32_t)(searcher->ply << 8 | frame->node_depth)) * HASH_ROOT_5;
}

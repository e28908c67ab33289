// A team's bulletin board: what its searchers have settled, where the table cannot say it. A notice
// is a key with a value in its low 16 bits, and any other notice may replace it.
#pragma once

#include "engine/search/searcher.h"

enum { NO_NOTICE = 1 << 16 }; // above every score

INLINE int notice_place(uint64_t key) {
    return (int)(key >> (64 - BULLETIN_BITS));
}

INLINE void post_notice(uint64_t *bulletin, uint64_t key, int value) {
    shared_store64(element_at(bulletin, notice_place(key)), key >> 16 << 16 | (uint16_t)value);
}

INLINE int read_notice(const uint64_t *bulletin, uint64_t key) {
    uint64_t notice = shared_load64(element_at(bulletin, notice_place(key)));
    return (notice ^ key) >> 16 == 0 ? (int16_t)notice : (int)NO_NOTICE;
}

// Names one move of one node at one depth. Its notice is the score with which it failed low.
INLINE uint64_t work_key(const Frame *frame, int move) {
    return (frame->key + ((uint32_t)move + ((uint32_t)frame->depth << 16))) * HASH_ROOT_3;
}

// Tells the team that the move in hand has failed low. The table would tell them too, but only one
// move at a time, and only if they reduced the move no less. Like the table, it leaves out what
// holds only for the path that this searcher came by.
INLINE void publish_refutation(const Searcher *searcher, const Frame *frame, int score) {
    uint64_t key = work_key(frame, current_move(frame));
    bool holds_for_all = !is_decisive(score) & !frame[1].drawn & !nears_fifty_moves(frame + 1);
    if (!(holds_for_all & is_first_lane()))
        return;
    post_notice(searcher->bulletin, key, score);
    if (ON_HOST && searcher->rules.stripes)
        ring_write(searcher->outbox, key, refutation_entry(score, frame->depth));
}

// Names a principal node. It has a notice once its first move has a score.
INLINE uint64_t first_score_key(const Searcher *searcher, const Frame *frame) {
    return (frame->key + (uint32_t)(searcher->ply << 8 | frame->node_depth)) * HASH_ROOT_5;
}

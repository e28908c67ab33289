// A searcher that works alone, with a small table of its own: the unit of batch work and self-play.
#pragma once

#include "engine/search/searcher.h"

enum { NO_EXPORT = MAX_PLY }; // an export_depth that no entry reaches

INLINE void clear_memory(void *memory, size_t bytes) {
    WordPair zero = {0, 0};
    lanes_sync();
    for (size_t i = (size_t)lane_id(); i < bytes / sizeof(WordPair); i += LANES)
        ((WordPair *)memory)[i] = zero;
    lanes_sync();
}

INLINE void forget_all(Table *table, Histories *histories) {
    clear_memory(table->entries, table->buckets * BUCKET_BYTES);
    clear_memory(histories, sizeof *histories);
    table->age = 0;
}

// Starts a search of all the moves of a game's position. Returns their number; with none, there is
// nothing to search.
INLINE int solo_start(Searcher *searcher, const Game *game, int depth_limit) {
    Job *job = &searcher->root->job;
    ListedMove *list = searcher->plies[0].moves;
    int count = generate_all_moves(&game->board, list);
    FOR_LANES (i, count)
        job->moves[i] = (Move)list[i];
    FOR_LANES (i, (int)(sizeof *game / sizeof(uint64_t)))
        __builtin_memcpy((uint64_t *)&job->game + i, (const uint64_t *)game + i, sizeof(uint64_t));
    lanes_sync();
    if (is_first_lane()) {
        job->move_count = count;
        job->line_count = 1;
        job->depth_limit = depth_limit;
        root_start(searcher->root);
    }
    lanes_sync();
    searcher_start(searcher);
    return count;
}

INLINE const Line *solo_line(const Searcher *searcher) {
    return &searcher->root->slots[0].line;
}

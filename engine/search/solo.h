// A searcher that works alone, with a small table of its own: the unit of batch work and self-play.
#pragma once

#include "engine/search/ordering.h"

enum { NO_EXPORT = MAX_PLY }; // an export_depth that no entry reaches

INLINE void clear_memory(void *memory, size_t bytes) {
    WordPair zero = {0, 0};
    lanes_sync();
    for (size_t i = (size_t)lane_id(); i < bytes / sizeof(WordPair); i += LANES)
        outside((WordPair *)memory)[i] = zero;
    lanes_sync();
}

INLINE void forget_all(Table *table, Histories *histories) {
    clear_memory(table->entries, table->buckets * BUCKET_BYTES);
    clear_memory(histories, sizeof *histories);
    table->age = 0;
}

// Fills the job with all legal moves, and returns their number. They are sorted, since one lane and
// many list them differently.
INLINE int solo_list_moves(const Searcher *searcher, const Board *board) {
    ListedMove *list = plies_of(searcher)[0].moves;
    int count = generate_all_moves(board, list);
    pad_list(list, count);
    FOR_LANES (i, count)
        root_of(searcher)->job.moves[count - 1 - rank_in_list(list, count, list[i])] =
            (Move)list[i];
    lanes_sync();
    return count;
}

// Starts a search of all the moves of a game's position. Returns their number; with none, there is
// nothing to search.
INLINE int solo_start(Searcher *searcher, const Game *game, int depth_limit, int lines) {
    Job *job = &root_of(searcher)->job;
    int count = solo_list_moves(searcher, &game->board);
    FOR_LANES (i, (int)(sizeof *game / sizeof(uint64_t)))
        ((AnyWord *)&job->game)[i] = ((const AnyWord *)game)[i];
    lanes_sync();
    if (is_first_lane()) {
        job->move_count = count;
        job->line_count = min_int(lines, count);
        job->depth_limit = depth_limit;
        job->skipped_depth = 0;
        root_start(root_of(searcher));
    }
    lanes_sync();
    searcher_start(searcher);
    return count;
}

INLINE const Line *solo_line(const Searcher *searcher) {
    return &root_of(searcher)->slots[0].line;
}

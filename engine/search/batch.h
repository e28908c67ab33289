// Searching many independent positions, one a searcher. Each starts from empty tables, so that its
// result does not depend on who searched it, or after what.
#pragma once

#include "engine/search/solo.h"

typedef struct {
    int depth;
    int ply_limit; // the lower, the more warps fit a processor
    uint64_t nodes;
    uint64_t table_buckets;
} BatchLimits;

typedef struct {
    uint64_t nodes;
    Move move; // NO_MOVE if there is none
    int16_t score;
    uint8_t depth;
} BatchResult;

typedef struct {
    const Game *games;
    BatchResult *results;
    uint32_t count;
    uint32_t taken, finished;
    BatchLimits limits;
} Batch;

// A searcher's place in a batch. Uniform state; it starts as zeros.
typedef struct {
    uint32_t position;
    bool searching;
} BatchSeat;

INLINE void batch_hand_in(Batch *batch, const BatchSeat *seat, const Searcher *searcher) {
    if (is_first_lane()) {
        BatchResult *result = &outside(batch->results)[seat->position];
        bool has_move = root_of(searcher)->job.move_count > 0;
        result->nodes = searcher->nodes;
        result->move = has_move ? solo_line(searcher)->moves[0] : (Move)NO_MOVE;
        result->score = solo_line(searcher)->score;
        result->depth = solo_line(searcher)->depth;
        shared_add32(&batch->finished, 1);
    }
    lanes_sync();
}

// Call between two turns of search_advance(), which must stop at limits.nodes. Hands in a finished
// search and takes the next position; returns false when none is left.
INLINE bool batch_continue(Batch *batch, BatchSeat *seat, Searcher *searcher) {
    if (seat->searching && searcher->step != STEP_FINISHED &&
        !is_out_of_nodes(searcher, batch->limits.nodes))
        return true;
    for (;;) {
        if (seat->searching)
            batch_hand_in(batch, seat, searcher);
        seat->position = lanes_first(is_first_lane() ? shared_add32(&batch->taken, 1) : 0);
        seat->searching = seat->position < batch->count;
        if (!seat->searching)
            return false;
        forget_all(&searcher->table, searcher->histories);
        if (solo_start(searcher, &outside(batch->games)[seat->position], batch->limits.depth) > 0)
            return true;
    }
}

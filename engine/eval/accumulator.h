// Bringing an accumulator from any board to any other, by the pieces in which they differ.
#pragma once

#include "engine/eval/features.h"
#include "engine/eval/vector.h"

// So many vectors of each row are summed at a time, in registers. On a warp a stretch may reach
// past a narrow network's neurons, into the next row and into room that the accumulator has spare.
enum {
    STRETCH_VECTORS = LANES > 1           ? 2
                      : VECTOR_BYTES < 32 ? 8
                                          : NETWORK_WIDTH_STEP / VECTOR_NEURONS,
    STRETCH_NEURONS = STRETCH_VECTORS * VECTOR_STRIDE,
};

// The row of a listed piece. Any index gives some row.
INLINE const int16_t *listed_row(Network network, const PieceList *list, int index, int view) {
    uint32_t piece = list->pieces[LANE_SLOT(index < list->count ? index : 0)];
    return network_row(network, lanes_read(input_of(view, piece), index));
}

// One side's neurons go from `from` to `to`, and to `copy` unless that is null.
typedef struct {
    const int16_t *from;
    int16_t *to, *copy;
    int view;
} SideUpdate;

INLINE void update_stretch(Network network, SideUpdate update, const PieceChanges *changes,
                           Offset at) {
    const PieceList *removed = &changes->removed, *added = &changes->added;
    Vector sums[STRETCH_VECTORS];
    UNROLLED
    for (int i = 0; i < STRETCH_VECTORS; i++)
        sums[i] = vector_load(update.from + at + i * VECTOR_STRIDE);
    ROLLED
    for (int index = 0; lanes_agree(index < max_int(removed->count, added->count)); index++) {
        const int16_t *loss = listed_row(network, removed, index, update.view) + at;
        const int16_t *gain = listed_row(network, added, index, update.view) + at;
        UNROLLED
        for (int i = 0; i < STRETCH_VECTORS; i++) {
            if (index < removed->count)
                sums[i] = vector_subtract(sums[i], vector_load_weights(loss + i * VECTOR_STRIDE));
            if (index < added->count)
                sums[i] = vector_add(sums[i], vector_load_weights(gain + i * VECTOR_STRIDE));
        }
    }
    UNROLLED
    for (int i = 0; i < STRETCH_VECTORS; i++) {
        vector_store(update.to + at + i * VECTOR_STRIDE, sums[i]);
        if (update.copy)
            vector_store(update.copy + at + i * VECTOR_STRIDE, sums[i]);
    }
}

// A side whose view has changed starts from the last board that had its new view, which is far
// nearer than an empty one.
INLINE void start_from_cache(Network network, AccumulatorCache *cache, const Board *after,
                             SideUpdate *update, PieceChanges *changes) {
    CachedSide *cached = &outside(cache->memory)->views[update->view];
    uint16_t *filled = &cache->filled[side_of_view(update->view)];
    bool is_filled = *filled >> update->view & 1;
    Board before = is_filled ? cached->board : empty_board(WHITE);
    list_changes(changes, &before, after);
    update->from = is_filled ? cached->neurons : accumulator_bias(network);
    update->copy = cached->neurons;
    lanes_sync();
    *filled |= (uint16_t)(1U << update->view);
    if (is_first_lane())
        cached->board = *after;
}

// Fills some sides of `child` for the board `after`. `parent` is the accumulator of `before`, which
// may be any board, or null.
INLINE void update_sides(Network network, AccumulatorCache *cache, const Accumulator *parent,
                         const Board *before, Accumulator *child, const Board *after,
                         int first_side, int last_side) {
    PieceChanges changes;
    bool is_listed = false;
    lanes_sync();
    ROLLED
    for (int side = first_side; side <= last_side; side++) {
        SideUpdate update = {NULL, child->neurons[side], NULL, view_of(network, after, side)};
        bool keeps_view = lanes_agree(parent && update.view == view_of(network, before, side));
        if (!keeps_view) {
            start_from_cache(network, cache, after, &update, &changes);
        } else {
            update.from = parent->neurons[side];
            if (!is_listed)
                list_changes(&changes, before, after);
        }
        is_listed = keeps_view;
        ROLLED
        for (int done = 0; lanes_agree(done < network.width); done += STRETCH_NEURONS)
            update_stretch(network, update, &changes, lanes_offset(done));
    }
    lanes_sync();
}

OUT_OF_LINE void update_accumulator(Network network, NEAR_POINTER(AccumulatorCache) cache,
                                    const Accumulator *parent, NEAR_POINTER(const Board) before,
                                    Accumulator *child, NEAR_POINTER(const Board) after) {
    update_sides(network, cache, parent, before, child, after, WHITE, BLACK);
}

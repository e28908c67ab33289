// Running the network beside the search. A kernel that defines HELPER_WARPS gives each searcher two
// more warps, one for each side's half of the network. They begin on a board as soon as it is set
// up, while the searcher finds its checks and probes the TT. The scores, and so the tree, stay the
// same.
#pragma once

#include "engine/eval/inference.h"
#include "engine/search/searcher.h"

#ifdef HELPER_WARPS
enum { HAS_HELPER_WARPS = true };
// The kernel's own: waits until a searcher and both its helpers have called it.
INLINE void meet_helper_warps(const Searcher *searcher);
#else
enum { HAS_HELPER_WARPS = false };
INLINE void meet_helper_warps(const Searcher *searcher) {
    (void)searcher;
}
#endif

enum { NO_PLY = -1 };

// ---- The searcher's side

// Must come before a frame gets another board, as the helpers may be reading it.
INLINE void await_helper_warps(Searcher *searcher) {
    if (HAS_HELPER_WARPS && lanes_agree(searcher->helpers.is_running)) {
        meet_helper_warps(searcher);
        searcher->helpers.is_running = false;
    }
}

// They must not be running. `move` leads from the ply above; with NO_MOVE they find out what has
// changed. NO_PLY ends them.
INLINE void start_helper_warps(Searcher *searcher, int ply, int move) {
    if (HAS_HELPER_WARPS) {
        searcher->helpers.ply = ply;
        searcher->helpers.move = move;
        searcher->helpers.is_running = ply != NO_PLY;
        meet_helper_warps(searcher);
    }
}

OUT_OF_LINE void restart_helper_warps(NEAR_POINTER(Searcher) searcher) {
    await_helper_warps(searcher);
    start_helper_warps(searcher, searcher->ply, NO_MOVE);
}

// A node that is searched again finds that the helpers have since been on other plies.
INLINE int score_from_helpers(Searcher *searcher) {
    const HelperWork *work = &searcher->helpers;
    if (RARELY(lanes_agree(work->ply != searcher->ply)))
        restart_helper_warps(searcher);
    await_helper_warps(searcher);
    return output_score(work->sums[WHITE] + work->sums[BLACK], work->bias);
}

// ---- A helper's side

// Comparing two boards takes more code than all else that a helper does, so only rare moves come
// here. Returns the side's view.
OUT_OF_LINE int update_side_by_boards(NEAR_POINTER(Searcher) searcher, int side) {
    int ply = searcher->helpers.ply;
    const Board *board = &searcher->frames[ply].board;
    PlyData *data = element_at(plies_of(searcher), ply);
    update_sides(
        searcher->network, &searcher->accumulator_cache, ply > 0 ? &data[-1].accumulator : NULL,
        &searcher->frames[max_int(ply - 1, 0)].board, &data->accumulator, board, side, side);
    return view_of(searcher->network, board, side);
}

// Whether a move only takes one piece to another square, and leaves the side's view as it was.
// `moved` is the piece_square() that it ends on.
INLINE bool is_plain_for(Network network, int view, int move, unsigned moved) {
    int side = side_of_view(view), to = move_to(move);
    bool moves_king = moved == piece_square(side, KING, to);
    return (move != NO_MOVE) & (move_kind(move) == PLAIN) &
           (!moves_king | (view_from(network, side, to) == view));
}

INLINE void evaluate_side(Searcher *searcher, int side) {
    const Network network = searcher->network;
    const int ply = searcher->helpers.ply, move = searcher->helpers.move, to = move_to(move);
    Frame *frame = &searcher->frames[ply];
    const Frame *parent = frame - (ply > 0);
    unsigned bucket = output_bucket(&frame->board), added = frame->continuation;
    unsigned removed = added ^ (unsigned)(to ^ move_from(move));
    int bias = output_biases(network)[bucket], view = parent->views[side];
    int victim = type_at(&parent->board, to), source_ply = ply - 1;
    if (RARELY(lanes_agree(!is_plain_for(network, view, move, added)))) {
        view = update_side_by_boards(searcher, side);
        source_ply = ply;
        added = removed = 0; // which leaves nothing to change
        victim = NO_PIECE;
    }
    frame->views[side] = (uint8_t)view;
    MoveRows rows = {input_of(view, removed), input_of(view, added),
                     input_of(view, piece_square(frame->board.side, victim, to)),
                     victim != NO_PIECE};
    PlyData *plies = plies_of(searcher);
    searcher->helpers.sums[side] =
        update_and_weigh(network, rows, element_at(plies, source_ply)->accumulator.neurons[side],
                         element_at(plies, ply)->accumulator.neurons[side],
                         output_row(network, bucket) + (unsigned)(side ^ frame->board.side));
    if (side == WHITE)
        searcher->helpers.bias = bias;
}

INLINE void run_helper(Searcher *searcher, int side) {
    for (meet_helper_warps(searcher); lanes_agree(searcher->helpers.ply != NO_PLY);
         meet_helper_warps(searcher)) {
        evaluate_side(searcher, side);
        meet_helper_warps(searcher);
    }
}

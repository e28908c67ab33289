// Looking for mates. A mating attack gives material away and needs checks that look bad, which is
// just what the search prunes. Sparing those everywhere costs about 50 Elo. So an attempt seeks
// mate only where its score says that there is little else to gain, and only around a confined
// king.
#pragma once

#include "engine/search/searcher.h"

// The game is decided, or dead level, as when the best that has been found is a perpetual check.
INLINE bool should_seek_mate(int depth, int expected_score) {
    return (depth >= MATE_DEPTH) &
           ((abs_int(expected_score) >= MATE_SCORE) | (expected_score == 0));
}

// The king of the side to move is under attack, with hardly a square to go to.
INLINE bool king_is_confined(const Board *board, int king, bool is_checked) {
    Bitboard neighbours = king_attacks(king) & ~side_pieces(board, board->side);
    Bitboard threats = find_threats_on(board, neighbours);
    return (bit_count(neighbours & ~threats) <= MATE_FLIGHTS) &
           (bit_count(neighbours & threats) + is_checked >= MATE_ATTACKS);
}

OUT_OF_LINE bool is_confined(NEAR_POINTER(const Frame) frame) {
    return king_is_confined(&frame->board, (int)frame->checks.king, in_check(frame));
}

// Only the side to move at the root attacks. A check to a confined king costs no depth.
INLINE void watch_for_mate(const Searcher *searcher, Frame *frame) {
    frame->confined = frame->attacking = false;
    if (!RARELY(searcher->seeks_mate) || searcher->ply == 0)
        return;
    if (searcher->ply % 2 == 0) {
        frame->attacking = frame[-1].confined;
    } else if ((frame->node_depth > 0) | (in_check(frame) & (frame[-1].phase == PHASE_MAIN))) {
        frame->confined = lanes_agree(is_confined(frame));
        int extension = frame->confined & in_check(frame) & may_extend(searcher);
        frame->node_depth = (int16_t)(frame->node_depth + extension);
    }
}

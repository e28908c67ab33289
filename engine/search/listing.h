// Listing and scoring a node's moves.
#pragma once

#include "engine/search/phases.h"

// Quiescence needs the threats only to tell which captures the king may make.
INLINE bool needs_threats(const Board *board, int king, bool noisy_only) {
    return !noisy_only | ((king_attacks(king) & side_pieces(board, !board->side)) != 0);
}

OUT_OF_LINE int list_root_moves(NEAR_POINTER(const Searcher) searcher, NEAR_POINTER(Frame) frame,
                                ListedMove *list) {
    const Job *job = &root_of(searcher)->job;
    bool takes_the_rest = searcher->slot == job->line_count - 1 && !job->attempt;
    int first = searcher->slot + job->attempt_place,
        count = takes_the_rest ? job->move_count - first : 1;
    frame->rank = (int16_t)job->attempt_place;
    lanes_sync();
    FOR_LANES (i, count)
        list[i] = (Move)shared_load16((const int16_t *)&job->moves[first + i]);
    lanes_sync();
    return count;
}

// The table's move often cuts off, and then there is no need for a list.
INLINE bool tries_hint_alone(const Searcher *searcher, const Frame *frame) {
    return (frame->current == BEFORE_ALL_MOVES) & (frame->phase == PHASE_MAIN) &
           (frame->hint != NO_MOVE) & (searcher->ply > 0) &
           (frame->board.halfmoves < FIFTY_MOVE_PLIES) & !should_spread(searcher, frame);
}

// The list has at least the moves of the hint's piece.
OUT_OF_LINE int play_hint_if_listed(NEAR_POINTER(Frame) frame, const ListedMove *list, int count) {
    bool legal = list_has(list, count, frame->hint);
    frame->current = listed_move(ORDER_HINT, frame->hint);
    frame->rank = legal;
    return legal ? STEP_PLAY : STEP_GENERATE;
}

INLINE int step_generate(Searcher *searcher, Frame *frame) {
    const Board board = frame->board;
    bool noisy_only = !lists_quiet_moves(frame), hint_alone = tries_hint_alone(searcher, frame);
    ListedMove *list = ply_data(searcher)->moves;
    if (frame->current == BEFORE_ALL_MOVES) // otherwise the hint has been tried, and they are known
        frame->threats =
            needs_threats(&board, (int)frame->checks.king, noisy_only) ? find_threats(&board) : 0;
    if (ON_HOST && !noisy_only && !hint_alone)
        prefetch_continuations(searcher, frame);
    Bitboard origins = hint_alone ? square_bit(move_from(frame->hint)) : ALL_SQUARES;
    int count =
        RARELY(searcher->ply == 0)
            ? list_root_moves(searcher, frame, list)
            : generate_moves_from(&board, frame->checks, frame->threats, origins, noisy_only, list);
    if (RARELY(hint_alone))
        return play_hint_if_listed(frame, list, count);
    if (RARELY((count == 0) & !noisy_only))
        return leave_with(searcher, in_check(frame) ? -SCORE_MATE + searcher->ply : 0);
    if (RARELY((frame->board.halfmoves >= FIFTY_MOVE_PLIES) & (searcher->ply > 0)))
        return leave_with(searcher, 0);
    frame->move_count = (int16_t)count;
    score_moves(searcher, frame, list, count);
    // The ranks are worked out once, for the deepest loop that this node may run.
    if (in_team(searcher) &&
        (frame->node_depth >= searcher->rules.split_depth) & (count <= MAX_SHARED_MOVES))
        rank_moves(list, count);
    return STEP_PICK;
}

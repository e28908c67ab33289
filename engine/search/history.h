// Histories: which moves have caused cut-offs, and by how much the evaluation has been wrong.
#pragma once

#include "engine/search/searcher.h"

enum { HISTORY_MAX = 16000, QUIET_TABLES = 3 };
enum { BY_PAWNS = BLACK + 1, BY_MOVES }; // kinds of correction, after those by each side
enum { CORRECTION_MAX = 1024, CORRECTION_STEP_MAX = CORRECTION_MAX / 4, CORRECTION_UNIT = 512 };

INLINE unsigned piece_square_of(const Board *board, Move move) {
    return piece_square(board->side, type_at(board, move_from(move)), move_to(move));
}

INLINE unsigned pass_continuation(int side) {
    return (unsigned)(PIECE_SQUARES + side);
}

// The continuation of the move before last; above the root, as if the side to move had passed.
INLINE unsigned earlier_continuation(const Searcher *searcher, const Frame *frame) {
    return searcher->ply > 0 ? frame[-1].continuation : pass_continuation(frame->board.side);
}

INLINE int16_t *continuation_counter(const Searcher *searcher, unsigned earlier, unsigned target) {
    return searcher->histories->continuation + (earlier * PIECE_SQUARES + target);
}

INLINE int16_t *quiet_counter(const Searcher *searcher, const Frame *frame, Move move, int table) {
    unsigned situation = 4 * frame->board.side + 2 * has_square(frame->threats, move_from(move)) +
                         has_square(frame->threats, move_to(move));
    if (table == 0)
        return searcher->histories->quiet + (situation * MOVE_PATHS + move % MOVE_PATHS);
    unsigned earlier = table == 1 ? frame->continuation : earlier_continuation(searcher, frame);
    return continuation_counter(searcher, earlier, piece_square_of(&frame->board, move));
}

INLINE int16_t *capture_counter(const Searcher *searcher, const Frame *frame, Move move) {
    unsigned victim = (unsigned)captured_type(&frame->board, move);
    return searcher->histories->capture + (piece_square_of(&frame->board, move) * VICTIMS + victim);
}

INLINE int quiet_history(const Searcher *searcher, const Frame *frame, Move move) {
    int sum = 0;
    for (int table = 0; table < QUIET_TABLES; table++)
        sum += shared_load16(quiet_counter(searcher, frame, move, table));
    return sum;
}

// A lone lane would wait for these a move at a time; a warp asks for all its moves' at once.
INLINE void prefetch_continuations(const Searcher *searcher, const Frame *frame) {
    const int squares_per_line = CACHE_LINE_BYTES / sizeof(int16_t);
    for (int type = PAWN; type <= KING; type++) {
        for (int square = 0; square < SQUARES; square += squares_per_line) {
            unsigned target = piece_square(frame->board.side, type, square);
            prefetch(continuation_counter(searcher, frame->continuation, target));
            prefetch(continuation_counter(searcher, earlier_continuation(searcher, frame), target));
        }
    }
}

// A counter moved by `change`, less as it nears the limit, which it never passes.
INLINE int nudged(int value, int change, int limit) {
    return value + change - value * abs_int(change) / limit;
}

INLINE void nudge(int16_t *counter, int change, int limit) {
    shared_store16(counter, nudged(shared_load16(counter), change, limit));
}

// All counters are read before any is written, so that a GPU waits for memory once.
INLINE void nudge_quiet_move(const Searcher *searcher, const Frame *frame, Move move, int change) {
    int16_t *counters[QUIET_TABLES];
    int values[QUIET_TABLES];
    UNROLLED
    for (int table = 0; table < QUIET_TABLES; table++) {
        counters[table] = quiet_counter(searcher, frame, move, table);
        values[table] = shared_load16(counters[table]);
    }
    UNROLLED
    for (int table = 0; table < QUIET_TABLES; table++)
        shared_store16(counters[table], nudged(values[table], change, HISTORY_MAX));
}

// Each lane brings a move, or NO_MOVE. Moves of like pieces to one square share counters, so their
// lanes take turns.
INLINE void nudge_moves(const Searcher *searcher, const Frame *frame, Move move, int change) {
    const Board *board = &frame->board;
    uint32_t key = move ? piece_square_of(board, move) : (uint32_t)(PIECE_SQUARES + lane_id());
    uint32_t my_turn = lanes_alike_below(key), last_turn = lanes_max(my_turn);
    ROLLED
    for (uint32_t turn = 0; turn <= last_turn; turn++) {
        if (move && turn == my_turn) {
            if (is_noisy(board, move))
                nudge(capture_counter(searcher, frame, move), change, HISTORY_MAX);
            else
                nudge_quiet_move(searcher, frame, move, change);
        }
        lanes_sync();
    }
}

// Rewards the move that cut off, the last one tried, and punishes those tried before it. A quiet
// move is not blamed for losing to a capture.
INLINE void learn_from_cutoff(const Searcher *searcher, Frame *frame) {
    bool quiet = !is_noisy(&frame->board, frame->best_move);
    int bonus =
        min_int(HISTORY_BONUS_SLOPE * frame->depth - HISTORY_BONUS_OFFSET, HISTORY_BONUS_MAX);
    const Move *tried = ply_data(searcher)->tried;
    int failures = frame->tried_count;
    if (quiet)
        frame->killer = frame->best_move;
    lanes_sync();
    ROLLED
    for (int first = 0; first <= failures; first += LANES) {
        int i = first + lane_id();
        Move move = i < failures ? tried[i] : frame->best_move;
        bool counts = i <= failures && (quiet || is_noisy(&frame->board, move));
        nudge_moves(searcher, frame, counts ? move : (Move)NO_MOVE, i < failures ? -bonus : bonus);
    }
}

// The evaluation's errors are remembered by the pawns, by each side's other pieces, and by the
// last two moves.
INLINE int16_t *correction_counter(const Searcher *searcher, const Frame *frame, int kind) {
    const Board *board = &frame->board;
    Bitboard pawns = type_pieces(board, PAWN), black = board->planes[BLACK_PLANE];
    Bitboard officers = (kind == WHITE ? ~black : black) & ~pawns;
    uint64_t moves = frame->continuation * CONTINUATIONS + earlier_continuation(searcher, frame);
    uint64_t pieces = partial_key(board, kind == BY_PAWNS ? pawns : officers);
    uint32_t place =
        (uint32_t)((kind == BY_MOVES ? moves : pieces) * HASH_ROOT_3 >> (64 - CORRECTION_BITS));
    return searcher->histories->correction +
           ((unsigned)(2 * kind + board->side) << CORRECTION_BITS | place);
}

INLINE void prefetch_corrections(const Searcher *searcher, const Frame *frame) {
    for (int kind = 0; kind < CORRECTION_KINDS; kind++)
        prefetch(correction_counter(searcher, frame, kind));
}

// This lane's part of the correction. Fetching it before the network runs hides the wait.
INLINE uint32_t correction_share(const Searcher *searcher, const Frame *frame) {
    uint32_t sum = 0;
    FOR_LANES (kind, CORRECTION_KINDS)
        sum += (uint32_t)shared_load16(correction_counter(searcher, frame, kind));
    return sum;
}

// A score fades as the fifty-move rule comes near.
INLINE int corrected_eval(const Frame *frame, uint32_t share) {
    const int fading_plies = 250;
    int faded = frame->raw_eval *
                (fading_plies - min_int(frame->board.halfmoves, FIFTY_MOVE_PLIES)) / fading_plies;
    return faded + (int32_t)lanes_sum(share) * CORRECTION_WEIGHT / CORRECTION_UNIT;
}

// Learns from a search whose result says on which side of the evaluation the truth lies, unless a
// capture explains the difference.
INLINE void learn_correction(const Searcher *searcher, const Frame *frame, int bound) {
    if (in_check(frame) || !bound_settles(bound, frame->best, frame->eval) ||
        (frame->best_move && is_noisy(&frame->board, frame->best_move)))
        return;
    int change = clamp_int((frame->best - frame->eval) * frame->depth / 8, -CORRECTION_STEP_MAX,
                           CORRECTION_STEP_MAX);
    FOR_LANES (kind, CORRECTION_KINDS)
        nudge(correction_counter(searcher, frame, kind), change, CORRECTION_MAX);
}

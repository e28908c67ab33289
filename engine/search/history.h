// Histories: which moves have caused cut-offs, and by how much the evaluation has been wrong.
#pragma once

#include "engine/search/searcher.h"

enum { HISTORY_MAX = 16000, QUIET_TABLES = 3 };
enum { BY_PAWNS = BLACK + 1, BY_MOVES }; // kinds of correction, after those by each side
enum { CORRECTION_MAX = 1024, CORRECTION_STEP_MAX = CORRECTION_MAX / 4, CORRECTION_UNIT = 512 };

INLINE unsigned piece_square_of(const Board *board, int move) {
    return piece_square(board->side, type_at(board, move_from(move)), move_to(move));
}

INLINE unsigned pass_continuation(int side) {
    return (unsigned)(PIECE_SQUARES + side);
}

INLINE unsigned continuation_place(unsigned earlier, unsigned target) {
    return CONTINUATION_HISTORY + earlier * PIECE_SQUARES + target;
}

INLINE int16_t *move_counter(const Searcher *searcher, unsigned place) {
    return searcher->histories->moves + place;
}

// What a move is, and where its counters are. A noisy move has only the first.
typedef struct {
    unsigned places[QUIET_TABLES];
    int type, victim, noisy;
} MoveTraits;

ONE_COPY MoveTraits traits_of(NEAR_POINTER(const Frame) frame, int move) {
    const Board *board = &frame->board;
    int from = move_from(move), to = move_to(move), on_target = type_at(board, to);
    MoveTraits traits;
    traits.type = type_at(board, from);
    traits.victim = move_kind(move) == EN_PASSANT ? PAWN : on_target;
    traits.noisy = is_noisy_kind(move_kind(move), on_target != NO_PIECE);
    unsigned target = piece_square(board->side, traits.type, to);
    unsigned situation = 4U * board->side + 2 * (bits_from(frame->threats, from) & 1) +
                         (bits_from(frame->threats, to) & 1);
    traits.places[0] = traits.noisy
                           ? CAPTURE_HISTORY + target * VICTIMS + (unsigned)traits.victim
                           : QUIET_HISTORY + situation * MOVE_PATHS + (unsigned)move % MOVE_PATHS;
    traits.places[1] = continuation_place(frame->continuation, target);
    traits.places[2] = continuation_place(frame->earlier_continuation, target);
    return traits;
}

INLINE bool has_counter(const MoveTraits *traits, int table) {
    return table == 0 || !traits->noisy;
}

INLINE int read_counter(const Searcher *searcher, const MoveTraits *traits, int table) {
    return has_counter(traits, table) ? shared_load16(move_counter(searcher, traits->places[table]))
                                      : 0;
}

INLINE int move_history(const Searcher *searcher, const MoveTraits *traits) {
    int sum = 0;
    UNROLLED
    for (int table = 0; table < QUIET_TABLES; table++)
        sum += read_counter(searcher, traits, table);
    return sum;
}

// A lone lane would wait for these a move at a time; a warp asks for all its moves' at once.
INLINE void prefetch_continuations(const Searcher *searcher, const Frame *frame) {
    const int squares_per_line = CACHE_LINE_BYTES / sizeof(int16_t);
    for (int type = PAWN; type <= KING; type++) {
        for (int square = 0; square < SQUARES; square += squares_per_line) {
            unsigned target = piece_square(frame->board.side, type, square);
            prefetch(move_counter(searcher, continuation_place(frame->continuation, target)));
            prefetch(
                move_counter(searcher, continuation_place(frame->earlier_continuation, target)));
        }
    }
}

// A counter moved by `change`, less as it nears the limit, which it never passes.
INLINE int nudged(int value, int change, int limit) {
    return value + change - value * abs_int(change) / limit;
}

// All counters are read before any is written, so that a GPU waits for memory once.
INLINE void nudge_move(const Searcher *searcher, const MoveTraits *traits, int change) {
    int values[QUIET_TABLES];
    UNROLLED
    for (int table = 0; table < QUIET_TABLES; table++)
        values[table] = read_counter(searcher, traits, table);
    UNROLLED
    for (int table = 0; table < QUIET_TABLES; table++)
        if (has_counter(traits, table))
            shared_store16(move_counter(searcher, traits->places[table]),
                           nudged(values[table], change, HISTORY_MAX));
}

// Each lane brings a move, which it nudges if it is `due`. Moves of like pieces to one square share
// counters, so their lanes take turns.
INLINE void nudge_moves(const Searcher *searcher, const MoveTraits *traits, bool due, int change) {
    uint32_t my_turn = lanes_alike_below(due ? traits->places[1] : (uint32_t)lane_id());
    uint32_t last_turn = lanes_max(my_turn);
    ROLLED
    for (uint32_t turn = 0; turn <= last_turn; turn++) {
        if (due & (turn == my_turn))
            nudge_move(searcher, traits, change);
        lanes_sync();
    }
}

// Rewards the move that cut off, the last one tried, and punishes those tried before it. A quiet
// move is not blamed for losing to a capture.
OUT_OF_LINE void learn_from_cutoff(NEAR_POINTER(const Searcher) searcher,
                                   NEAR_POINTER(Frame) frame) {
    int best = frame->best_move;
    bool quiet = !lanes_agree(is_noisy_at(frame, best));
    int bonus =
        min_int(HISTORY_BONUS_SLOPE * frame->depth - HISTORY_BONUS_OFFSET, HISTORY_BONUS_MAX);
    const Move *tried = ply_data(searcher)->tried;
    int failures = frame->tried_count;
    if (quiet)
        frame->killer = (Move)best;
    lanes_sync();
    ROLLED
    for (int first = 0; first <= failures; first += LANES) {
        int i = first + lane_id();
        MoveTraits traits = traits_of(frame, i < failures ? tried[i] : best);
        nudge_moves(searcher, &traits, (i <= failures) & (quiet | (traits.noisy != 0)),
                    i < failures ? -bonus : bonus);
    }
}

// The evaluation's errors are remembered by the pawns, by each side's other pieces, and by the
// last two moves.
ONE_COPY unsigned correction_place(NEAR_POINTER(const Frame) frame, int kind) {
    const Board *board = &frame->board;
    Bitboard pawns = type_pieces(board, PAWN), black = board->planes[BLACK_PLANE];
    Bitboard officers = (kind == WHITE ? ~black : black) & ~pawns;
    uint32_t moves = (uint32_t)frame->continuation * CONTINUATIONS + frame->earlier_continuation;
    uint64_t pieces = partial_key(board, kind == BY_PAWNS ? pawns : officers);
    uint32_t place =
        (uint32_t)((kind == BY_MOVES ? moves : pieces) * HASH_ROOT_3 >> (64 - CORRECTION_BITS));
    return (unsigned)(2 * kind + board->side) << CORRECTION_BITS | place;
}

INLINE int16_t *correction_counter(const Searcher *searcher, const Frame *frame, int kind) {
    return searcher->histories->correction + correction_place(frame, kind);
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

OUT_OF_LINE void nudge_corrections(NEAR_POINTER(const Searcher) searcher,
                                   NEAR_POINTER(const Frame) frame) {
    if (lanes_agree(frame->best_move && is_noisy_at(frame, frame->best_move)))
        return;
    int change = clamp_int((frame->best - frame->eval) * frame->depth / 8, -CORRECTION_STEP_MAX,
                           CORRECTION_STEP_MAX);
    FOR_LANES (kind, CORRECTION_KINDS) {
        int16_t *counter = correction_counter(searcher, frame, kind);
        shared_store16(counter, nudged(shared_load16(counter), change, CORRECTION_MAX));
    }
}

// Learns from a search whose result says on which side of the evaluation the truth lies, unless a
// capture explains the difference.
INLINE void learn_correction(const Searcher *searcher, const Frame *frame, int bound) {
    bool telling = bound_settles(bound, frame->best, frame->eval);
    if (telling & !in_check(frame))
        nudge_corrections(searcher, frame);
}

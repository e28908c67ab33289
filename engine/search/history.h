// Move histories: which moves have caused cut-offs. A quiet move has a butterfly history and two
// continuation histories; a noisy move has a capture history.
#pragma once

#include "engine/search/searcher.h"

enum { HISTORY_MAX = 16000, QUIET_TABLES = 3 };

INLINE unsigned piece_square_of(const Board *board, int move) {
    return piece_square(board->side, type_at(board, move_from(move)), move_to(move));
}

INLINE unsigned null_move_continuation(int side) {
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
    unsigned context = 4U * board->side + 2 * (bits_from(frame->threats, from) & 1) +
                       (bits_from(frame->threats, to) & 1);
    traits.places[0] = traits.noisy
                           ? CAPTURE_HISTORY + target * VICTIMS + (unsigned)traits.victim
                           : QUIET_HISTORY + context * MOVE_PATHS + (unsigned)move % MOVE_PATHS;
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
    int sixteenths = read_counter(searcher, traits, 0) * FIRST_HISTORY_SIXTEENTHS +
                     read_counter(searcher, traits, 1) * CONTINUATION_SIXTEENTHS +
                     read_counter(searcher, traits, 2) * FOLLOW_UP_SIXTEENTHS;
    return sixteenths >> 4;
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

// History gravity: a counter moved by `change`, less as it nears the limit, which it never passes.
INLINE int with_gravity(int value, int change, int limit) {
    return value + change - value * abs_int(change) / limit;
}

// All counters are read before any is written, so that a GPU waits for memory once.
INLINE void update_move_history(const Searcher *searcher, const MoveTraits *traits, int change) {
    int values[QUIET_TABLES];
    UNROLLED
    for (int table = 0; table < QUIET_TABLES; table++)
        values[table] = read_counter(searcher, traits, table);
    UNROLLED
    for (int table = 0; table < QUIET_TABLES; table++)
        if (has_counter(traits, table))
            shared_store16(move_counter(searcher, traits->places[table]),
                           with_gravity(values[table], change, HISTORY_MAX));
}

// Each lane brings a move, which it updates if it is `due`. Moves of like pieces to one square
// share counters, so their lanes take turns.
INLINE void update_move_histories(const Searcher *searcher, const MoveTraits *traits, bool due,
                                  int change) {
    uint32_t my_turn = lanes_alike_below(due ? traits->places[1] : (uint32_t)lane_id());
    uint32_t last_turn = lanes_max(my_turn);
    ROLLED
    for (uint32_t turn = 0; turn <= last_turn; turn++) {
        if (due & (turn == my_turn))
            update_move_history(searcher, traits, change);
        lanes_sync();
    }
}

INLINE int history_bonus(int depth) {
    return min_int(HISTORY_BONUS_SLOPE * depth - HISTORY_BONUS_OFFSET, HISTORY_BONUS_MAX);
}

// Changes the first so many counters of the move in hand, if it is a quiet one.
ONE_COPY void update_history_of_current(NEAR_POINTER(const Searcher) searcher,
                                        NEAR_POINTER(const Frame) frame, int tables, int change) {
    MoveTraits traits = traits_of(frame, current_move(frame));
    lanes_sync();
    FOR_LANES (table, QUIET_TABLES) {
        unsigned place = table == 0   ? traits.places[0]
                         : table == 1 ? traits.places[1]
                                      : traits.places[2];
        int16_t *counter = move_counter(searcher, place);
        if ((table < tables) & !traits.noisy)
            shared_store16(counter, with_gravity(shared_load16(counter), change, HISTORY_MAX));
    }
    lanes_sync();
}

// Rewards the move that cut off, the last one tried, and punishes those tried before it. A quiet
// move is not blamed for losing to a capture.
OUT_OF_LINE void update_histories(NEAR_POINTER(const Searcher) searcher,
                                  NEAR_POINTER(Frame) frame) {
    int best = frame->best_move;
    bool quiet = !lanes_agree(is_noisy_at(frame, best));
    int bonus = history_bonus(frame->depth), malus = -bonus * HISTORY_MALUS_SIXTEENTHS / 16;
    const Move *tried = ply_data(searcher)->tried;
    int failures = frame->tried_count;
    if (quiet)
        frame->killer = (Move)best;
    lanes_sync();
    ROLLED
    for (int first = 0; first <= failures; first += LANES) {
        int i = first + lane_id();
        MoveTraits traits = traits_of(frame, i < failures ? tried[i] : best);
        update_move_histories(searcher, &traits, (i <= failures) & (quiet | (traits.noisy != 0)),
                              i < failures ? malus : bonus);
    }
}

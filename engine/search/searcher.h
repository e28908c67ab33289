// The state of one searcher: a CPU thread or a GPU warp. It is all here, none on a call stack, so
// that a search can pause at any node and go on in the next launch.
#pragma once

#include "engine/eval/network.h"
#include "engine/search/root.h"
#include "engine/search/tt_ring.h"

enum {
    // A continuation is named by the piece and target of the earlier move, or by the side of a null
    // move.
    CONTINUATIONS = PIECE_SQUARES + 2,
    MOVE_PATHS = SQUARES * SQUARES,
    VICTIMS = 8,
    CORRECTION_KINDS = 4,
    CORRECTION_BITS = 14,
    MAX_TRIED = 32,
    MAX_SHARED_MOVES = 64,
    BUSY_BITS = 16,
    REFUTATION_BITS = 19,
};

// Where each history of moves begins. They share one flat array, so that a GPU finds any counter
// with the same 32-bit arithmetic.
enum {
    QUIET_HISTORY = 0, // side, threats on origin and target, move
    CAPTURE_HISTORY = QUIET_HISTORY + 2 * 4 * MOVE_PATHS, // piece and target, victim
    CONTINUATION_HISTORY = CAPTURE_HISTORY + PIECE_SQUARES * VICTIMS,
    MOVE_COUNTERS = CONTINUATION_HISTORY + CONTINUATIONS * PIECE_SQUARES,
};

// What the search has learnt about moves and about its evaluation. Warps may share one.
typedef struct __attribute__((aligned(16))) {
    int16_t moves[MOVE_COUNTERS];
    int16_t correction[CORRECTION_KINDS * 2 << CORRECTION_BITS]; // kind, side, key
} Histories;

// A ply's bulky data, which the lanes work on together.
typedef struct {
    Accumulator accumulator;
    ListedMove moves[MAX_MOVES];
    Move tried[MAX_TRIED];
    Move pv[MAX_PLY];
} PlyData;

// How searchers that share a root divide the work.
typedef struct {
    int split_depth;      // from this depth up, searchers spread over a node's moves
    int rank_offset;      // the higher, the less a move's rank weighs against its load
    int cut_node_penalty; // how much more loaded a later move counts where a cut is expected
    int max_lead;         // plies that some searchers run ahead of the current iteration
    int anticipators;     // sixteenths of those at a PV node who start with its later moves
    // A large team waits for its longest line, and has searchers to spare for a wider tree.
    int lmr_relief;  // in 1/LMR_UNIT of a ply
    int extra_moves; // before the late ones are pruned
    // For CPU threads that hear of each other late. Each prefers one move in so many, so that they
    // part ways unprompted; a power of two, or 0.
    int stripes;
} TeamRules;

enum { ALL_SIXTEENTHS = 16 };

// A few searchers have enough to do without guessing.
#define SPREADING_RULES(depth)                                                                     \
    .split_depth = (depth), .rank_offset = TEAM_RANK_OFFSET,                                       \
    .cut_node_penalty = TEAM_CUT_NODE_PENALTY
#define SMALL_TEAM_RULES                                                                           \
    { SPREADING_RULES(TEAM_SPLIT_DEPTH) }
// Spreading costs a lone lane far more than a warp.
#define THREAD_TEAM_RULES                                                                          \
    { SPREADING_RULES(TEAM_THREADS_SPLIT_DEPTH) }
#define LARGE_TEAM_RULES                                                                           \
    {                                                                                              \
        SPREADING_RULES(TEAM_SPLIT_DEPTH),                                                         \
            .max_lead = TEAM_MAX_LEAD, .anticipators = TEAM_ANTICIPATORS,                          \
            .lmr_relief = TEAM_LMR_RELIEF, .extra_moves = TEAM_EXTRA_MOVES                         \
    }

// What a node's move loop is for. The last three are trials, whose result is not the node's.
enum { PHASE_MAIN, PHASE_QUIESCENCE, PHASE_ANTICIPATE, PHASE_VERIFY_NULL_MOVE, PHASE_SINGULAR };

// The child search that a node is waiting for.
enum { AWAIT_NULL_MOVE, AWAIT_REDUCED, AWAIT_NULL_WINDOW, AWAIT_FULL_WINDOW };

typedef NARROW(int16_t, int) FrameInt;
typedef NARROW(Move, int) FrameMove;
typedef NARROW(bool, bool) FrameFlag;

// One node on the path from the root.
typedef struct __attribute__((aligned(16))) {
    Board board;
    uint64_t key;
    Checks checks;
    Bitboard threats;
    WordPair *bucket; // of the TT

    // The running move loop. These lie together, so that a few wide stores begin one.
    uint64_t taken;     // ranks already picked, where searchers spread over the moves
    ListedMove current; // the move in hand; the next is the best one below it
    FrameInt rank;      // of the move in hand, from 1
    uint8_t tried_count;
    FrameFlag searched_any;
    FrameInt alpha, beta, best;
    FrameMove best_move;
    FrameInt depth;
    uint8_t phase;
    FrameFlag spread;

    FrameInt node_alpha, node_beta, node_depth; // as the node was asked
    FrameFlag pv_node, cut_node;
    FrameInt raw_eval, eval; // before and after correction; SCORE_NONE in check
    FrameInt move_count;     // negative until the moves are listed
    uint16_t busy_index;     // the counter raised for the move in hand, or 0
    FrameMove tt_move;       // tt_* come from the TT
    FrameInt tt_score;
    int8_t tt_depth, singular_extension;
    uint8_t tt_bound;
    FrameFlag tt_pv;
    uint16_t continuation, earlier_continuation; // of the move that led here, and the one before
    FrameInt child_depth;                        // of the search awaited
    FrameInt full_depth;                         // of the move in hand, unreduced
    FrameMove killer;
    uint8_t reversible; // plies back to the last capture, pawn move or null move
    uint8_t double_extensions, awaiting, pv_length;
    union {
        FrameFlag has_accumulator;
        uint8_t views[2]; // of the network, where helper warps keep the accumulators
    };
    FrameFlag improving;
    FrameFlag confined, attacking; // the mover's king is, or the other's; see mate_search.h
    FrameFlag pruning_done;        // the loop's pruned moves are among the taken
} Frame;

typedef struct Searcher Searcher;

enum { NO_EXPORT = MAX_PLY }; // an export_depth that no entry reaches

// Looks a position up in the endgame tablebases. Only the host has them.
typedef struct {
    bool (*probe)(const void *context, const Board *board,
                  int *outcome); // -1, 0 or 1 for the mover
    const void *context;
    int max_pieces;
} TablebaseProbe;

// What a searcher shares with its helper warps, if it has any.
typedef struct {
    int64_t sums[2]; // of each side's neurons
    int ply, move;   // that they were last given
    int bias;
    uint8_t barrier; // at which the three meet
    bool is_running;
} HelperWork;

struct Searcher {
    Network network;
    TranspositionTable tt;
    Histories *histories;
    int16_t *corrections; // those of `histories`, or another thread's
    PlyData *plies;
    AccumulatorCache accumulator_cache;
    HelperWork helpers;
    Root *root;
    uint64_t *refutations; // see refutations.h
    uint32_t *busy; // how many of the team are inside a (position, move, depth); null when alone
    TeamRules rules;
    RingWriter outbox; // takes the entries of export_depth and more
    TablebaseProbe tablebase;
    int export_depth;
    int id;        // within the team
    int ply_limit; // frames[ply_limit] is the last frame in use, and the last that need exist

    uint64_t nodes, tablebase_hits;
    uint64_t attempt_start_nodes, first_move_nodes;
    Window window; // the attempt in hand
    int slot;
    int expected; // the root's score
    bool seeks_mate;
    bool ignores_earlier_searches; // see trusted_entry()
    int step, ply, selective_depth;
    int result;    // of the node just left
    int drawn_ply; // of the node entered last, if it is drawn by rule, or 0; kept only in a team

    Frame frames[MAX_PLY];
};

// The steps of the state machine, which search.h describes. Their order matters.
enum {
    STEP_BEGIN_ATTEMPT,
    STEP_ENTER,
    STEP_NEXT_PHASE,
    STEP_GENERATE,
    STEP_END_LOOP,
    STEP_STORE,
    STEP_RETURN,
    STEP_PICK,
    STEP_PLAY,
    STEP_DESCEND,
    STEP_SUBMIT_PROGRESS,
    STEP_SUBMIT_RESULT,
    STEP_FINISHED,
};

INLINE bool is_node_step(int step) {
    return step >= STEP_ENTER && step <= STEP_DESCEND;
}

// A search that has spent its nodes goes on until it would need another, wherever it was paused.
INLINE bool is_out_of_nodes(const Searcher *searcher, uint64_t node_limit) {
    return searcher->nodes >= node_limit &&
           (searcher->step == STEP_ENTER || !is_node_step(searcher->step));
}

INLINE Root *root_of(const Searcher *searcher) {
    return outside(searcher->root);
}
INLINE PlyData *plies_of(const Searcher *searcher) {
    return outside(searcher->plies);
}
INLINE PlyData *ply_data(const Searcher *searcher) {
    return element_at(plies_of(searcher), searcher->ply);
}

// A kernel defines WARPS_IN_TEAM as true or false, which spares it the other kind's code.
INLINE bool in_team(const Searcher *searcher) {
#ifdef WARPS_IN_TEAM
    (void)searcher;
    return WARPS_IN_TEAM;
#else
    return searcher->busy != NULL;
#endif
}

INLINE bool in_check(const Frame *frame) {
    return frame->checks.checkers != 0;
}
INLINE bool follows_real_move(const Frame *frame) {
    return frame->continuation < PIECE_SQUARES;
}
// Without a limit, extensions could keep an iteration from ending.
INLINE bool may_extend(const Searcher *searcher) {
    return searcher->ply < 2 * searcher->window.depth;
}
INLINE bool lists_quiet_moves(const Frame *frame) {
    return (frame->phase != PHASE_QUIESCENCE) | in_check(frame);
}
ONE_COPY void store_in_tt(NEAR_POINTER(const Frame) frame, uint64_t packed_entry) {
    if (is_first_lane())
        bucket_store(frame->bucket, frame->key, packed_entry);
}

// In the basic mates, the winner's positions keep coming round again. Their entries from earlier
// searches then vouch for each other's scores, and hide that no progress is made.
INLINE bool is_basic_mate(const Board *board) {
    const int most_pieces = 4;
    return piece_count(board) <= most_pieces;
}

INLINE TtEntry trusted_entry(const Searcher *searcher, TtBucket bucket, uint64_t key) {
    TtEntry entry = entry_in(bucket, key);
    WordPair found = sealed_key(bucket.first) == key ? bucket.first : bucket.second;
    if (searcher->ignores_earlier_searches & (sealed_age(found) != searcher->tt.age))
        entry.bound = BOUND_NONE;
    return entry;
}

ONE_COPY bool is_noisy_at(NEAR_POINTER(const Frame) frame, int move) {
    return is_noisy(&frame->board, move);
}
// A score found by another path may not hold once the fifty-move rule is near.
INLINE bool nears_fifty_moves(const Frame *frame) {
    const int first_unsafe_halfmove = 90;
    return frame->board.halfmoves >= first_unsafe_halfmove;
}
INLINE int current_move(const Frame *frame) {
    return as_word((Move)frame->current);
}

// The root move being searched, with its rank above it; 0 if there is none.
INLINE uint32_t root_move_in_hand(const Searcher *searcher) {
    return searcher->ply > 0 ? (uint32_t)(searcher->slot + searcher->frames[0].rank) << 16 |
                                   (uint32_t)current_move(searcher->frames)
                             : 0;
}

// The bytes that a searcher with this ply limit really uses.
#define SEARCHER_BYTES(ply_limit) (offsetof(Searcher, frames) + ((ply_limit) + 1) * sizeof(Frame))

// What a paused searcher must keep. The frame under the current one holds its children's killer.
INLINE size_t searcher_live_bytes(const Searcher *searcher) {
    return SEARCHER_BYTES(min_int(searcher->ply + 1, searcher->ply_limit));
}

// Readies a searcher for the job in its root.
INLINE void searcher_start(Searcher *searcher) {
    searcher->nodes = searcher->tablebase_hits = 0;
    searcher->step = STEP_BEGIN_ATTEMPT;
    searcher->ply = 0;
    searcher->frames[0].has_accumulator = false;
    // The network may be another.
    searcher->accumulator_cache.filled[WHITE] = searcher->accumulator_cache.filled[BLACK] = 0;
    searcher->helpers.is_running = false;
}

INLINE void searcher_use_histories(Searcher *searcher, Histories *histories) {
    searcher->histories = histories;
    searcher->corrections = histories->correction;
}

// Connects a searcher to its memory, and starts it as one that works alone. It needs ply_limit + 1
// of `plies`.
INLINE void searcher_init(Searcher *searcher, Network network, TranspositionTable tt,
                          Histories *histories, Root *root, PlyData *plies,
                          CachedSides *cached_sides, int ply_limit) {
    searcher->network = network;
    searcher->tt = tt;
    searcher_use_histories(searcher, histories);
    searcher->root = root;
    searcher->plies = plies;
    searcher->accumulator_cache.memory = cached_sides;
    searcher->ply_limit = ply_limit;
    searcher->busy = NULL;
    searcher->id = searcher->tablebase.max_pieces = 0;
    searcher->export_depth = NO_EXPORT;
    searcher_start(searcher);
}

INLINE void searcher_join_team(Searcher *searcher, int id, TeamRules rules, uint32_t *busy,
                               uint64_t *refutations) {
    searcher->id = id;
    searcher->rules = rules;
    searcher->busy = busy;
    searcher->refutations = refutations;
}

// Has it copy its TT entries of this depth and more to a ring.
INLINE void searcher_export_to(Searcher *searcher, WordPair *slots, uint32_t *written, int depth) {
    searcher->outbox.slots = slots;
    searcher->outbox.written = written;
    searcher->export_depth = depth;
}

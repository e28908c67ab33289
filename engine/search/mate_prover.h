// An exhaustive search for a mate in so many moves. It evaluates nothing and prunes nothing, so its
// "no" is a proof. Like the main search it has no recursion, and can pause at any node.
//
// The attacker succeeds by mating and the defender by escaping. Either does so if some move leaves
// the other with no success. A prover has one lane: it is a CPU thread, or one thread of a card.
#pragma once

#include "engine/chess/game.h"
#include "engine/search/tt_ring.h"

enum { MAX_PROOF_MOVES = MAX_PLY / 2 - 1 };
enum { LEAST_EXPORTED_MOVES = 3 }; // a CPU thread finds a shorter proof at once
enum { PROOF_BUCKET_BYTES = 2 * sizeof(uint64_t) };

typedef enum { VERDICT_OPEN, VERDICT_FAILS, VERDICT_SUCCEEDS } Verdict;

// What all the provers of one problem share.
typedef struct {
    uint64_t *table; // pairs of entries: 48 bits of a key, then a ProofBounds
    uint64_t buckets;
    RingWriter outbox; // for the verdicts near the root, if it has slots
    int attacker;
    int first_relevant_count; // from this fifty-move count on, the rule may stop a mate
    int drawn_count;
    uint64_t drawn_keys[GAME_MEMORY]; // positions that have stood twice in the game
} MateProblem;

typedef struct {
    Board board;
    uint64_t key;
    int moves_left; // the attacker's
    int count, tried;
    ListedMove moves[MAX_MOVES];
} ProofFrame;

typedef struct MateProver {
    const MateProblem *problem;
    uint64_t nodes;
    int id; // provers that are given the same question need different ones; otherwise 0
    int open_frames;
    Verdict verdict;                    // for the side to move, in the node that was left last
    Move defences[MAX_PROOF_MOVES + 1]; // the last to succeed, by the moves left
    ProofFrame frames[2 * MAX_PROOF_MOVES + 1];
} MateProver;

// The bytes that a prover of mates in so many moves really uses.
#define PROVER_BYTES(moves)                                                                        \
    (offsetof(MateProver, frames) + 2 * (size_t)(moves) * sizeof(ProofFrame))

// The table must be empty. The root is no drawn position: a shortest mate never comes back to it.
INLINE void mate_problem_init(MateProblem *problem, const Game *game, int moves, uint64_t *table,
                              size_t table_bytes) {
    problem->table = table;
    problem->buckets = table_bytes / PROOF_BUCKET_BYTES;
    problem->outbox.slots = NULL;
    problem->attacker = game->board.side;
    problem->first_relevant_count = FIFTY_MOVE_PLIES - 2 * moves;
    problem->drawn_count = 0;
    for (int later = 1; later <= game->known; later++) {
        uint64_t key = game_earlier_key(game, later);
        bool stood_before = false;
        for (int earlier = later + 2; earlier <= game->known; earlier += 2)
            stood_before |= game_earlier_key(game, earlier) == key;
        if (stood_before)
            problem->drawn_keys[problem->drawn_count++] = key;
    }
}

INLINE void prover_init(MateProver *prover, const MateProblem *problem, int id) {
    prover->problem = problem;
    prover->nodes = 0;
    prover->id = id;
    prover->open_frames = 0;
    for (int moves = 0; moves <= MAX_PROOF_MOVES; moves++)
        prover->defences[moves] = NO_MOVE;
}

// As a card's threads do. CPU threads each take a root move of their own.
INLINE bool shares_question(const MateProver *prover) {
    return prover->id != 0;
}

// ---- The table. Its verdicts are the attacker's, whoever is to move.

typedef union {
    struct {
        uint8_t refuted, proven; // there is no mate in so many moves; there is one, or 0
    };
    uint16_t bits;
} ProofBounds;

enum { PROOF_BOUNDS_BITS = 16 };

INLINE uint64_t proof_key(const MateProblem *problem, const Board *board) {
    bool count_matters = board->halfmoves >= problem->first_relevant_count;
    return board_key(board) + (count_matters ? (board->halfmoves + 1U) * HASH_ROOT_13 : 0);
}

INLINE uint64_t *proof_bucket(const MateProblem *problem, uint64_t key) {
    return problem->table + 2 * multiply_high(key, problem->buckets);
}

// The key's high bits have chosen the bucket, so an entry holds its low ones.
INLINE bool is_entry_of(uint64_t entry, uint64_t key) {
    return (entry ^ key << PROOF_BOUNDS_BITS) >> PROOF_BOUNDS_BITS == 0;
}

INLINE ProofBounds bounds_in(uint64_t entry) {
    ProofBounds bounds;
    bounds.bits = (uint16_t)entry;
    return bounds;
}

INLINE ProofBounds known_bounds(const MateProblem *problem, uint64_t key) {
    const uint64_t *bucket = proof_bucket(problem, key);
    uint64_t first = shared_load64(bucket), second = shared_load64(bucket + 1);
    return bounds_in(is_entry_of(first, key) ? first : is_entry_of(second, key) ? second : 0);
}

INLINE Verdict verdict_within(ProofBounds bounds, int moves) {
    return bounds.refuted >= moves                       ? VERDICT_FAILS
           : bounds.proven > 0 && bounds.proven <= moves ? VERDICT_SUCCEEDS
                                                         : VERDICT_OPEN;
}

// A bucket's first entry is for the deepest result, and its second for the latest. Returns false if
// the table knew as much.
INLINE bool store_verdict(const MateProblem *problem, uint64_t key, int moves, bool mates) {
    uint64_t *bucket = proof_bucket(problem, key), first = shared_load64(bucket);
    ProofBounds bounds = known_bounds(problem, key), held = bounds_in(first);
    if (verdict_within(bounds, moves) != VERDICT_OPEN)
        return false;
    bounds.proven = mates ? (uint8_t)moves : bounds.proven;
    bounds.refuted = mates ? bounds.refuted : (uint8_t)moves;
    bool takes_first = is_entry_of(first, key) || moves >= max_int(held.refuted, held.proven);
    shared_store64(bucket + !takes_first, key << PROOF_BOUNDS_BITS | bounds.bits);
    return true;
}

// In a ring, a verdict has the form of a TT entry.
INLINE void export_verdict(const MateProblem *problem, uint64_t key, int moves, bool mates) {
    TtEntry entry = {NO_MOVE, mates, 0, moves, BOUND_NONE, false};
    ring_write(problem->outbox, key, entry);
}

INLINE void import_verdict(const MateProblem *problem, WordPair sealed) {
    TtEntry entry = unpack_entry(sealed.second);
    store_verdict(problem, sealed_key(sealed), entry.depth, entry.score);
}

// ---- Moves

// Whence and whither a move of the side to move can give check.
typedef struct {
    Bitboard origins, targets[KING + 1];
} CheckSquares;

INLINE CheckSquares find_check_squares(const Board *board) {
    int king = king_square(board, !board->side);
    Bitboard occupied = occupied_squares(board);
    CheckSquares squares = {0, {0}};
    for (int type = PAWN; type < QUEEN; type++)
        squares.targets[type] = piece_attacks(!board->side, type, king, occupied);
    squares.targets[QUEEN] = squares.targets[BISHOP] | squares.targets[ROOK];
    for (Bitboard rest = sliders_aimed_at(board, king) & side_pieces(board, board->side); rest;) {
        Bitboard shield = between(king, pop_square(&rest)) & occupied;
        squares.origins |= has_several(shield) ? 0 : shield;
    }
    return squares;
}

INLINE bool may_give_check(const Board *board, const CheckSquares *squares, Move move) {
    return (move_kind(move) != PLAIN) | has_square(squares->origins, move_from(move)) |
           has_square(squares->targets[type_at(board, move_from(move))], move_to(move));
}

INLINE bool has_mating_move(const ProofFrame *frame) {
    const Board *board = &frame->board;
    const ListedMove *list = frame->moves;
    CheckSquares squares = find_check_squares(board);
    for (int i = 0; i < frame->count; i++) {
        if (!may_give_check(board, &squares, (Move)list[i]))
            continue;
        Board next = board_after(board, (Move)list[i]);
        if (is_checkmate(&next))
            return true;
    }
    return false;
}

// Both sides first try what leaves the fewest replies, as the tree below is then the smallest. Near
// the leaves that costs more to count than it saves.
INLINE void score_proof_moves(const MateProver *prover, ProofFrame *frame, bool attacks) {
    enum { CHECK_BONUS = 16, CAPTURE_BONUS = 2, KING_BONUS = 1, DEFENCE_BONUS = 32 };
    const Board *board = &frame->board;
    CheckSquares squares = find_check_squares(board);
    bool counts_replies = frame->moves_left - attacks >= 2;
    // Provers of one question must agree on the deep defences, or each would have its own tree.
    Move defence = counts_replies && shares_question(prover) ? (Move)NO_MOVE
                                                             : prover->defences[frame->moves_left];
    for (int i = 0; i < frame->count; i++) {
        Move move = (Move)frame->moves[i];
        int score = is_noisy(board, move) ? CAPTURE_BONUS * (captured_type(board, move) + 1) : 0;
        if (counts_replies) {
            Board next = board_after(board, move);
            score += MAX_MOVES - count_moves(&next);
        } else {
            score += may_give_check(board, &squares, move) ? CHECK_BONUS : 0;
        }
        if (!attacks)
            score += (type_at(board, move_from(move)) == KING ? KING_BONUS : 0) +
                     (move != defence  ? 0
                      : counts_replies ? CHECK_BONUS / 2
                                       : DEFENCE_BONUS);
        frame->moves[i] = (ListedMove)score << 16 | move;
    }
}

// Most provers of one question take a move by chance, wherever all will probably be needed: at an
// attack, and at a defence whose best moves have failed.
INLINE ListedMove *choose_move_to_prove(const MateProver *prover, ProofFrame *frame, bool attacks) {
    enum { BEST_DEFENCES = 2, ONE_IN_ORDER = 4 };
    ListedMove *first = &frame->moves[frame->tried], *best = first;
    bool spreads = shares_question(prover) && frame->moves_left >= 2 &&
                   (attacks || frame->tried >= BEST_DEFENCES);
    uint32_t random = (uint32_t)folded_product(HASH_ROOT_2 + (uint64_t)prover->id,
                                               HASH_ROOT_3 * (prover->nodes + 1));
    if (spreads && random % ONE_IN_ORDER != 0)
        return first + random / ONE_IN_ORDER % (uint32_t)(frame->count - frame->tried);
    for (ListedMove *other = first + 1; other < frame->moves + frame->count; other++)
        best = *other > *best ? other : best;
    return best;
}

INLINE Move take_next_move(const MateProver *prover, ProofFrame *frame, bool attacks) {
    ListedMove *best = choose_move_to_prove(prover, frame, attacks);
    ListedMove *first = &frame->moves[frame->tried++];
    ListedMove taken = *best;
    *best = *first;
    *first = taken;
    return (Move)taken;
}

// ---- Nodes

// A shortest mate repeats no position, so only the game's past can bring a repetition about.
INLINE bool is_drawn_in_proof(const MateProblem *problem, const Board *board) {
    for (int i = 0; i < problem->drawn_count; i++)
        if (problem->drawn_keys[i] == board_key(board))
            return true;
    return board->halfmoves >= FIFTY_MOVE_PLIES || is_insufficient_material(board);
}

// Provers of one question divide even the last moves, so they must also share those.
INLINE bool uses_table(const MateProver *prover, const ProofFrame *frame, bool attacks) {
    return frame->moves_left >= (shares_question(prover) && !attacks ? 1 : 2);
}

// For the side to move.
INLINE Verdict known_verdict(const MateProver *prover, const ProofFrame *frame, bool attacks) {
    if (!uses_table(prover, frame, attacks))
        return VERDICT_OPEN;
    Verdict known = verdict_within(known_bounds(prover->problem, frame->key), frame->moves_left);
    return attacks || known == VERDICT_OPEN ? known
           : known == VERDICT_FAILS         ? VERDICT_SUCCEEDS
                                            : VERDICT_FAILS;
}

// Lists the moves, and says what they show with no search. A mate goes before a draw.
INLINE Verdict list_proof_moves(const MateProblem *problem, ProofFrame *frame, bool attacks) {
    frame->count = generate_all_moves(&frame->board, frame->moves);
    if (!attacks && frame->count == 0 && find_checks(&frame->board).checkers)
        return VERDICT_FAILS;
    if (frame->count == 0 || frame->moves_left == 0 || is_drawn_in_proof(problem, &frame->board))
        return attacks ? VERDICT_FAILS : VERDICT_SUCCEEDS;
    if (attacks && frame->moves_left == 1)
        return has_mating_move(frame) ? VERDICT_SUCCEEDS : VERDICT_FAILS;
    return VERDICT_OPEN;
}

// Asks whether the side to move succeeds. The attacker, if it is to move, needs a move left.
INLINE void prover_enter(MateProver *prover, const Board *board, int moves_left) {
    ProofFrame *frame = &prover->frames[prover->open_frames];
    bool attacks = board->side == prover->problem->attacker;
    frame->board = *board;
    frame->moves_left = moves_left;
    frame->tried = 0;
    prover->nodes++;
    frame->key = uses_table(prover, frame, attacks) ? proof_key(prover->problem, board) : 0;
    prover->verdict = known_verdict(prover, frame, attacks);
    if (prover->verdict == VERDICT_OPEN)
        prover->verdict = list_proof_moves(prover->problem, frame, attacks);
    if (prover->verdict == VERDICT_OPEN) {
        score_proof_moves(prover, frame, attacks);
        prover->open_frames++;
    }
}

// Leaves the highest open node that another prover has settled.
INLINE void leave_settled_node(MateProver *prover) {
    for (int i = 0; i < prover->open_frames; i++) {
        const ProofFrame *frame = &prover->frames[i];
        Verdict known =
            known_verdict(prover, frame, frame->board.side == prover->problem->attacker);
        if (known != VERDICT_OPEN) {
            prover->verdict = known;
            prover->open_frames = i;
        }
    }
}

INLINE void keep_verdict(const MateProver *prover, const ProofFrame *frame, bool mates) {
    const int exported_frames = 4;
    const MateProblem *problem = prover->problem;
    if (store_verdict(problem, frame->key, frame->moves_left, mates) && problem->outbox.slots &&
        frame->moves_left >= LEAST_EXPORTED_MOVES &&
        (mates || prover->open_frames <= exported_frames))
        export_verdict(problem, frame->key, frame->moves_left, mates);
}

// Goes on until the prover has searched so many nodes in all. Returns whether `verdict` is the
// answer by then.
INLINE bool prover_advance(MateProver *prover, uint64_t node_limit) {
    leave_settled_node(prover);
    while (prover->open_frames > 0 && prover->nodes < node_limit) {
        ProofFrame *frame = &prover->frames[prover->open_frames - 1];
        bool attacks = frame->board.side == prover->problem->attacker;
        bool succeeds = prover->verdict == VERDICT_FAILS;
        if (!succeeds && frame->tried < frame->count) {
            Board next = board_after(&frame->board, take_next_move(prover, frame, attacks));
            prover_enter(prover, &next, frame->moves_left - attacks);
            continue;
        }
        prover->verdict = succeeds ? VERDICT_SUCCEEDS : VERDICT_FAILS;
        if (uses_table(prover, frame, attacks))
            keep_verdict(prover, frame, succeeds == attacks);
        if (succeeds && !attacks)
            prover->defences[frame->moves_left] = (Move)frame->moves[frame->tried - 1];
        prover->open_frames--;
    }
    return prover->open_frames == 0;
}

// The root of a search: the job, and the lines found so far. One searcher may own it, or a team
// of threads or warps share it.
//
// Each of the wanted lines has a slot. Every slot but the last searches one fixed move, and the
// last finds the best of all the rest, so that slots are independent and can run side by side.
// When the rest outscores a fixed move, the two change places, unless that move is being compared.
#pragma once

#include "engine/chess/game.h"
#include "engine/search/score.h"
#include "engine/search/tuning.h"

enum { MAX_LINES = 256 };
enum { EFFORT_UNKNOWN = 255 }; // one searcher of a team cannot tell where all the nodes went
enum { OPEN_DEPTHS = 4 };      // iterations of one slot that may be under way at once

typedef struct {
    Move moves[MAX_PLY];
    int16_t length, score;
    uint8_t depth, selective_depth, bound;
    uint8_t effort; // per cent of the iteration's nodes that went to the first move
} Line;

typedef struct {
    Game game;
    Move moves[MAX_MOVES]; // the moves to choose from; at least one
    int move_count;
    int line_count; // at most move_count
    int depth_limit;
    int extra_margin; // for the aspiration windows
    // A search that resumes skips the iterations whose results are in the TT already, and has
    // a score to expect of each slot. Otherwise these are 0.
    int skipped_depth;
    int16_t expected_scores[MAX_LINES];
    // A job may be one attempt at one move, which ends with whatever bound it finds. Otherwise
    // these are 0.
    uint64_t attempt;   // a Window
    int attempt_place;  // of that move; it is reduced as a move so late in the order would be
    int compared_lines; // 1 if the first move keeps its slot however bad it is; otherwise 0
} Job;

// One attempt at one iteration. It is one word, so that a searcher can see at a glance, with no
// lock, that its attempt has been overtaken.
typedef union {
    struct {
        int16_t alpha, beta;
        uint8_t depth, failures, high_failures, version;
    };
    uint64_t word;
} Window;

typedef struct {
    uint64_t windows[OPEN_DEPTHS];
    uint32_t finished; // depth
    uint32_t version;  // of the slot's set of moves
    Line line;
} Slot;

typedef struct {
    Job job; // moves[i] is the fixed move of slot i
    uint32_t lock;
    uint32_t depth;   // finished by all slots
    uint32_t updates; // counts the changes worth showing
    Slot slots[MAX_LINES];
} Root;

// Everything below runs on one lane, under the lock where the root is shared.

// Aspiration windows: the score will probably be near the last one, and a narrow window cuts off
// more. Each failure widens it by half.
INLINE int aspiration_margin(int score, int failures) {
    int margin = ASPIRATION_MARGIN + score * score / ASPIRATION_SCORE_DIVISOR;
    for (int i = 0; i < failures && margin < SCORE_INFINITE; i++)
        margin += margin / 2;
    return is_decisive(score) ? 2 * SCORE_INFINITE : margin;
}

INLINE void open_windows(const Job *job, Slot *slot) {
    int score = slot->line.score, margin = aspiration_margin(score, 0) + job->extra_margin;
    bool guess = (int)slot->finished + 1 >= ASPIRATION_DEPTH;
    for (uint32_t depth = slot->finished + 1; depth <= slot->finished + OPEN_DEPTHS; depth++) {
        Window window;
        window.word = 0;
        window.alpha =
            (int16_t)(guess ? max_int(score - margin, -SCORE_INFINITE) : -SCORE_INFINITE);
        window.beta = (int16_t)(guess ? min_int(score + margin, SCORE_INFINITE) : SCORE_INFINITE);
        window.depth = (uint8_t)depth;
        window.version = (uint8_t)slot->version;
        shared_store64(&slot->windows[depth % OPEN_DEPTHS], window.word);
    }
}

INLINE void widen_window(const Job *job, Slot *slot, Window window, int score) {
    int margin = aspiration_margin(score, ++window.failures) + job->extra_margin;
    if (score <= window.alpha) {
        window.beta = (int16_t)((window.alpha + window.beta + 1) / 2);
        window.alpha = (int16_t)max_int(score - margin, -SCORE_INFINITE);
        window.high_failures = 0;
    } else {
        window.beta = (int16_t)min_int(score + margin, SCORE_INFINITE);
        window.high_failures += !is_decisive(score);
    }
    shared_store64(&slot->windows[window.depth % OPEN_DEPTHS], window.word);
}

// Readies the root for the job that it holds.
INLINE void root_start(Root *root) {
    root->lock = root->updates = 0;
    const Job *job = &root->job;
    root->depth = (uint32_t)(job->attempt ? job->depth_limit - 1 : job->skipped_depth);
    for (int i = 0; i < root->job.line_count; i++) {
        Slot *slot = &root->slots[i];
        slot->finished = root->depth;
        slot->version = 0;
        slot->line.moves[0] = root->job.moves[i];
        slot->line.length = 1;
        slot->line.score = root->job.skipped_depth > 0 ? root->job.expected_scores[i] : (int16_t)0;
        slot->line.depth = slot->line.selective_depth = slot->line.effort = 0;
        slot->line.bound = BOUND_NONE;
        open_windows(job, slot);
    }
    if (job->attempt)
        root->slots[0].windows[job->depth_limit % OPEN_DEPTHS] = job->attempt;
}

// Teammates read a root's moves and scores without its lock.
INLINE void store_move(Move *at, Move move) {
    shared_store16((int16_t *)at, (int16_t)move);
}

INLINE void swap_moves(Move *a, Move *b) {
    Move kept = *a;
    store_move(a, *b);
    store_move(b, kept);
}

INLINE void swap_lines(Line *a, Line *b) {
    ROLLED
    for (size_t i = 0; i < sizeof(Line) / sizeof(Move); i++)
        swap_moves((Move *)a + i, (Move *)b + i);
}

// The best first. By insertion: it is stable, and the lines are nearly in order.
INLINE void sort_lines(Line *lines, int count) {
    for (int i = 1; i < count; i++)
        for (int j = i; j > 0 && lines[j].score > lines[j - 1].score; j--)
            swap_lines(&lines[j], &lines[j - 1]);
}

// Gives the best of the rest the slot of a fixed move. The rest must then be searched again.
INLINE void promote_rest(Root *root, int demoted, uint32_t depth) {
    int last = root->job.line_count - 1, promoted = last;
    Slot *fixed = &root->slots[demoted], *rest = &root->slots[last];
    while (root->job.moves[promoted] != rest->line.moves[0])
        promoted++;
    swap_moves(&root->job.moves[demoted], &root->job.moves[promoted]);
    swap_lines(&fixed->line, &rest->line);
    rest->line.depth = (uint8_t)depth;
    shared_store32(&fixed->finished, rest->finished);
    shared_store32(&rest->finished, depth - 1);
    fixed->version++;
    rest->version++;
    shared_fence(); // whoever sees the new windows must see the new moves
    open_windows(&root->job, fixed);
    open_windows(&root->job, rest);
}

// Closes the iteration if every slot has finished it and the right moves are in the slots.
INLINE void settle_iteration(Root *root) {
    int last = root->job.line_count - 1, worst = last;
    uint32_t depth = root->slots[last].finished;
    for (int i = 0; i < last; i++) {
        depth = root->slots[i].finished < depth ? root->slots[i].finished : depth;
        bool is_worse = root->slots[i].line.score < root->slots[worst].line.score;
        worst = is_worse && i >= root->job.compared_lines ? i : worst;
    }
    if (depth <= root->depth)
        return;
    if (worst != last && root->job.move_count > root->job.line_count) {
        promote_rest(root, worst, depth);
        return;
    }
    shared_store32(&root->depth, depth);
    shared_store32(&root->updates, root->updates + 1);
}

INLINE bool try_lock(uint32_t *lock) {
    if (shared_load32(lock) || shared_swap32(lock, 1))
        return false;
    shared_fence();
    return true;
}

INLINE void unlock(uint32_t *lock) {
    shared_release32(lock, 0);
}

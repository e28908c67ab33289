#include "engine/control/mate_proof.h"

#include <stdlib.h>

#include "engine/base/memory.h"
#include "engine/base/parallel.h"
#include "engine/control/best_result.h"
#include "engine/cpu/cpu_code.h"

enum { SHORT_MATE_MOVES = 3, SMALL_TABLE_BYTES = 1 << 20, LARGE_TABLE_BYTES = 64 << 20 };

// What a thread is asking its prover.
typedef enum {
    ASKS_NOTHING,
    ASKS_KEY,     // does the root move mate in `moves_left` more?
    ASKS_DEFENCE, // does this reply hold out for as long as any?
    ASKS_ATTACK,  // does this move go on with the mate?
} Question;

typedef struct {
    MateProver prover;
    Question question;
    int root_index, most_moves; // its task
    Line line;
    Board board;    // at the end of the line
    int moves_left; // the attacker's, from there
    ListedMove candidates[MAX_MOVES];
    int candidate_count; // the last is being asked about
} ProofThread;

struct MateProof {
    MateProblem problem;
    const CpuCode *code;
    Job job;
    int moves;

    Monitor monitor; // guards the rest but the threads
    // A task is one root move at one length of mate, the shorter lengths first.
    int tasks_taken, tasks_done;
    bool is_key[MAX_MOVES];
    Progress keys;

    ProofThread threads[];
};

MateProof *mate_proof_create(const Job *job, int moves, int threads) {
    MateProof *proof = calloc(1, sizeof *proof + (size_t)threads * sizeof(ProofThread));
    size_t bytes = moves <= SHORT_MATE_MOVES ? SMALL_TABLE_BYTES : LARGE_TABLE_BYTES;
    uint64_t *table = proof ? map_zeroed(bytes) : NULL;
    if (!table) {
        free(proof);
        return NULL;
    }
    proof->code = fastest_cpu_code();
    proof->job = *job;
    proof->moves = min_int(moves, MAX_PROOF_MOVES);
    mate_problem_init(&proof->problem, &job->game, proof->moves, table, bytes);
    monitor_init(&proof->monitor);
    return proof;
}

void mate_proof_destroy(MateProof *proof) {
    if (!proof)
        return;
    unmap(proof->problem.table, proof->problem.buckets * PROOF_BUCKET_BYTES);
    monitor_destroy(&proof->monitor);
    free(proof);
}

// ---- Tasks

static int task_count(const MateProof *proof) {
    return proof->moves * proof->job.move_count;
}

// Inside the monitor.
static bool is_over(const MateProof *proof) {
    return proof->keys.line_count == proof->job.line_count ||
           proof->tasks_done == task_count(proof);
}

static bool take_task(MateProof *proof, ProofThread *self) {
    bool has_task = false;
    monitor_enter(&proof->monitor);
    while (!has_task && !is_over(proof) && proof->tasks_taken < task_count(proof)) {
        self->root_index = proof->tasks_taken % proof->job.move_count;
        self->most_moves = proof->tasks_taken++ / proof->job.move_count + 1;
        has_task = !proof->is_key[self->root_index];
        proof->tasks_done += !has_task;
    }
    monitor_leave(&proof->monitor);
    return has_task;
}

static void finish_task(MateProof *proof, ProofThread *self, bool is_key) {
    Line *line = &self->line;
    line->score = (int16_t)(SCORE_MATE - line->length);
    line->depth = line->selective_depth = (uint8_t)line->length;
    line->bound = BOUND_EXACT;
    monitor_enter(&proof->monitor);
    if (is_key && !proof->is_key[self->root_index] && !is_over(proof)) {
        proof->is_key[self->root_index] = true;
        proof->keys.lines[proof->keys.line_count++] = *line;
        proof->keys.depth = max_int(proof->keys.depth, line->depth);
        sort_lines(proof->keys.lines, proof->keys.line_count);
    }
    proof->tasks_done++;
    monitor_leave(&proof->monitor);
    self->question = ASKS_NOTHING;
}

// ---- Questions

static void extend_line(ProofThread *self, Move move) {
    self->line.moves[self->line.length++] = move;
    self->board = board_after(&self->board, move);
}

// Lengths are tried in turn, as a shorter one's task may still be running on another thread.
static void ask_about_key(ProofThread *self, int moves_left) {
    self->question = ASKS_KEY;
    self->moves_left = moves_left;
    prover_enter(&self->prover, &self->board, moves_left);
}

// The mate takes exactly `moves_left`, so some defence allows none that is a move shorter.
static void ask_about_candidate(ProofThread *self) {
    Board next = board_after(&self->board, (Move)self->candidates[self->candidate_count - 1]);
    if (self->question == ASKS_DEFENCE && self->moves_left == 1)
        self->prover.verdict = VERDICT_FAILS;
    else
        prover_enter(&self->prover, &next, self->moves_left - 1);
}

static void ask_for_next_move(MateProof *proof, ProofThread *self, Question question) {
    self->question = question;
    self->candidate_count = generate_all_moves(&self->board, self->candidates);
    if (self->candidate_count == 0)
        finish_task(proof, self, true);
    else
        ask_about_candidate(self);
}

static void take_answer(MateProof *proof, ProofThread *self, Verdict verdict) {
    if (self->question == ASKS_KEY) {
        if (verdict == VERDICT_FAILS)
            ask_for_next_move(proof, self, ASKS_DEFENCE);
        else if (self->moves_left + 1 < self->most_moves)
            ask_about_key(self, self->moves_left + 1);
        else
            finish_task(proof, self, false);
    } else if (verdict == VERDICT_FAILS) {
        bool attacks = self->question == ASKS_ATTACK;
        extend_line(self, (Move)self->candidates[self->candidate_count - 1]);
        self->moves_left -= attacks;
        ask_for_next_move(proof, self, attacks ? ASKS_DEFENCE : ASKS_ATTACK);
    } else if (--self->candidate_count > 0) {
        ask_about_candidate(self);
    } else {
        finish_task(proof, self, false); // only a collision of keys in the table leads here
    }
}

static bool begin_task(MateProof *proof, ProofThread *self) {
    if (!take_task(proof, self))
        return false;
    self->prover.problem = &proof->problem;
    self->board = proof->job.game.board;
    self->line = (Line){0};
    extend_line(self, proof->job.moves[self->root_index]);
    ask_about_key(self, 0);
    return true;
}

uint64_t mate_proof_advance(MateProof *proof, int thread, uint64_t nodes) {
    ProofThread *self = &proof->threads[thread];
    uint64_t before = self->prover.nodes, pause = before + nodes;
    if (mate_proof_is_over(proof))
        return 0;
    while (self->prover.nodes < pause &&
           (self->question != ASKS_NOTHING || begin_task(proof, self)))
        if (proof->code->advance_proof(&self->prover, pause))
            take_answer(proof, self, self->prover.verdict);
    return self->prover.nodes - before;
}

// ---- Results

bool mate_proof_is_over(MateProof *proof) {
    monitor_enter(&proof->monitor);
    bool over = is_over(proof);
    monitor_leave(&proof->monitor);
    return over;
}

const MateProblem *mate_proof_problem(const MateProof *proof) {
    return &proof->problem;
}

int mate_proof_moves(const MateProof *proof) {
    return proof->moves;
}

void mate_proof_keys(MateProof *proof, Progress *keys) {
    monitor_enter(&proof->monitor);
    progress_assign(keys, &proof->keys);
    monitor_leave(&proof->monitor);
}

#include "uci/analysis/review/exact_scores.h"

#include <string.h>

#include "engine/control/mate_proof.h"
#include "engine/control/report.h"
#include "engine/search/job.h"
#include "engine/search/mate_search.h"
#include "uci/analysis/input/epd_line.h"

enum { TABLEBASE_LINE_PLIES = 12 };
// Up to this length a mate gets the nodes that nearly any needs; beyond it, as many as its search.
enum { SHORT_PROOF_MOVES = 5, SHORT_PROOF_NODES = 50000000, PROOF_NODES_PER_TURN = 4096 };
// Nobody has asked for these mates, so they get only a small share of a search's nodes.
enum { UNASKED_MATE_MOVES = 3, SEARCH_OVER_UNASKED_PROOF = 10 };

// In place of the first line, which the others make way for.
static void put_first(Position *position, const ScoredLine *line) {
    int place = 0;
    while (place < position->line_count - 1 && position->lines[place].moves[0] != line->moves[0])
        place++;
    memmove(position->lines + 1, position->lines, (size_t)place * sizeof *line);
    position->lines[0] = *line;
}

static void list_moves(const Game *game, int lines, Job *job) {
    MoveBuffer buffer;
    job_init(job, game, MAX_DEPTH, lines, buffer.moves);
}

// ---- Tablebases

static bool rank_all_moves(const Tablebases *tablebases, const Game *game, RootRanking *ranking) {
    Job job;
    list_moves(game, 1, &job);
    return job.move_count > 0 && tablebases_rank_root(tablebases, &job, ranking);
}

static ShownScore score_of_outcome(int outcome) {
    return (ShownScore){.value = outcome * CERTAIN_WIN_CENTIPAWNS};
}

static ScoredLine line_from_tables(const Tablebases *tablebases, Game game, int outcome) {
    ScoredLine line = {score_of_outcome(outcome)};
    for (RootRanking ranking; line.length < TABLEBASE_LINE_PLIES &&
                              (line.length == 0 || !game_is_drawn(&game)) &&
                              rank_all_moves(tablebases, &game, &ranking);) {
        line.moves[line.length++] = ranking.moves[0].move;
        game_play(&game, ranking.moves[0].move);
    }
    return line;
}

static int outcome_of(const RootRanking *ranking, Move move) {
    const RankedMove *ranked = ranking->moves;
    while (ranked->move != move)
        ranked++;
    return ranked->outcome;
}

void apply_tablebases(const Tablebases *tablebases, const Game *game, Position *position) {
    RootRanking ranking;
    if (piece_count(&game->board) > tablebases->largest ||
        !rank_all_moves(tablebases, game, &ranking))
        return;
    position->is_exact = true;
    for (int i = 0; i < position->line_count; i++) {
        ScoredLine line = position->lines[i];
        int outcome = outcome_of(&ranking, line.moves[0]), place = i;
        if (!line.evaluation.is_mate || line.evaluation.value * outcome <= 0)
            line.evaluation = score_of_outcome(outcome);
        for (; place > 0 &&
               score_order(position->lines[place - 1].evaluation) < score_order(line.evaluation);
             place--)
            position->lines[place] = position->lines[place - 1];
        position->lines[place] = line;
    }
    int best = ranking.moves[0].outcome;
    if (outcome_of(&ranking, best_move(position)) == best &&
        (position->lines[0].length > 2 || position->lines[0].evaluation.is_mate))
        return;
    ScoredLine line = line_from_tables(tablebases, *game, best);
    if (line.length > 0)
        put_first(position, &line);
}

// ---- Mates

typedef struct {
    MateProof *proof;
    uint64_t nodes, most_nodes; // the first is atomic
    Microseconds deadline;
} ProofWork;

static void work_at_proof(void *context, int thread) {
    ProofWork *work = context;
    for (uint64_t nodes = 1; nodes > 0 && shared_load64(&work->nodes) < work->most_nodes &&
                             (!work->deadline || time_now() < work->deadline);) {
        nodes = mate_proof_advance(work->proof, thread, PROOF_NODES_PER_TURN);
        shared_add64(&work->nodes, nodes);
    }
}

// Returns whether it has given the position a mate in at most so many moves.
static bool prove_mate(ProofWork *work, const Game *game, int moves, int threads,
                       Position *position) {
    if (moves <= 0 || position->line_count == 0)
        return false;
    ShownScore found = evaluation_of(position);
    if (found.is_mate && found.value <= moves)
        return false;
    Job job;
    list_moves(game, 1, &job);
    if (!(work->proof = mate_proof_create(&job, moves, threads)))
        return false;
    Progress keys;
    run_in_parallel(threads, work_at_proof, work);
    mate_proof_keys(work->proof, &keys);
    mate_proof_destroy(work->proof);
    if (keys.line_count == 0)
        return false;
    ScoredLine line = {{true, (keys.lines[0].length + 1) / 2}, keys.lines[0].length};
    memcpy(line.moves, keys.lines[0].moves, sizeof line.moves);
    put_first(position, &line);
    return true;
}

uint64_t prove_wanted_mate(Record *record, int threads, Microseconds deadline) {
    Position *position = &record->positions[0];
    int moves = wanted_mate_moves(record);
    Game game = pgn_start(&record->game);
    ProofWork work = {.deadline = deadline,
                      .most_nodes =
                          moves <= SHORT_PROOF_MOVES ? SHORT_PROOF_NODES : position->nodes};
    prove_mate(&work, &game, moves, threads, position);
    return work.nodes;
}

void find_short_mate(const Game *game, Position *position, Microseconds deadline) {
    ProofWork work = {.most_nodes = position->nodes / SEARCH_OVER_UNASKED_PROOF,
                      .deadline = deadline};
    Board passed = board_after_null_move(&game->board);
    if (work.most_nodes >= PROOF_NODES_PER_TURN &&
        king_is_confined(&passed, king_square(&passed, passed.side), false))
        position->is_exact |= prove_mate(&work, game, UNASKED_MATE_MOVES, 1, position);
}

#include "engine/control/best_result.h"

#include <string.h>

enum { NO_SOURCE = -1 };

static size_t used_bytes(const Progress *progress) {
    return offsetof(Progress, lines) + (size_t)progress->line_count * sizeof(Line);
}

void progress_assign(Progress *to, const Progress *from) {
    memcpy(to, from, used_bytes(from));
}

bool progress_equals(const Progress *a, const Progress *b) {
    return memcmp(a, b, used_bytes(a)) == 0;
}

void best_result_start(BestResult *best_result, const Job *job) {
    best_result->source = NO_SOURCE;
    best_result->deepest = best_result->best.depth = 0;
    best_result->changes = 0;
    shared_store64(&best_result->latest_iteration, 0);
    best_result->best.line_count = job->line_count;
    for (int i = 0; i < job->line_count; i++)
        best_result->best.lines[i] = (Line){.moves = {job->moves[i]}, .length = 1};
}

static const Line *top_line(const Progress *progress) {
    const Line *top = progress->lines;
    for (int i = 1; i < progress->line_count; i++)
        top = progress->lines[i].score > top->score ? &progress->lines[i] : top;
    return top;
}

static bool proves_win(const Line *line) {
    return is_win(line->score) && line->bound != BOUND_UPPER;
}

// Compares the results of two different searchers.
static bool is_better(const Progress *offer, const Progress *held) {
    const Line *offered = top_line(offer), *current = held->lines;
    // A proof outweighs depth. Devices have no tablebases, so they cannot undo what those have
    // shown.
    if ((proves_win(offered) || proves_win(current)) && offered->score != current->score)
        return offered->score > current->score && proves_win(offered);
    if (is_decisive(offered->score) != is_decisive(current->score))
        return is_decisive(offered->score);
    if (offer->depth != held->depth)
        return offer->depth > held->depth;
    if (offered->bound == BOUND_UPPER)
        return false;
    return offered->depth > current->depth ||
           (offered->depth == current->depth && offered->score > current->score);
}

// Several lines do not fit in a word, and a proof needs its whole line.
static void publish_iteration(BestResult *best_result, const Progress *progress) {
    const Line *line = progress->lines;
    if (progress->line_count > 1 || line->depth != progress->depth || line->bound != BOUND_EXACT ||
        is_decisive(line->score))
        return;
    IterationResult latest_iteration = {{line->moves[0], line->score, line->depth}};
    shared_store64(&best_result->latest_iteration, latest_iteration.word);
}

void best_result_offer(BestResult *best_result, const Progress *progress, int source) {
    best_result->deepest = max_int(best_result->deepest, progress->depth);
    if (best_result->source != NO_SOURCE && source != best_result->source &&
        !is_better(progress, &best_result->best))
        return;
    progress_assign(&best_result->best, progress);
    sort_lines(best_result->best.lines, progress->line_count);
    best_result->source = source;
    best_result->changes++;
    publish_iteration(best_result, progress);
}

// A vote weighs by its depth, and by how far its score is above the lowest.
static int64_t votes_for(Move move, const Line *lines, int threads) {
    const int least_weight = 20;
    int lowest = SCORE_INFINITE;
    int64_t votes = 0;
    for (int i = 0; i < threads; i++)
        lowest = lines[i].bound != BOUND_NONE ? min_int(lowest, lines[i].score) : lowest;
    for (int i = 0; i < threads; i++)
        if (lines[i].bound != BOUND_NONE && lines[i].moves[0] == move)
            votes += (int64_t)(lines[i].score - lowest + least_weight) * lines[i].depth;
    return votes;
}

// A thread whose move has just failed low still votes for it, but has no line to show.
static bool can_be_elected(const Line *line) {
    return line->bound != BOUND_NONE && line->bound != BOUND_UPPER && !is_decisive(line->score);
}

void best_result_vote(BestResult *best_result, const Line *lines, int threads) {
    Line *best = best_result->best.lines;
    if (best_result->source >= threads || is_decisive(best->score))
        return;
    const Line *elected = NULL;
    int64_t most = votes_for(best->moves[0], lines, threads);
    for (const Line *line = lines; line < lines + threads; line++) {
        if (!can_be_elected(line))
            continue;
        int64_t votes = votes_for(line->moves[0], lines, threads);
        if (votes > most || (votes == most && elected && line->depth > elected->depth)) {
            most = votes;
            elected = line;
        }
    }
    if (!elected)
        return;
    *best = *elected;
    best_result->best.depth =
        min_int(best_result->best.depth, elected->depth - (elected->bound != BOUND_EXACT));
    best_result->changes++;
}

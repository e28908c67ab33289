#include "engine/search/scoreboard.h"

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

void scoreboard_start(Scoreboard *scoreboard, const Job *job) {
    scoreboard->source = NO_SOURCE;
    scoreboard->deepest = scoreboard->best.depth = 0;
    scoreboard->changes = 0;
    shared_store64(&scoreboard->milestone, 0);
    scoreboard->best.line_count = job->line_count;
    for (int i = 0; i < job->line_count; i++)
        scoreboard->best.lines[i] = (Line){.moves = {job->moves[i]}, .length = 1};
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
    const Line *offered = top_line(offer), *standing = held->lines;
    // A proof outweighs depth. Devices have no tablebases, so they cannot undo what those have
    // shown.
    if ((proves_win(offered) || proves_win(standing)) && offered->score != standing->score)
        return offered->score > standing->score && proves_win(offered);
    if (is_decisive(offered->score) != is_decisive(standing->score))
        return is_decisive(offered->score);
    if (offer->depth != held->depth)
        return offer->depth > held->depth;
    if (offered->bound == BOUND_UPPER)
        return false;
    return offered->depth > standing->depth ||
           (offered->depth == standing->depth && offered->score > standing->score);
}

// Several lines do not fit in a word, and a proof needs its whole line.
static void note_milestone(Scoreboard *scoreboard, const Progress *progress) {
    const Line *line = progress->lines;
    if (progress->line_count > 1 || line->depth != progress->depth || line->bound != BOUND_EXACT ||
        is_decisive(line->score))
        return;
    Milestone milestone = {{line->moves[0], line->score, line->depth}};
    shared_store64(&scoreboard->milestone, milestone.word);
}

void scoreboard_offer(Scoreboard *scoreboard, const Progress *progress, int source) {
    scoreboard->deepest = max_int(scoreboard->deepest, progress->depth);
    if (scoreboard->source != NO_SOURCE && source != scoreboard->source &&
        !is_better(progress, &scoreboard->best))
        return;
    progress_assign(&scoreboard->best, progress);
    sort_lines(scoreboard->best.lines, progress->line_count);
    scoreboard->source = source;
    scoreboard->changes++;
    note_milestone(scoreboard, progress);
}

#include "cluster/ledger.h"

#include <string.h>

#include "engine/search/scoreboard.h"

static int current_depth(const Ledger *ledger) {
    return ledger->finished.depth + 1;
}

static bool is_open(const Ledger *ledger) {
    return ledger->finished.depth > 0 && current_depth(ledger) <= ledger->job.depth_limit;
}

// BOUND_NONE if the current iteration has no verdict on the move yet.
static int current_bound(const Ledger *ledger, int index) {
    const Line *line = &ledger->verdicts[index].line;
    return line->depth >= current_depth(ledger) ? line->bound : BOUND_NONE;
}

// Where other ranks are ahead, a verdict from this iteration would no longer count.
static int attempt_depth(const Ledger *ledger, int index) {
    return max_int(current_depth(ledger), ledger->verdicts[index].line.depth);
}

static int place_of(const Ledger *ledger, int index) {
    int place = 0;
    while (ledger->order[place] != index)
        place++;
    return place;
}

// The score that the move at a place is expected to reach, or -SCORE_INFINITE. A lower guess
// for a line would save some second tests of the other moves, but makes the first ones dearer.
static int estimate(const Ledger *ledger, int place) {
    int index = ledger->order[place], bound = current_bound(ledger, index);
    int score = ledger->verdicts[index].line.score;
    if (bound & BOUND_LOWER)
        return score;
    if (place >= ledger->job.line_count)
        return -SCORE_INFINITE;
    return bound == BOUND_UPPER ? score : ledger->scores[place];
}

// A stable sort of places, the greatest key first.
static void sort_places(int *places, int count, const int64_t *keys) {
    for (int i = 1; i < count; i++) {
        int moved = places[i], j = i;
        for (; j > 0 && keys[places[j - 1]] < keys[moved]; j--)
            places[j] = places[j - 1];
        places[j] = moved;
    }
}

static void rank_by_estimate(const Ledger *ledger, int places[MAX_MOVES]) {
    int64_t estimates[MAX_MOVES];
    for (int place = 0; place < ledger->job.move_count; place++) {
        places[place] = place;
        estimates[place] = estimate(ledger, place);
    }
    sort_places(places, ledger->job.move_count, estimates);
}

// ---- What is needed

static Window window_of(int depth, int alpha, int beta) {
    Window window = {.word = 0};
    window.alpha = (int16_t)max_int(alpha, -SCORE_INFINITE);
    window.beta = (int16_t)min_int(beta, SCORE_INFINITE);
    window.depth = (uint8_t)depth;
    return window;
}

// Round the last score, and wider after each failure, most on the side that failed.
static Window aspiration_window(const Ledger *ledger, int place, int attempts) {
    int index = ledger->order[place], bound = current_bound(ledger, index);
    int score = bound ? ledger->verdicts[index].line.score : ledger->scores[place];
    int margin = aspiration_margin(score, attempts);
    int near = is_decisive(score) ? margin : margin / 2;
    Window window =
        window_of(attempt_depth(ledger, index), score - (bound == BOUND_LOWER ? near : margin),
                  score + (bound == BOUND_UPPER ? near : margin));
    if (bound == BOUND_LOWER && place < ledger->job.line_count && !is_decisive(score))
        window.high_failures = (uint8_t)attempts;
    return window;
}

static Attempt attempt_at(const Ledger *ledger, int place) {
    int index = ledger->order[place], bound = current_bound(ledger, index);
    const Verdict *verdict = &ledger->verdicts[index];
    int attempts = bound ? verdict->attempt : 0, alpha = ledger->alpha;
    bool had_line = place < ledger->job.line_count;
    if (!is_open(ledger) || bound == BOUND_EXACT ||
        (!had_line && bound == BOUND_UPPER && verdict->line.score <= alpha))
        return (Attempt){.index = NO_INDEX};
    if (had_line || (bound == BOUND_LOWER && verdict->line.score >= alpha))
        return (Attempt){index, 0, attempts + 1, aspiration_window(ledger, place, attempts)};
    return (Attempt){index, place, attempts + 1,
                     window_of(attempt_depth(ledger, index), alpha, alpha + 1)};
}

Attempt ledger_attempt(const Ledger *ledger, int index) {
    return attempt_at(ledger, place_of(ledger, index));
}

// ---- Keeping the books

// `ranked` holds all places, those of the lines first.
static void close_iteration(Ledger *ledger, int *ranked) {
    int lines = ledger->job.line_count, count = ledger->job.move_count, order[MAX_MOVES] = {0};
    int64_t costs[MAX_MOVES] = {0}, total = 1; // never 0
    for (int place = 0; place < count; place++)
        total += costs[place] = (int64_t)ledger->verdicts[ledger->order[place]].cost + 1;
    sort_places(ranked + lines, count - lines, costs);
    for (int i = 0; i < count; i++) {
        order[i] = ledger->order[ranked[i]];
        ledger->costs[order[i]] = (uint64_t)costs[ranked[i]];
    }
    ledger->finished.depth++;
    for (int i = 0; i < lines; i++) {
        Line *line = &ledger->finished.lines[i];
        *line = ledger->verdicts[order[i]].line;
        line->effort = (uint8_t)(ranked[i] == i ? 100 * costs[i] / total : 0);
        ledger->scores[i] = line->score;
    }
    memcpy(ledger->order, order, (size_t)count * sizeof *order);
}

static void balance(Ledger *ledger) {
    while (is_open(ledger)) {
        int ranked[MAX_MOVES] = {0};
        rank_by_estimate(ledger, ranked);
        ledger->alpha = estimate(ledger, ranked[ledger->job.line_count - 1]);
        for (int place = 0; place < ledger->job.move_count; place++)
            if (attempt_at(ledger, place).index != NO_INDEX)
                return;
        close_iteration(ledger, ranked);
    }
}

// Before any cost is known, a line is taken to cost as much as all the rest.
static void give_line(Ledger *ledger, int place, int score) {
    ledger->costs[ledger->order[place]] = (uint64_t)ledger->job.move_count;
    ledger->scores[place] = (int16_t)score;
}

void ledger_start(Ledger *ledger, const Job *job) {
    ledger->job = *job;
    ledger->finished.depth = 0;
    ledger->finished.line_count = job->line_count;
    for (int i = 0; i < job->move_count; i++) {
        ledger->order[i] = i;
        ledger->costs[i] = 1;
        ledger->verdicts[i].line = (Line){0};
    }
    if (job->skipped_depth < UNSPLIT_DEPTH)
        return;
    ledger->finished.depth = job->skipped_depth;
    for (int i = 0; i < job->line_count; i++)
        give_line(ledger, i, job->expected_scores[i]);
    balance(ledger);
}

void ledger_open(Ledger *ledger, const Progress *unsplit) {
    progress_assign(&ledger->finished, unsplit);
    for (int i = 0; i < unsplit->line_count; i++) {
        int place = i;
        while (ledger->job.moves[ledger->order[place]] != unsplit->lines[i].moves[0])
            place++;
        int index = ledger->order[place];
        ledger->order[place] = ledger->order[i];
        ledger->order[i] = index;
        give_line(ledger, i, unsplit->lines[i].score);
    }
    balance(ledger);
}

static uint64_t weight_of(const Verdict *verdict) {
    const Line *line = &verdict->line;
    uint64_t attempt = line->bound == BOUND_EXACT ? UINT16_MAX : verdict->attempt;
    return (uint64_t)line->depth << 48 | attempt << 32 | (uint64_t)line->bound << 16 |
           (uint16_t)(line->score + SCORE_INFINITE);
}

bool ledger_enter(Ledger *ledger, const Verdict *verdict) {
    Verdict *held = &ledger->verdicts[verdict->index];
    if (weight_of(verdict) <= weight_of(held))
        return false;
    *held = *verdict;
    balance(ledger);
    return true;
}

// ---- Dividing the work

static int least_loaded(const uint64_t *loads, int ranks) {
    int least = ranks - 1;
    for (int rank = ranks - 1; rank >= 0; rank--)
        least = loads[rank] < loads[least] ? rank : least;
    return least;
}

void ledger_subcubes(const Ledger *ledger, int ranks, Subcube subcubes[MAX_MOVES]) {
    int count = ledger->job.move_count, by_cost[MAX_MOVES], taken = 0;
    uint64_t total = 0, loads[MAX_RANKS] = {0};
    for (int i = 0; i < count; i++) {
        by_cost[i] = i;
        total += ledger->costs[i];
    }
    sort_places(by_cost, count, (const int64_t *)ledger->costs);
    for (int i = 0; i < count; i++) {
        uint64_t cost = ledger->costs[by_cost[i]], share = cost * (uint64_t)ranks / total;
        Subcube subcube = {taken, share ? 1 << highest_bit(share) : 1};
        if (share)
            taken += subcube.size;
        else
            subcube.first = least_loaded(loads, ranks);
        for (int rank = subcube.first; rank < subcube.first + subcube.size; rank++)
            loads[rank] += cost / (uint64_t)subcube.size;
        subcubes[by_cost[i]] = subcube;
    }
}

Attempt ledger_choose(const Ledger *ledger, const Subcube *subcubes, int position,
                      const int *loads) {
    Attempt unattended[MAX_MOVES], costliest = {.index = NO_INDEX};
    int unattended_count = 0;
    uint64_t greatest = 0;
    for (int place = 0; place < ledger->job.move_count; place++) {
        Attempt attempt = attempt_at(ledger, place);
        int index = attempt.index;
        if (index == NO_INDEX)
            continue;
        Subcube owners = subcubes[index];
        bool is_own = position >= owners.first && position < owners.first + owners.size;
        if (is_own && loads[index] < owners.size)
            return attempt;
        if (loads[index] == 0)
            unattended[unattended_count++] = attempt;
        // A move that has failed high is about to cost as much as a line.
        uint64_t cost =
            ledger->costs[attempt.place == 0 && place >= ledger->job.line_count ? ledger->order[0]
                                                                                : index];
        if (cost / (uint64_t)(loads[index] + 1) >= greatest) {
            greatest = cost / (uint64_t)(loads[index] + 1);
            costliest = attempt;
        }
    }
    // Ranks that fall idle together should not all take the same one.
    return unattended_count > 0 ? unattended[position % unattended_count] : costliest;
}

// ---- For the engine

// A new move is trusted once it has beaten what the old one scores at the same depth.
void ledger_standing(const Ledger *ledger, Progress *standing) {
    progress_assign(standing, &ledger->finished);
    int leader = ledger->order[0], ranked[MAX_MOVES] = {0};
    if (!is_open(ledger) || standing->line_count > 1 || !current_bound(ledger, leader))
        return;
    const Line *old = &ledger->verdicts[leader].line;
    rank_by_estimate(ledger, ranked);
    const Line *best = &ledger->verdicts[ledger->order[ranked[0]]].line;
    best = old->bound != BOUND_LOWER && best->score > old->score ? best : old;
    Line *shown = standing->lines;
    if (best->bound != BOUND_UPPER) {
        memcpy(shown->moves, best->moves, sizeof shown->moves);
        shown->length = best->length;
    }
    shown->score = best->score;
    shown->bound = best->bound;
    shown->depth = best->depth;
}

void ledger_write_job(const Ledger *ledger, const Attempt *attempt, Job *job) {
    *job = ledger->job;
    for (int place = 0; place < job->move_count; place++)
        job->moves[place] = ledger->job.moves[ledger->order[place]];
    job->moves[attempt->place] = ledger->job.moves[attempt->index];
    job->line_count = 1;
    job->depth_limit = attempt->window.depth;
    job->attempt = attempt->window.word;
    job->attempt_place = attempt->place;
}

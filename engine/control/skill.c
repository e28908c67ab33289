#include "engine/control/skill.h"

#include <math.h>

#include "engine/base/array.h"

// A stronger network or search lifts every level. After such a change, set the nodes and the error
// so that the levels draw even with release 1.0's again, as users' settings rest on those.
enum { CANDIDATE_LINES = 6, LEAST_NODES = 38, LARGEST_SCORE_GAP = 3000 };

#define NODE_GROWTH 1.45 // from one level to the next
#define LARGEST_ERROR 390.0
#define ERROR_DECAY 0.82

// The rating of every fourth level and of the last; docs/options.md says how they were measured.
static const struct {
    int level, elo;
} RATINGS[] = {{0, MIN_ELO}, {4, 1150},  {8, 1550},
               {12, 2150},   {16, 2750}, {FULL_SKILL - 1, MAX_ELO}};

Skill skill_for_level(double level) {
    if (level >= FULL_SKILL)
        return (Skill){0};
    return (Skill){.nodes = (uint64_t)(LEAST_NODES * pow(NODE_GROWTH, level)),
                   .lines = CANDIDATE_LINES,
                   .error = LARGEST_ERROR * pow(ERROR_DECAY, level)};
}

double skill_level_for_elo(int elo) {
    int above = 1;
    while (above + 1 < COUNT_OF(RATINGS) && RATINGS[above].elo < elo)
        above++;
    double share =
        (double)(elo - RATINGS[above - 1].elo) / (RATINGS[above].elo - RATINGS[above - 1].elo);
    return RATINGS[above - 1].level + share * (RATINGS[above].level - RATINGS[above - 1].level);
}

// Adding Gumbel noise and taking the best picks each line with odds of exp(score / error).
int skill_choose(const Skill *skill, const Progress *progress, uint64_t *random) {
    const int steps = 1 << 20;
    int chosen = 0;
    double best = -HUGE_VAL;
    for (int i = 0; i < min_int(progress->line_count, skill->lines); i++) {
        double uniform = (random_below(random, steps) + 0.5) / steps;
        int behind = progress->lines[0].score - progress->lines[i].score;
        // Mates differ by a point a ply, which noise would drown: the win would never be finished.
        behind = i > 0 && is_mate(progress->lines[0].score) ? LARGEST_SCORE_GAP
                                                            : min_int(behind, LARGEST_SCORE_GAP);
        double judged = -behind - skill->error * log(-log(uniform));
        if (judged > best) {
            best = judged;
            chosen = i;
        }
    }
    return chosen;
}

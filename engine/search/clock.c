#include "engine/search/clock.h"

enum { MOVES_AHEAD = 24, MAX_STABLE_ITERATIONS = 7, MIN_DEPTH_TO_ADAPT = 6 };

#define TARGET_SHARE 0.72 // of an even division: the last iteration overruns the target
#define MAXIMUM_OVER_TARGET 5.0
#define MAXIMUM_SHARE 0.5      // of the clock
#define LAST_MOVE_SHARE 0.8    // of the clock, when it is refilled after this move
#define FORCED_MOVE_SHARE 0.05 // of the target: enough for a score and a move to ponder on
#define MOVE_TIME_MARGIN 32    // at most this fraction of a fixed move time goes to overhead
#define USUAL_EFFORT 0.6
#define SCORE_DROP_TO_DOUBLE 160.0

static Microseconds shorter(Microseconds a, Microseconds b) {
    return a < b ? a : b;
}
static double clamp(double value, double low, double high) {
    return value < low ? low : value > high ? high : value;
}

static void plan_from_clock(Clock *clock, const TimeControl *control, Microseconds overhead) {
    int moves =
        control->moves_to_go > 0 ? min_int(control->moves_to_go, 2 * MOVES_AHEAD) : MOVES_AHEAD;
    double now = clamp((double)(control->remaining - overhead), 0, (double)NO_TIME_LIMIT / 16);
    // Every later move brings its increment and costs its overhead.
    double later = (double)(control->increment - overhead) * (moves - 1);
    double budget = clamp(now + later, now / 4, (double)NO_TIME_LIMIT / 16);
    double ceiling = now * (moves == 1 ? LAST_MOVE_SHARE : MAXIMUM_SHARE);
    double target = clamp(TARGET_SHARE * budget / moves, 0, TARGET_SHARE * ceiling);
    clock->target = (Microseconds)target;
    clock->maximum = (Microseconds)clamp(MAXIMUM_OVER_TARGET * target, 0, ceiling);
}

Clock clock_plan(const TimeControl *control, Microseconds overhead, int legal_moves) {
    Clock clock = {.target = NO_TIME_LIMIT, .maximum = NO_TIME_LIMIT};
    if (control->remaining != NO_TIME_LIMIT) {
        plan_from_clock(&clock, control, overhead);
        if (legal_moves == 1)
            clock.target = (Microseconds)(FORCED_MOVE_SHARE * (double)clock.target);
    }
    if (control->move_time != NO_TIME_LIMIT)
        clock.maximum =
            shorter(clock.maximum,
                    control->move_time - shorter(overhead, control->move_time / MOVE_TIME_MARGIN));
    return clock;
}

Microseconds clock_after_iteration(Clock *clock, int depth, const Line *best) {
    bool same = best->moves[0] == clock->best_move;
    clock->stable_iterations =
        same ? min_int(clock->stable_iterations + 1, MAX_STABLE_ITERATIONS) : 0;
    int drop = clock->depth > 0 ? clock->average_score - best->score : 0;
    clock->average_score = best->score + drop * 2 / 3;
    clock->best_move = best->moves[0];
    clock->depth = depth;
    if (clock->target == NO_TIME_LIMIT || depth < MIN_DEPTH_TO_ADAPT)
        return clock->target;

    double stability =
        1 + TIME_STABILITY_STEP / 100.0 * (MAX_STABLE_ITERATIONS - 2 - clock->stable_iterations);
    double effort = best->effort == EFFORT_UNKNOWN ? USUAL_EFFORT : best->effort / 100.0;
    double focus = 1 + TIME_NODE_SHARE_WEIGHT / 100.0 * (USUAL_EFFORT - effort);
    double worry = clamp(1 + drop / SCORE_DROP_TO_DOUBLE, 0.9, 1.5);
    return (Microseconds)(stability * focus * worry * (double)clock->target);
}

// Every tunable number of the search. Margins are in the network's units, SEE thresholds in those
// of see_value(), and LMR terms in 1/LMR_UNIT of a ply. `step` is a change large enough to measure.
// None may stand in a constant expression, since a tuning build reads them at run time.
#pragma once

enum { LMR_UNIT = 1024 };

// clang-format off
#define SEARCH_PARAMETERS(X)                                                                       \
    /* Name                        default     min     max   step */                               \
    /* Iterative deepening. The first iteration cuts quiescence short after so many nodes */       \
    X(FIRST_ITERATION_NODES,           400,    100,   2000,   100)                                 \
    /* Aspiration windows. A second attempt costs a team more than a wider first one */            \
    X(ASPIRATION_DEPTH,                  2,      2,      8,     1)                                 \
    X(ASPIRATION_MARGIN,                18,      6,     50,     2)                                 \
    X(ASPIRATION_SCORE_DIVISOR,      14633,   4096,  32767,  2048)                                 \
    X(TEAM_ASPIRATION_MARGIN,           10,      0,     40,     2)                                 \
    X(MAX_FAIL_HIGH_REDUCTION,           4,      0,      6,     1)                                 \
    /* TT replacement */                                                                           \
    X(TT_REPLACE_DEPTH_SLACK,            2,      0,      8,     1)                                 \
    X(TT_DEPTH_PER_AGE,                  4,      1,      8,     1)                                 \
    /* Static evaluation: the fifty-move count at which it would have faded to 0 */                \
    X(EVAL_FADING_PLIES,               249,    120,    500,    20)                                 \
    /* Internal iterative reduction */                                                             \
    X(IIR_DEPTH,                         9,      2,     10,     1)                                 \
    /* Razoring */                                                                                 \
    X(RAZOR_BASE,                      220,      0,    600,    30)                                 \
    X(RAZOR_MARGIN,                    200,     50,    500,    20)                                 \
    /* Reverse futility pruning */                                                                 \
    X(RFP_DEPTH,                         8,      3,     14,     1)                                 \
    X(RFP_MARGIN,                       88,     30,    150,     6)                                 \
    X(RFP_IMPROVING,                    59,      0,    150,     8)                                 \
    X(RFP_CORRECTION_SIXTEENTHS,        11,      0,     48,     3)                                 \
    /* Null-move pruning */                                                                        \
    X(NULL_MOVE_DEPTH,                   2,      1,      6,     1)                                 \
    X(NULL_MOVE_MARGIN,                197,      0,    400,    20)                                 \
    X(NULL_MOVE_MARGIN_PER_DEPTH,       14,      0,     40,     2)                                 \
    X(NULL_MOVE_REDUCTION,               5,      2,      7,     1)                                 \
    X(NULL_MOVE_DEPTH_DIVISOR,           4,      2,      8,     1)                                 \
    X(NULL_MOVE_SURPLUS_DIVISOR,       202,     80,    400,    16)                                 \
    X(NULL_MOVE_MAX_SURPLUS_PLIES,       3,      0,      7,     1)                                 \
    X(NULL_MOVE_VERIFY_DEPTH,           15,      8,     24,     1)                                 \
    /* ProbCut */                                                                                  \
    X(PROBCUT_DEPTH,                     5,      5,    100,     1)                                 \
    X(PROBCUT_MARGIN,                  219,    100,    400,    15)                                 \
    X(PROBCUT_REDUCTION,                 4,      2,      5,     1)                                 \
    /* Singular extensions */                                                                      \
    X(SINGULAR_DEPTH,                    4,      4,     12,     1)                                 \
    X(SINGULAR_TT_DEPTH_SLACK,           1,      1,      5,     1)                                 \
    X(SINGULAR_MARGIN_SIXTEENTHS,       16,      6,     48,     2)                                 \
    X(DOUBLE_EXTENSION_MARGIN,          13,      0,     60,     3)                                 \
    X(TRIPLE_EXTENSION_MARGIN,          64,     20,    300,    12)                                 \
    X(DOUBLE_EXTENSION_LIMIT,            8,      2,     16,     1)                                 \
    X(NEGATIVE_EXTENSION,                1,      0,      3,     1)                                 \
    /* Move ordering */                                                                            \
    X(ORDER_PER_VICTIM,                  6,      3,      8,     1)                                 \
    X(CAPTURE_HISTORY_WEIGHT,            4,      1,      4,     1)                                 \
    X(CHECK_ORDER_BONUS,              2619,      0,   6000,   300)                                 \
    X(THREAT_ORDER_BONUS,             3036,      0,   6000,   300)                                 \
    X(FIRST_HISTORY_SIXTEENTHS,         13,      4,     16,     1)                                 \
    /* Late move pruning, futility pruning, history pruning and SEE pruning */                     \
    X(LMP_BASE,                          6,      1,     16,     1)                                 \
    X(LMP_SLOPE_SIXTEENTHS,             21,      8,     48,     2)                                 \
    X(FUTILITY_DEPTH,                    8,      3,     14,     1)                                 \
    X(FUTILITY_BASE,                   117,     30,    300,    14)                                 \
    X(FUTILITY_MARGIN,                  86,     40,    200,     8)                                 \
    X(FUTILITY_HISTORY_DIVISOR,         56,     24,    200,     8)                                 \
    X(HISTORY_PRUNING_DEPTH,             4,      1,      8,     1)                                 \
    X(HISTORY_PRUNING_MARGIN,         3324,   1000,   8000,   350)                                 \
    X(SEE_QUIET_MARGIN,                 28,      5,     60,     3)                                 \
    X(SEE_NOISY_MARGIN,                132,     30,    180,     8)                                 \
    X(QUIESCENCE_FUTILITY,             153,     40,    350,    15)                                 \
    /* Late move reductions */                                                                     \
    X(LMR_DEPTH,                         2,      2,      5,     1)                                 \
    X(LMR_BASE,                        614,      0,   2000,   100)                                 \
    X(LMR_SLOPE,                       164,    100,    400,    15)                                 \
    X(LMR_NOISY,                      1263,      0,   2500,   120)                                 \
    X(LMR_CUT_NODE,                   1338,      0,   3000,   150)                                 \
    X(LMR_NOT_IMPROVING,               655,      0,   2000,   100)                                 \
    X(LMR_TT_PV,                       968,      0,   2500,   120)                                 \
    X(LMR_TT_FAIL_LOW,                 979,      0,   2000,   100)                                 \
    X(LMR_ALPHA_RAISED,                651,      0,   2000,   100)                                 \
    X(LMR_CHECK,                       950,      0,   2000,   100)                                 \
    X(LMR_KILLER,                     1138,      0,   2500,   120)                                 \
    X(LMR_NOISY_TT_MOVE,               655,      0,   2000,   100)                                 \
    X(LMR_HISTORY_DIVISOR,              11,      4,     24,     1)                                 \
    X(LMR_DEEPER_MARGIN,                47,     10,    120,     6)                                 \
    X(LMR_DEEPER_PER_DEPTH,              2,      0,      8,     1)                                 \
    /* Move histories and correction history */                                                    \
    X(HISTORY_BONUS_SLOPE,             566,    160,   1200,    22)                                 \
    X(HISTORY_BONUS_OFFSET,            147,      0,    160,    16)                                 \
    X(HISTORY_BONUS_MAX,              2705,    800,   6000,   160)                                 \
    X(HISTORY_MALUS_SIXTEENTHS,         17,      4,     40,     2)                                 \
    X(FAIL_LOW_BONUS_SIXTEENTHS,        22,      0,     40,     2)                                 \
    X(TT_MALUS_SIXTEENTHS,              10,      0,     40,     2)                                 \
    X(TT_MALUS_RANK,                     3,      1,      8,     1)                                 \
    X(EVAL_HISTORY_SLOPE,               25,      0,     40,     2)                                 \
    X(EVAL_HISTORY_MAX,               1037,    200,   3000,   120)                                 \
    X(EVAL_HISTORY_OFFSET,             164,   -400,    800,    50)                                 \
    X(CORRECTION_BONUS_DIVISOR,          9,      3,     24,     1)                                 \
    X(CORRECTION_WEIGHT,                38,     12,    120,     5)                                 \
    /* Seeking mate, which mate_search.h explains */                                               \
    X(MATE_DEPTH,                        6,      1,    100,     1)                                 \
    X(MATE_SCORE,                      500,      0,   2000,   100)                                 \
    X(MATE_FLIGHTS,                      1,      0,      8,     1)                                 \
    X(MATE_ATTACKS,                      2,      0,      8,     1)                                 \
    X(MATE_UNPRUNED_DEPTH,               2,      1,    100,     1)                                 \
    X(MATE_LMR_CHECK,                 4000,      0,   9000,   500)                                 \
    /* The defaults of TeamRules */                                                                \
    X(TEAM_SPLIT_DEPTH,                  2,      1,      8,     1)                                 \
    X(TEAM_RANK_OFFSET,                  4,      1,     16,     1)                                 \
    X(TEAM_CUT_NODE_PENALTY,             2,      1,      8,     1)                                 \
    X(TEAM_MAX_LEAD,                     3,      0,      3,     1)                                 \
    X(TEAM_ANTICIPATORS,                 7,      0,     16,     1)                                 \
    X(TEAM_LMR_RELIEF,                 800,      0,   2000,   100)                                 \
    X(TEAM_EXTRA_MOVES,                  8,      0,     24,     2)                                 \
    X(TEAM_THREADS_SPLIT_DEPTH,          7,      1,     12,     1)                                 \
    /* Time management, which timeman.c explains */                                                \
    X(TIME_MOVES_AHEAD,                 24,     12,     50,     2)                                 \
    X(TIME_TARGET_PERCENT,              72,     40,    100,     3)                                 \
    X(TIME_MAXIMUM_OVER_TARGET,          5,      2,      8,     1)                                 \
    X(TIME_MAXIMUM_PERCENT,             50,     25,     80,     3)                                 \
    X(TIME_MIN_DEPTH_TO_ADAPT,           6,      3,     10,     1)                                 \
    X(TIME_STABLE_ITERATIONS,            7,      4,     12,     1)                                 \
    X(TIME_STABILITY_PERCENT,           10,      0,     20,     1)                                 \
    X(TIME_USUAL_EFFORT_PERCENT,        60,     45,     80,     2)                                 \
    X(TIME_EFFORT_WEIGHT_PERCENT,      140,     50,    180,     8)                                 \
    X(TIME_SCORE_DROP_TO_DOUBLE,       160,     60,    400,    16)
// clang-format on

// Every tunable number of the search. Margins are in the network's units, SEE thresholds in those
// of see_value(), and LMR terms in 1/LMR_UNIT of a ply. `step` is a change large enough to measure.
// None may stand in a constant expression, since a tuning build reads them at run time.
#pragma once

enum { LMR_UNIT = 1024 };

// clang-format off
#define SEARCH_PARAMETERS(X)                                                                       \
    /* Name                        default     min     max   step */                               \
    /* Iterative deepening. The first iteration cuts quiescence short after so many nodes */       \
    X(FIRST_ITERATION_NODES,           400,    100,   2000,   200)                                 \
    /* Aspiration windows. A second attempt costs a team more than a wider first one */            \
    X(ASPIRATION_DEPTH,                  3,      2,      8,     1)                                 \
    X(ASPIRATION_MARGIN,                18,      6,     50,     4)                                 \
    X(ASPIRATION_SCORE_DIVISOR,      14633,   4096,  32767,  4096)                                 \
    X(TEAM_ASPIRATION_MARGIN,           10,      0,     40,     2)                                 \
    X(MAX_FAIL_HIGH_REDUCTION,           4,      0,      6,     1)                                 \
    /* TT replacement */                                                                           \
    X(TT_REPLACE_DEPTH_SLACK,            2,      0,      8,     1)                                 \
    X(TT_DEPTH_PER_AGE,                  4,      1,      8,     1)                                 \
    /* Static evaluation: the fifty-move count at which it would have faded to 0 */                \
    X(EVAL_FADING_PLIES,               256,    120,    500,    40)                                 \
    /* Internal iterative reduction */                                                             \
    X(IIR_DEPTH,                         7,      2,     10,     1)                                 \
    /* Reverse futility pruning */                                                                 \
    X(RFP_DEPTH,                         8,      3,     14,     1)                                 \
    X(RFP_MARGIN,                       87,     30,    150,    12)                                 \
    X(RFP_IMPROVING,                    58,      0,    150,    16)                                 \
    X(RFP_CORRECTION_SIXTEENTHS,        10,      0,     48,     6)                                 \
    /* Null-move pruning */                                                                        \
    X(NULL_MOVE_DEPTH,                   2,      1,      6,     1)                                 \
    X(NULL_MOVE_MARGIN,                184,      0,    400,    40)                                 \
    X(NULL_MOVE_MARGIN_PER_DEPTH,       15,      0,     40,     4)                                 \
    X(NULL_MOVE_REDUCTION,               5,      2,      7,     1)                                 \
    X(NULL_MOVE_DEPTH_DIVISOR,           4,      2,      8,     1)                                 \
    X(NULL_MOVE_SURPLUS_DIVISOR,       207,     80,    400,    32)                                 \
    X(NULL_MOVE_MAX_SURPLUS_PLIES,       3,      0,      7,     1)                                 \
    X(NULL_MOVE_VERIFY_DEPTH,           15,      8,     24,     1)                                 \
    /* Singular extensions */                                                                      \
    X(SINGULAR_DEPTH,                    5,      4,     12,     1)                                 \
    X(SINGULAR_TT_DEPTH_SLACK,           2,      1,      5,     1)                                 \
    X(SINGULAR_MARGIN_SIXTEENTHS,       17,      6,     48,     4)                                 \
    X(DOUBLE_EXTENSION_MARGIN,          14,      0,     60,     6)                                 \
    X(TRIPLE_EXTENSION_MARGIN,          63,     20,    300,    24)                                 \
    X(DOUBLE_EXTENSION_LIMIT,            8,      2,     16,     1)                                 \
    X(NEGATIVE_EXTENSION,                1,      0,      3,     1)                                 \
    X(UNTESTED_SINGULAR_DEPTH,           6,      0,     10,     1)                                 \
    X(UNTESTED_SINGULAR_MARGIN,         23,    -20,    120,    20)                                 \
    /* Move ordering */                                                                            \
    X(ORDER_PER_VICTIM,                  5,      3,      8,     1)                                 \
    X(CAPTURE_HISTORY_WEIGHT,            3,      1,      4,     1)                                 \
    X(CHECK_ORDER_BONUS,              2795,      0,   6000,   600)                                 \
    X(THREAT_ORDER_BONUS,             2814,      0,   6000,   600)                                 \
    X(FIRST_HISTORY_SIXTEENTHS,         14,      4,     16,     1)                                 \
    X(CONTINUATION_SIXTEENTHS,          14,      4,     16,     2)                                 \
    X(FOLLOW_UP_SIXTEENTHS,             12,      4,     16,     2)                                 \
    /* Late move pruning, futility pruning, history pruning and SEE pruning */                     \
    X(LMP_BASE,                          6,      1,     16,     1)                                 \
    X(LMP_SLOPE_SIXTEENTHS,             22,      8,     48,     4)                                 \
    X(LMP_HISTORY_DIVISOR,            3200,   1000,  16000,   600)                                 \
    X(PRUNING_NOT_IMPROVING,           500,      0,   2000,   300)                                 \
    X(FUTILITY_DEPTH,                    8,      3,     14,     1)                                 \
    X(FUTILITY_BASE,                   117,     30,    300,    28)                                 \
    X(FUTILITY_MARGIN,                  92,     40,    200,    16)                                 \
    X(FUTILITY_HISTORY_DIVISOR,         53,     24,    200,    16)                                 \
    X(NOISY_FUTILITY_DEPTH,              6,      0,     12,     1)                                 \
    X(NOISY_FUTILITY_MARGIN,           107,     30,    300,    25)                                 \
    X(HISTORY_PRUNING_DEPTH,             3,      1,      8,     1)                                 \
    X(HISTORY_PRUNING_MARGIN,         3561,   1000,   8000,   700)                                 \
    X(SEE_QUIET_MARGIN,                 29,      5,     60,     6)                                 \
    X(SEE_NOISY_MARGIN,                123,     30,    180,    16)                                 \
    X(QUIESCENCE_FUTILITY,             165,     40,    350,    30)                                 \
    /* Late move reductions */                                                                     \
    X(LMR_DEPTH,                         3,      2,      5,     1)                                 \
    X(LMR_BASE,                        702,      0,   2000,   200)                                 \
    X(LMR_SLOPE,                       183,    100,    400,    30)                                 \
    X(LMR_NOISY,                      1341,      0,   2500,   240)                                 \
    X(LMR_CUT_NODE,                   1299,      0,   3000,   300)                                 \
    X(LMR_NOT_IMPROVING,               676,      0,   2000,   200)                                 \
    X(LMR_TT_PV,                       917,      0,   2500,   240)                                 \
    X(LMR_TT_FAIL_LOW,                 956,      0,   2000,   200)                                 \
    X(LMR_ALPHA_RAISED,                581,      0,   2000,   200)                                 \
    X(LMR_CHECK,                       918,      0,   2000,   200)                                 \
    X(LMR_KILLER,                     1061,      0,   2500,   240)                                 \
    X(LMR_NOISY_TT_MOVE,               644,      0,   2000,   200)                                 \
    X(LMR_HISTORY_DIVISOR,              13,      4,     24,     1)                                 \
    X(LMR_DEEPER_MARGIN,                49,     10,    120,    12)                                 \
    X(LMR_DEEPER_PER_DEPTH,              2,      0,      8,     1)                                 \
    /* Move histories and correction history */                                                    \
    X(HISTORY_BONUS_SLOPE,             500,    160,   1200,    44)                                 \
    X(HISTORY_BONUS_OFFSET,            147,      0,    160,    32)                                 \
    X(HISTORY_BONUS_MAX,              2712,    800,   6000,   320)                                 \
    X(HISTORY_MALUS_SIXTEENTHS,         20,      4,     40,     4)                                 \
    X(FAIL_LOW_BONUS_SIXTEENTHS,        22,      0,     40,     4)                                 \
    X(TT_MALUS_SIXTEENTHS,              11,      0,     40,     4)                                 \
    X(TT_MALUS_RANK,                     3,      1,      8,     1)                                 \
    X(EVAL_HISTORY_SLOPE,               25,      0,     40,     4)                                 \
    X(EVAL_HISTORY_MAX,               1053,    200,   3000,   240)                                 \
    X(EVAL_HISTORY_OFFSET,             118,   -400,    800,   100)                                 \
    X(CORRECTION_BONUS_DIVISOR,          8,      3,     24,     1)                                 \
    X(CORRECTION_WEIGHT,                44,     12,    120,    10)                                 \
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

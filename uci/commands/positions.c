#include "uci/commands/positions.h"

#include <stdlib.h>

#include "engine/cpu/worker.h"
#include "uci/protocol/parse.h"

enum { BENCH_DEPTH = 13, BENCH_TT_MEGABYTES = 16 };

static const char *const POSITIONS[BENCH_POSITIONS] = {
    "startpos moves e2e4 e7e5 g1f3 b8c6 f1b5 a7a6 b5a4 g8f6 e1g1 f8e7 f1e1 b7b5 a4b3 d7d6",
    "startpos moves e2e4 e7e5 g1f3 b8c6 f1c4 f8c5 c2c3 g8f6 d2d3 d7d6 e1g1 a7a6 a2a4 c5a7",
    "startpos moves e2e4 c7c5 g1f3 d7d6 d2d4 c5d4 f3d4 g8f6 b1c3 a7a6 c1e3 e7e5 d4b3 c8e6",
    "startpos moves e2e4 c7c5 g1f3 e7e6 d2d4 c5d4 f3d4 b8c6 b1c3 d8c7 f1e2 a7a6 e1g1 g8f6",
    "startpos moves e2e4 e7e6 d2d4 d7d5 b1c3 f8b4 e4e5 c7c5 a2a3 b4c3 b2c3 g8e7 d1g4 e8g8",
    "startpos moves e2e4 c7c6 d2d4 d7d5 e4e5 c8f5 g1f3 e7e6 f1e2 b8d7 e1g1 h7h6 b1d2 g8e7",
    "startpos moves e2e4 d7d6 d2d4 g8f6 b1c3 g7g6 f2f4 f8g7 g1f3 e8g8 f1d3 b8a6 e1g1 c7c5",
    "startpos moves e2e4 d7d5 e4d5 d8d5 b1c3 d5a5 d2d4 g8f6 g1f3 c7c6 f1c4 c8f5 c1d2 e7e6",
    "startpos moves d2d4 d7d5 c2c4 e7e6 b1c3 g8f6 c4d5 e6d5 c1g5 c7c6 e2e3 f8e7 f1d3 b8d7",
    "startpos moves d2d4 d7d5 c2c4 c7c6 g1f3 g8f6 b1c3 e7e6 e2e3 b8d7 f1d3 d5c4 d3c4 b7b5",
    "startpos moves d2d4 g8f6 c2c4 g7g6 b1c3 f8g7 e2e4 d7d6 g1f3 e8g8 f1e2 e7e5 e1g1 b8c6",
    "startpos moves d2d4 g8f6 c2c4 g7g6 b1c3 d7d5 c4d5 f6d5 e2e4 d5c3 b2c3 f8g7 f1c4 c7c5",
    "startpos moves d2d4 g8f6 c2c4 e7e6 b1c3 f8b4 e2e3 e8g8 f1d3 d7d5 g1f3 c7c5 e1g1 b8c6",
    "startpos moves d2d4 f7f5 g2g3 g8f6 f1g2 g7g6 g1f3 f8g7 e1g1 e8g8 c2c4 d7d6 b1c3 c7c6",
    "startpos moves c2c4 e7e5 b1c3 g8f6 g1f3 b8c6 g2g3 d7d5 c4d5 f6d5 f1g2 d5b6 e1g1 f8e7",
    "startpos moves g1f3 d7d5 g2g3 g8f6 f1g2 c7c6 e1g1 c8g4 d2d3 b8d7 b1d2 e7e5 e2e4 f8d6",
    "fen 2r2rk1/1b2qppp/p3pn2/1p2N3/3P4/1B1Q3R/PP3PPP/R5K1 w - - 0 20",
    "fen 2kr3r/pp1n1pp1/2p1p2p/q7/3PQ2P/5N2/PPP2PP1/1K1R3R b - - 3 17",
    "fen rk2bq1r/pp3pbp/2np1np1/2p1p3/4P3/2NP1N2/PPP1BPPP/RK2BQ1R w HAha - 2 8",
    "fen 8/5pk1/R5p1/P6p/7P/r5P1/5PK1/8 w - - 0 42",
    "fen 8/1p3k2/p1n1p1p1/3pP2p/3P1P1P/P2B1K2/1P6/8 b - - 0 36",
    "fen 6k1/3q1pp1/7p/3P4/4Q3/6P1/5P1P/6K1 w - - 0 39",
    "fen 8/2p2k2/1p1p4/pP1P1p1p/P1P2P1P/5K2/8/8 w - a6 0 45",
    "fen 8/1P4k1/8/4n3/8/2K2p2/6p1/1R6 w - - 0 58",
};

static const char *const MORE_OPENINGS[TIMED_OPENINGS - OPENING_POSITIONS] = {
    "startpos moves e2e4 e7e5 g1f3 g8f6 f3e5 d7d6 e5f3 f6e4 d2d4 d6d5 f1d3 b8c6 e1g1 f8e7",
    "startpos moves e2e4 e7e5 g1f3 b8c6 d2d4 e5d4 f3d4 g8f6 d4c6 b7c6 e4e5 d8e7 d1e2 f6d5",
    "startpos moves e2e4 c7c5 g1f3 d7d6 d2d4 c5d4 f3d4 g8f6 b1c3 g7g6 c1e3 f8g7 f2f3 e8g8",
    "startpos moves e2e4 g8f6 e4e5 f6d5 d2d4 d7d6 g1f3 c8g4 f1e2 e7e6 e1g1 f8e7 c2c4 d5b6",
    "startpos moves d2d4 d7d5 c2c4 d5c4 g1f3 g8f6 e2e3 e7e6 f1c4 c7c5 e1g1 a7a6 d1e2 b7b5",
    "startpos moves d2d4 g8f6 c2c4 e7e6 g2g3 d7d5 f1g2 f8e7 g1f3 e8g8 e1g1 d5c4 d1c2 a7a6",
    "startpos moves d2d4 g8f6 c2c4 c7c5 d4d5 e7e6 b1c3 e6d5 c4d5 d7d6 e2e4 g7g6 g1f3 f8g7",
    "startpos moves d2d4 d7d5 c1f4 g8f6 e2e3 c7c5 c2c3 b8c6 b1d2 e7e6 g1f3 f8d6 f4g3 e8g8",
};

static Game game_of(const char *position) {
    Game game;
    Problem problem;
    const char *repair = NULL;
    if (!parse_position(position, true, &game, &repair, &problem))
        abort(); // they are constants
    return game;
}

Game bench_position(int index) {
    return game_of(POSITIONS[index]);
}

Game timed_opening(int index) {
    return game_of(index < OPENING_POSITIONS ? POSITIONS[index]
                                             : MORE_OPENINGS[index - OPENING_POSITIONS]);
}

SearchLimits bench_limits(void) {
    return (SearchLimits){.lines = 1,
                          .depth = BENCH_DEPTH,
                          .ply_limit = MAX_PLY - 1,
                          .nodes = UINT64_MAX,
                          .tt_buckets = BENCH_TT_MEGABYTES * MEGABYTE / BUCKET_BYTES};
}

// Pieces of work like those of the kernels. scenarios.c is compiled for one lane and for 32, and
// both forms must leave the fixture in exactly the same state.
#pragma once

#include "engine/analysis/queue.h"
#include "engine/search/io_warp.h"
#include "engine/selfplay/player.h"
#include "tests/support/warp.h"

enum {
    FIXTURE_SEARCHERS = 3,
    FIXTURE_BUCKETS = 4096,
    FIXTURE_BATCH_SIZE = 8,
    FIXTURE_IMPORTS = 333
};
enum { FIXTURE_RESULT_BYTES = 1024 }; // room for three lines

// Bits of Uniform.seen, above those of the PHASE_ values.
enum { SEEN_NULL_MOVE = 1 << 8, SEEN_SPREAD = 1 << 9, SEEN_ATTACK = 1 << 10 };

// Each lane has a copy of its own.
typedef struct {
    Searcher searchers[FIXTURE_SEARCHERS];
    Player player;
    TaskClaim claim;
    uint64_t digest; // of results that are kept nowhere else
    unsigned seen;   // what the searches have passed through
} Uniform;

// All lanes work on the one copy.
typedef struct {
    PlyData plies[FIXTURE_SEARCHERS][MAX_PLY];
    CachedSides cached_sides[FIXTURE_SEARCHERS];
    Histories histories[2];
    WordPair tts[2][FIXTURE_BUCKETS * BUCKET_ENTRIES];
    Team team;
    Mailbox mailbox;
    AnalysisTask tasks[FIXTURE_BATCH_SIZE];
    uint64_t results[FIXTURE_BATCH_SIZE][FIXTURE_RESULT_BYTES / sizeof(uint64_t)];
    uint32_t completed[FIXTURE_BATCH_SIZE], taken;
    SelfplayStats stats;
    RecordBuffer buffer;
    TrainingRecord records[MAX_SELFPLAY_PLIES];
} Shared;

typedef struct {
    Network network;
    const Game *games;
    int game_count;
    int depth, lines;
    uint64_t nodes;
    unsigned until_seen; // a lone search ends soon after it has passed through all of these
    bool match;
    IterationResult latest_iteration; // that a team hears of
} ScenarioInput;

typedef struct {
    ScenarioInput input;
    Shared shared;
    Uniform uniform[WARP_LANES];
} Fixture;

enum {
    SCENARIO_RULES,
    SCENARIO_EVALUATION,
    SCENARIO_SEARCH,
    SCENARIO_BATCH,
    SCENARIO_GAME,
    SCENARIO_TEAM,
    SCENARIOS
};

typedef void (*Scenario)(void *fixture);

extern const Scenario SCENARIOS_ON_ONE_LANE[SCENARIOS], SCENARIOS_ON_A_WARP[SCENARIOS];

// Pieces of work like those of the kernels. scenes.c is compiled for one lane and for 32, and both
// forms must leave the stage in exactly the same state.
#pragma once

#include "engine/analysis/queue.h"
#include "engine/search/courier.h"
#include "engine/selfplay/player.h"
#include "tests/support/warp.h"

enum { STAGE_SEARCHERS = 3, STAGE_BUCKETS = 4096, STAGE_BATCH_SIZE = 8, STAGE_IMPORTS = 333 };
enum { STAGE_FINDING_BYTES = 1024 }; // room for three lines

// Bits of Uniform.seen, above those of the PHASE_ values.
enum { SEEN_PASS = 1 << 8, SEEN_SPREAD = 1 << 9 };

// Each lane has a copy of its own.
typedef struct {
    Searcher searchers[STAGE_SEARCHERS];
    Player player;
    Seat seat;
    uint64_t digest; // of results that are kept nowhere else
    unsigned seen;   // what the searches have passed through
} Uniform;

// All lanes work on the one copy.
typedef struct {
    PlyData plies[STAGE_SEARCHERS][MAX_PLY];
    Histories histories[2];
    WordPair tables[2][STAGE_BUCKETS * BUCKET_ENTRIES];
    Team team;
    Mailbox mailbox;
    Question questions[STAGE_BATCH_SIZE];
    uint64_t findings[STAGE_BATCH_SIZE][STAGE_FINDING_BYTES / sizeof(uint64_t)];
    uint32_t answered[STAGE_BATCH_SIZE], taken;
    SelfplayTally tally;
    RecordBuffer buffer;
    TrainingRecord records[MAX_GAME_PLIES];
} Shared;

typedef struct {
    Network network;
    const Game *games;
    int game_count;
    int depth, lines;
    uint64_t nodes;
    unsigned until_seen; // a lone search ends soon after it has passed through all of these
    bool match;
    Milestone milestone; // that a team hears of
} Script;

typedef struct {
    Script script;
    Shared shared;
    Uniform uniform[WARP_LANES];
} Stage;

enum { SCENE_RULES, SCENE_EVALUATION, SCENE_SEARCH, SCENE_BATCH, SCENE_GAME, SCENE_TEAM, SCENES };

typedef void (*Scene)(void *stage);

extern const Scene SCENES_ON_ONE_LANE[SCENES], SCENES_ON_A_WARP[SCENES];

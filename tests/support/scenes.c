#define PLAIN_VECTORS
#include "tests/support/scenes.h"

#include "engine/search/search.h"

enum { NODES_PER_TURN = 8, NODES_AFTER_ALL_SEEN = 500, EXCHANGE_DEPTH = 2 };

static Uniform *my_state(Stage *stage) {
    return &stage->uniform[lane_id()];
}

static void digest(Stage *stage, uint64_t value) {
    Uniform *mine = my_state(stage);
    mine->digest = folded_product(mine->digest ^ value ^ HASH_ROOT_2, HASH_ROOT_3);
}

static void digest_moves(Stage *stage, const Board *board, bool noisy_only) {
    ListedMove *list = stage->shared.plies[0][0].moves;
    int count = generate_moves(board, find_checks(board), find_threats(board), noisy_only, list);
    uint64_t in_any_order = 0;
    for (int i = 0; i < count; i++)
        in_any_order += folded_product(list[i], HASH_ROOT_2);
    digest(stage, in_any_order);
}

static void apply_rules(void *context) {
    Stage *stage = context;
    for (int i = 0; i < stage->script.game_count; i++) {
        const Game *game = &stage->script.games[i];
        digest_moves(stage, &game->board, false);
        digest_moves(stage, &game->board, true);
        digest(stage, find_threats(&game->board));
        digest(stage, (uint64_t)count_moves(&game->board));
        digest(stage, (uint64_t)game_repetitions(game));
    }
}

static Move move_between(Stage *stage, const Board *before, const Board *after) {
    ListedMove *list = stage->shared.plies[0][0].moves;
    for (int count = generate_all_moves(before, list), i = 0; i < count; i++) {
        Board next = board_after(before, (Move)list[i]);
        if (board_key(&next) == board_key(after))
            return (Move)list[i];
    }
    return NO_MOVE;
}

// A game that follows from the one before it is evaluated by an update.
static void evaluate_games(void *context) {
    Stage *stage = context;
    PlyData *plies = stage->shared.plies[0];
    for (int i = 1; i < stage->script.game_count; i++) {
        const Game *game = &stage->script.games[i], *before = game - 1;
        Move move = i > 1 ? move_between(stage, &before->board, &game->board) : NO_MOVE;
        const Accumulator *parent = move ? &plies[(i - 1) % 2].accumulator : NULL;
        digest(stage, (uint64_t)evaluate_board(stage->script.network, parent, &before->board, move,
                                               &plies[i % 2].accumulator, &game->board));
    }
}

static Table stage_table(Stage *stage, int mind) {
    return (Table){.entries = stage->shared.tables[mind], .buckets = STAGE_BUCKETS};
}

static Searcher *wire_searcher(Stage *stage, int id) {
    Searcher *searcher = &my_state(stage)->searchers[id];
    searcher->network = stage->script.network;
    searcher->table = stage_table(stage, 0);
    searcher->histories = stage->shared.histories;
    searcher->plies = stage->shared.plies[id];
    searcher->root = &stage->shared.team.root;
    searcher->export_depth = NO_EXPORT;
    searcher->ply_limit = MAX_PLY - 1;
    searcher->id = id;
    return searcher;
}

static __attribute__((noinline)) bool take_turn(Stage *stage, Searcher *searcher, uint64_t limit) {
    uint64_t pause = searcher->nodes + NODES_PER_TURN;
    bool unfinished = search_advance(searcher, pause < limit ? pause : limit);
    for (const Frame *frame = searcher->frames; frame < searcher->frames + searcher->ply; frame++)
        my_state(stage)->seen |= 1U << frame->phase | (frame->spread ? SEEN_SPREAD : 0) |
                                 (frame->awaiting == AWAIT_PASS ? SEEN_PASS : 0);
    return unfinished;
}

static void search_alone(void *context) {
    Stage *stage = context;
    const Script *script = &stage->script;
    Searcher *searcher = wire_searcher(stage, 0);
    solo_start(searcher, script->games, script->depth, 1);
    for (uint64_t limit = script->nodes;
         searcher->nodes < limit && take_turn(stage, searcher, limit);) {
        bool all_seen = script->until_seen && !(script->until_seen & ~my_state(stage)->seen);
        if (all_seen && limit == script->nodes)
            limit = searcher->nodes + NODES_AFTER_ALL_SEEN;
    }
}

static void search_batch(void *context) {
    Stage *stage = context;
    const Script *script = &stage->script;
    Searcher *searcher = wire_searcher(stage, 0);
    Shared *shared = &stage->shared;
    Queue queue = {
        .questions = shared->questions,
        .findings = (uint8_t *)shared->findings,
        .answered = shared->answered,
        .taken = &shared->taken,
        .capacity = STAGE_BATCH_SIZE,
        .finding_bytes = STAGE_FINDING_BYTES,
        .limits = {.lines = script->lines, .depth = script->depth, .nodes = script->nodes}};
    FOR_LANES (i, script->game_count)
        shared->questions[i].game = script->games[i];
    lanes_sync();
    while (seat_continue(&queue, (uint32_t)script->game_count, &my_state(stage)->seat, searcher, 0))
        take_turn(stage, searcher, may_stop(searcher) ? script->nodes : UINT64_MAX);
}

static void play_game(void *context) {
    Stage *stage = context;
    const Script *script = &stage->script;
    Shared *shared = &stage->shared;
    Searcher *searcher = wire_searcher(stage, 0);
    Player *player = &my_state(stage)->player;
    SelfplayPlan plan = {.networks = {script->network, script->network},
                         .match = script->match,
                         .nodes = (uint32_t)script->nodes,
                         .games = UINT32_MAX};
    for (int mind = 0; mind < 2; mind++) {
        player->tables[mind] = stage_table(stage, mind);
        player->histories[mind] = &shared->histories[mind];
    }
    if (is_first_lane())
        shared->buffer = (RecordBuffer){.records = shared->records, .enough = 1};
    lanes_sync();
    while (selfplay_continue(player, &plan, searcher, &shared->tally, &shared->buffer) &&
           shared->tally.moves == 0)
        take_turn(stage, searcher, selfplay_node_limit(&plan));
}

// Lanes that import into the same bucket race, harmlessly, so each of these has its own.
static void send_entries_to_team(Mailbox *mailbox) {
    uint32_t written = RING_START;
    for (uint64_t i = 1; i <= STAGE_IMPORTS; i++)
        ring_write((RingWriter){mailbox->to_device, &written}, i * (UINT64_MAX / STAGE_IMPORTS),
                   (Entry){.depth = EXCHANGE_DEPTH, .bound = BOUND_EXACT});
}

static void start_team(Stage *stage) {
    Team *team = &stage->shared.team;
    solo_start(wire_searcher(stage, 0), stage->script.games, stage->script.depth, 1);
    if (is_first_lane()) {
        team->root.job.line_count = stage->script.lines;
        team->entries_in = team->entries_out = RING_START;
        team_start(team);
        send_entries_to_team(&stage->shared.mailbox);
    }
    lanes_sync();
    for (int id = 0; id < STAGE_SEARCHERS; id++) {
        Searcher *searcher = wire_searcher(stage, id);
        searcher->busy = team->busy;
        searcher->bulletin = team->bulletin;
        searcher->rules = (TeamRules)LARGE_TEAM_RULES;
        searcher->outbox = (RingWriter){stage->shared.mailbox.to_host, &team->entries_out};
        searcher->export_depth = EXCHANGE_DEPTH;
        searcher_start(searcher);
    }
}

static void run_errands(Stage *stage) {
    Mailbox *mailbox = &stage->shared.mailbox;
    Table table = stage_table(stage, 0);
    lanes_sync();
    if (is_first_lane()) {
        mailbox->taken = mailbox->posted;
        mailbox->milestone = stage->script.milestone.word;
    }
    courier_round(&stage->shared.team, mailbox, &table);
}

static void search_as_team(void *context) {
    const int rounds_per_errand = 20;
    Stage *stage = context;
    start_team(stage);
    for (int round = 1, working = 1; working; round++) {
        working = 0;
        for (int id = 0; id < STAGE_SEARCHERS; id++) {
            Searcher *searcher = &my_state(stage)->searchers[id];
            uint64_t nodes = searcher->nodes;
            working += take_turn(stage, searcher, UINT64_MAX);
            team_check_in(&stage->shared.team, searcher, searcher->nodes - nodes);
        }
        if (round % rounds_per_errand == 0 || !working)
            run_errands(stage);
    }
}

#ifdef SIMULATED_LANES
#define SCENE_TABLE SCENES_ON_A_WARP
#else
#define SCENE_TABLE SCENES_ON_ONE_LANE
#endif

const Scene SCENE_TABLE[SCENES] = {
    [SCENE_RULES] = apply_rules,   [SCENE_EVALUATION] = evaluate_games,
    [SCENE_SEARCH] = search_alone, [SCENE_BATCH] = search_batch,
    [SCENE_GAME] = play_game,      [SCENE_TEAM] = search_as_team,
};

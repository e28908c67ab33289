// What the searchers of a team tell each other. They take turns on one thread.
#define CHECK_INVARIANTS
#include "engine/cpu/worker.h"
#include "engine/search/io_warp.h"
#include "engine/search/search.h"
#include "tests/support/check.h"
#include "tests/support/games.h"
#include "tests/support/networks.h"

enum { SEARCHERS = 32, BUCKETS = 1 << 15, NODES_PER_TURN = 2 };

static struct {
    Team team;
    Mailbox mailbox;
    Histories histories;
    WordPair entries[BUCKETS * BUCKET_ENTRIES];
    PlyData plies[SEARCHERS][MAX_PLY];
    CachedSides cached_sides[SEARCHERS];
    Searcher searchers[SEARCHERS];
} card;

static const TranspositionTable TT = {.entries = card.entries, .buckets = BUCKETS};

static void start_team(const Game *game, int depth) {
    memset(&card, 0, sizeof card);
    for (int id = 0; id < SEARCHERS; id++) {
        Searcher *searcher = &card.searchers[id];
        searcher_init(searcher, built_in_network_weights(), TT, &card.histories, &card.team.root,
                      card.plies[id], &card.cached_sides[id], MAX_PLY - 1);
        searcher_join_team(searcher, id, (TeamRules)LARGE_TEAM_RULES, card.team.busy,
                           card.team.refutations);
    }
    solo_start(card.searchers, game, depth, 1);
    card.team.entries_in = RING_START;
    team_start(&card.team);
}

// Returns false once the job is done.
static __attribute__((noinline)) bool take_turns(void) {
    bool working = false;
    for (Searcher *searcher = card.searchers; searcher < card.searchers + SEARCHERS; searcher++)
        working |= search_advance(searcher, searcher->nodes + NODES_PER_TURN);
    return working;
}

static void search_as_team(const Game *game, int depth) {
    start_team(game, depth);
    while (take_turns()) {
    }
}

static bool is_published_as_refuted(const Game *game, const char *move, int deepest) {
    Frame root = {.key = board_key(&game->board)};
    for (root.depth = 1; root.depth <= deepest; root.depth++)
        if (refutations_probe(card.team.refutations,
                              work_key(&root, move_named(&game->board, move))) != NO_STORED_SCORE)
            return true;
    return false;
}

// Another searcher may come to the same position by a path on which the move is no draw.
TEST(a_draw_that_depends_on_the_path_is_not_published) {
    const int depth = 5;
    Game game = game_from("4k3/pp6/8/8/8/8/PPP5/R3K3 b - - 0 1");
    play_moves(&game, "e8e7 e1e2 e7e8 e2e1 e8e7 e1e2 e7e8");
    search_as_team(&game, depth);
    assert_true(is_published_as_refuted(&game, "a1b1", depth) ||
                is_published_as_refuted(&game, "a1c1", depth));
    assert_false(is_published_as_refuted(&game, "e2e1", depth));

    for (int halfmoves = 90; halfmoves < FIFTY_MOVE_PLIES; halfmoves++) {
        game = game_from("4k3/pp6/8/8/8/8/PPP5/R3K3 w - - 0 1");
        game.board.halfmoves = (uint16_t)halfmoves;
        search_as_team(&game, depth);
        assert_false(is_published_as_refuted(&game, "e1e2", depth));
    }
}

// Starts the main loop of a node below the root, with a null window.
static Frame *begin_node(Searcher *searcher, const Board *board, int depth, int eval, int alpha) {
    Frame *frame = memset(&searcher->frames[searcher->ply = 1], 0, sizeof *frame);
    set_position(searcher, frame, (int)(frame - searcher->frames), NO_MOVE, board);
    frame->node_depth = (int16_t)depth;
    frame->move_count = -1;
    frame->eval = (int16_t)eval;
    begin_loop(frame, PHASE_MAIN, depth, alpha, alpha + 1);
    return frame;
}

// Searchers prune later moves before the first has its score, which may turn out to be a mate.
TEST(pruned_moves_are_not_taken_for_nearly_lost) {
    const int alpha = 50, mated = -SCORE_MATE + 3;
    Game game = game_from(START_FEN);
    start_team(&game, 1);
    Searcher *searcher = card.searchers;
    // With this evaluation, all quiet moves but the first are futile.
    Frame *frame = begin_node(searcher, &game.board, 2, -SCORE_MAX_EVAL, alpha);
    assert_int_equal(step_generate(searcher, frame), STEP_PICK);

    Move first = (Move)ply_data(searcher)->moves[MAX_SHARED_MOVES];
    card.team.busy[busy_index(work_key(frame, first))] = SEARCHERS;
    assert_int_equal(step_pick(searcher, frame), STEP_PICK);
    assert_int_equal(step_pick(searcher, frame), STEP_PLAY);
    assert_int_equal(current_move(frame), first);
    take_score(searcher, frame, mated);
    assert_int_equal(step_pick(searcher, frame), STEP_END_LOOP);
    assert_int_equal(step_end_loop(searcher, frame), STEP_STORE);
    assert_int_equal(frame->best, alpha);
}

// The moves that a searcher plays at a node where all of them fail low, in order.
static int list_played_moves(const Board *board, int depth, int eval, int split_depth,
                             Move *played) {
    Searcher *searcher = card.searchers;
    searcher->rules.split_depth = split_depth;
    Frame *frame = begin_node(searcher, board, depth, eval, 0);
    int count = 0;
    for (int step = step_generate(searcher, frame); step == STEP_PICK;) {
        step = step_pick(searcher, frame);
        if (step == STEP_PLAY) {
            played[count++] = (Move)current_move(frame);
            step = take_score(searcher, frame, -1);
        }
    }
    return count;
}

TEST(pruning_all_moves_at_once_keeps_those_that_one_by_one_would) {
    const int positions = 3000, most_depth = 6, eval_range = 600;
    RandomWalk walk = {.random = 1};
    Game game = game_from(START_FEN);
    start_team(&game, 1);
    int kept = 0, legal = 0;
    for (int i = 0; i < positions; i++) {
        const Board *board = walk_on(&walk);
        int depth = 1 + random_below(&walk.random, most_depth),
            eval = -random_below(&walk.random, eval_range);
        Move at_once[MAX_MOVES], one_by_one[MAX_MOVES];
        int count = list_played_moves(board, depth, eval, 1, at_once);
        assert_int_equal(list_played_moves(board, depth, eval, MAX_DEPTH, one_by_one), count);
        assert_memory_equal(at_once, one_by_one, (size_t)count * sizeof(Move));
        kept += count;
        legal += count_moves(board);
    }
    assert_in_range(kept, legal / 4, legal * 3 / 4);
}

static void tell_team(Move move, int score, int depth) {
    card.mailbox.latest_iteration = (IterationResult){{move, (int16_t)score, (uint32_t)depth}}.word;
    io_warp_round(&card.team, &card.mailbox, &TT);
}

// Whenever the result comes, and however wrong it is.
TEST(a_team_goes_on_from_a_deeper_result_of_the_host) {
    const int told_depth = 5, told_score = -400;
    const Root *root = &card.team.root;
    Game game = game_from("4k3/pp6/8/3q4/4P3/8/PP6/4K3 w - - 0 1");
    Move told = move_named(&game.board, "a2a3");
    for (int turns = 0; turns < 10; turns++) {
        start_team(&game, told_depth + 2);
        for (int turn = 0; turn < turns && root->depth == 0; turn++)
            take_turns();
        tell_team(told, told_score, told_depth);
        tell_team(told + 1, 0, told_depth);
        assert_int_equal(root->depth, told_depth);
        assert_int_equal(root->slots[0].line.moves[0], told);
        assert_int_equal(root->slots[0].line.score, told_score);
        while (take_turns()) {
        }
        assert_int_equal(root->depth, told_depth + 2);
        assert_int_equal(root->slots[0].line.moves[0], move_named(&game.board, "e4d5"));
        for (int i = 0; i < COUNT_OF(card.team.busy); i++)
            assert_int_equal(card.team.busy[i], 0);
    }
}

TEST(a_team_keeps_its_mate_against_a_deeper_result) {
    Game game = game_from(MATE_IN_TWO_FEN);
    search_as_team(&game, 6);
    tell_team(move_named(&game.board, "g1h1"), 900, 20);
    assert_int_equal(card.team.root.slots[0].line.score, SCORE_MATE - 3);
}

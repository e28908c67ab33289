// What the cache keeps and gives back, and when it gives scores.
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "engine/cache/bytes.h"
#include "engine/cache/mirror.h"
#include "engine/cache/reuse.h"
#include "engine/cache/tree.h"
#include "engine/control/search_cache.h"
#include "tests/support/check.h"
#include "tests/support/games.h"

enum { NETWORK = 7, DEPTH = 12, SCORE = 55, NODES = 5000, BUCKETS = 1024, LINE_PLIES = 3 };

static WordPair entries[BUCKETS * BUCKET_ENTRIES];

static Line line_from(Game game) {
    static const char *const MOVES[LINE_PLIES] = {"e2e4", "e7e5", "d2d4"};
    Line line = {.length = LINE_PLIES, .score = SCORE, .depth = DEPTH, .bound = BOUND_EXACT};
    for (int i = 0; i < LINE_PLIES; i++)
        game_play(&game, line.moves[i] = move_named(&game.board, MOVES[i]));
    return line;
}

static Game game_after(const char *moves) {
    Game game = game_from(START_FEN);
    play_moves(&game, moves);
    return game;
}

// ---- Analysis results

static bool has_cache(void) {
    Problem problem;
    Cache *cache = cache_open(NULL, STORE_CREATE, &problem);
    return cache && cache_close(cache, 0, &problem);
}

static void keep(Cache *cache, const Game *game, int depth) {
    AnalysisResult *result = calloc(1, analysis_result_bytes(1));
    *result = (AnalysisResult){.nodes = NODES, .depth = depth, .line_count = 1};
    result->lines[0] = line_from(*game);
    assert_true(cache_keep(cache, &(AnalysisTask){*game}, NETWORK, &(AnalysisPlan){0}, result));
    free(result);
}

// The first move of what is found, or NO_MOVE.
static Move find(Cache *cache, const Game *game, uint32_t network, AnalysisPlan plan) {
    AnalysisResult *result = calloc(1, analysis_result_bytes(plan.lines));
    Move move = cache_find(cache, &(AnalysisTask){*game}, network, &plan, result)
                    ? result->lines->moves[0]
                    : NO_MOVE;
    free(result);
    return move;
}

TEST(a_result_is_given_only_where_it_is_good_enough) {
    Cache *cache = cache_open(NULL, STORE_CREATE, &(Problem){0});
    if (!cache)
        skip();
    const AnalysisPlan plan = {.lines = 1, .depth = DEPTH, .nodes = UINT64_MAX};
    Game start = game_from(START_FEN), reversed = start, late = start;
    reversed.board = mirrored_board(&start.board);
    late.board.halfmoves = FIFTY_MOVE_PLIES - DEPTH;
    Game repeated = game_after("g1f3 g8f6 f3g1 f6g8");
    keep(cache, &repeated, DEPTH);
    assert_false(find(cache, &start, NETWORK, plan));
    keep(cache, &start, DEPTH);
    keep(cache, &start, DEPTH - 1);
    assert_int_equal(find(cache, &start, NETWORK, plan), move_named(&start.board, "e2e4"));
    assert_int_equal(find(cache, &reversed, NETWORK, plan), move_named(&reversed.board, "e7e5"));
    assert_true(find(cache, &start, NETWORK, (AnalysisPlan){.lines = 1, MAX_DEPTH, NODES}));
    assert_false(find(cache, &start, NETWORK, (AnalysisPlan){.lines = 1, DEPTH + 1, NODES + 1}));
    assert_false(find(cache, &start, NETWORK, (AnalysisPlan){.lines = 2, DEPTH, NODES}));
    assert_false(find(cache, &start, NETWORK + 1, plan));
    assert_false(find(cache, &repeated, NETWORK, plan));
    assert_false(find(cache, &late, NETWORK, plan));
    assert_true(cache_close(cache, 0, &(Problem){0}));
}

TEST(a_mate_holds_only_if_it_comes_before_the_fifty_move_rule) {
    Line line = {.score = SCORE, .depth = DEPTH, .selective_depth = DEPTH};
    StoredAnalysis analysis = {
        .board.halfmoves = 50, .depth = DEPTH, .line_count = 1, .lines = &line};
    const Board later = {.halfmoves = 56};
    assert_true(fifty_moves_agree(&analysis, &later));
    line.score = SCORE_MATE - 47;
    assert_false(fifty_moves_agree(&analysis, &later));
    assert_true(fifty_moves_agree(&analysis, &analysis.board));
}

// ---- Reuse in a search

static void refuse_complaint(void *context, const char *text) {
    (void)context;
    assert_that(strstr(text, "cache: ") == text, "a cache in memory said: %s", text);
}

// Stores a search of the start position if there is no game, and else looks up with an empty table.
static CacheHit look_up(SearchCache *memory, const Game *game, uint32_t network) {
    Job job = {.game = game ? *game : game_from(START_FEN), .line_count = 1};
    Limits limits = limits_none();
    TimeManager clock = timeman_plan(&limits.time, 0, 1);
    TranspositionTable table = {memset(entries, 0, sizeof entries), BUCKETS};
    CacheQuery query = {&job, &limits, &clock, &table, network};
    CacheHooks cache_hooks = search_cache_hooks(memory);
    CacheHit hit = cache_hooks.before_search(cache_hooks.context, &query);
    if (game)
        return hit;
    Line line = line_from(job.game);
    Board board = job.game.board;
    for (int ply = 1; ply < LINE_PLIES; ply++) {
        board = board_after(&board, line.moves[ply - 1]);
        tt_store(&table, board_key(&board),
                 (TtEntry){line.moves[ply], SCORE, SCORE, DEPTH - ply, BOUND_EXACT});
    }
    cache_hooks.after_search(cache_hooks.context, &query, &line, DEPTH, NODES);
    return hit;
}

static int seeds_with_scores(CacheHit hit) {
    int count = 0;
    for (int i = 0; i < hit.seed_count; i++) {
        TtEntry entry = unpack_entry(hit.seeds[i].second);
        count += entry.bound != BOUND_NONE || entry.depth >= 0 || entry.eval != SCORE_NONE;
    }
    return count;
}

static void assert_moves_only(CacheHit hit) {
    assert_true(hit.seed_count > 0 && hit.first_move != NO_MOVE);
    assert_int_equal(seeds_with_scores(hit), 0);
    assert_int_equal(hit.depth, 0);
}

TEST(scores_are_reused_only_where_they_hold) {
    if (!has_cache())
        skip();
    SearchCache *memory = search_cache_create(refuse_complaint, NULL);
    Game start = game_from(START_FEN), late = start, neighbour = game_after("b1c3 b8c6");
    Game repeated = game_after("g1f3 g8f6 f3g1 f6g8");
    late.board.halfmoves = FIFTY_MOVE_PLIES - DEPTH;
    look_up(memory, NULL, NETWORK);
    CacheHit same = look_up(memory, &start, NETWORK);
    assert_int_equal(same.depth, DEPTH);
    assert_int_equal(seeds_with_scores(same), LINE_PLIES - 1);
    assert_moves_only(look_up(memory, &neighbour, NETWORK));
    assert_moves_only(look_up(memory, &repeated, NETWORK));
    assert_moves_only(look_up(memory, &late, NETWORK));
    assert_moves_only(look_up(memory, &start, NETWORK + 1));
    search_cache_forget(memory);
    assert_int_equal(look_up(memory, &start, NETWORK).seed_count, 0);
    search_cache_destroy(memory);
}

// ---- Blobs from anywhere

static void change_and_seal_anew(Row *row, uint8_t *head, uint64_t *random) {
    uint64_t seed = frozen_mix(frozen_mix(row->key, row->network), row->nodes);
    seed = frozen_mix(frozen_mix(seed, (uint32_t)row->lines), (uint32_t)row->depth);
    int size = (int)row->head.size - SEAL_BYTES;
    head[random_below(random, size)] ^= (uint8_t)(1 << random_below(random, 8));
    size -= random_below(random, 4) == 0 ? random_below(random, size) : 0;
    row->head = sealed(head, head + size, seed);
}

TEST(a_row_with_a_sound_checksum_is_still_checked) {
    enum { TRIALS = 3000 };
    static Line lines[MAX_LINES];
    Game start = game_from(START_FEN);
    Line line = line_from(start);
    uint64_t random = 1;
    int accepted = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        PackedRow *packed =
            trial % 2
                ? pack_analysis(&(StoredAnalysis){start.board, 0, NETWORK, DEPTH, NODES, 1, &line})
                : pack_game(&(IndexedGame){{"a", "b", "c", "", "", ""},
                                           OUTCOME_DRAWN,
                                           start.board,
                                           0,
                                           line.moves,
                                           line.length});
        change_and_seal_anew(&packed->row, packed->bytes, &random);
        StoredAnalysis analysis;
        GameMoment moment;
        if (trial % 2 ? unpack_analysis(&packed->row, &analysis, lines)
                      : unpack_moment(&packed->row, 1, &moment)) {
            Board board = game_from(fen_of(trial % 2 ? &analysis.board : &moment.board).text).board;
            follow_line(&board, trial % 2 ? lines->moves : &moment.played,
                        trial % 2 ? lines->length : 1);
            accepted++;
        }
        free(packed);
    }
    assert_between(accepted, 1, TRIALS / 2);
}

TEST(a_tree_of_noise_gives_only_entries_in_range) {
    static TtSeeds seeds;
    static uint8_t noise[MAX_TREE_NODES * TREE_NODE_BYTES];
    uint64_t random = 1;
    Game start = game_from(START_FEN);
    for (size_t i = 0; i < sizeof noise; i++) // parents and moves of 0, a pass, are always legal
        noise[i] =
            i % TREE_NODE_BYTES < 4 && random_below(&random, 2) ? 0 : (uint8_t)next_random(&random);
    seed_from_tree(&seeds, (Bytes){noise, sizeof noise - 1}, &start.board, NO_DEADLINE);
    assert_true(seeds.count > 0);
    for (int i = 0; i < seeds.count; i++) {
        TtEntry entry = unpack_entry(seeds.entries[i].second);
        assert_between(entry.depth, DEPTH_EVAL_ONLY, MAX_DEPTH);
        assert_between(entry.score, -SCORE_MATE, SCORE_MATE);
    }
}

// ---- A read-only file whose owner writes

enum { OWNER_ROWS = 300, SMALL_HEAD = 100, LARGE_HEAD = 900 };

typedef struct {
    const char *path;
    int64_t rows_seen;
} Reader;

// Writes every row again, with a head as long as its depth, so that all move to other pages.
static void write_as_owner(const char *path, int depth) {
    static const uint8_t zeros[LARGE_HEAD];
    Problem problem;
    Row rows[OWNER_ROWS];
    for (int i = 0; i < OWNER_ROWS; i++)
        rows[i] = (Row){.key = (uint64_t)i, .depth = depth, .head = {zeros, (size_t)depth}};
    assert_int_equal(chmod(path, S_IRUSR | S_IWUSR), 0);
    Store *store = store_open(path, STORE_WRITE, &problem);
    assert_non_null(store);
    assert_int_equal(store_write(store, ANALYSIS_TABLE, rows, OWNER_ROWS, &(uint64_t){0}, &problem),
                     STORE_DONE);
    store_close(store);
    assert_int_equal(chmod(path, S_IRUSR), 0);
}

static bool let_owner_write_after_first_row(void *context, const Row *row) {
    Reader *reader = context;
    assert_int_equal(row->id, ++reader->rows_seen);
    assert_int_equal(row->head.size, row->id == 1 ? SMALL_HEAD : LARGE_HEAD);
    if (row->id == 1)
        write_as_owner(reader->path, LARGE_HEAD);
    return true;
}

TEST(a_read_goes_on_rightly_when_the_owner_writes_in_the_middle_of_it) {
    if (!has_cache())
        skip();
    char path[] = "/tmp/glissade-cache-XXXXXX";
    close(mkstemp(path));
    write_as_owner(path, SMALL_HEAD);
    Problem problem;
    Reader reader = {path};
    Store *store = store_open(path, STORE_READ, &problem);
    assert_non_null(store);
    assert_int_equal(store_read(store, ANALYSIS_HEADS_AFTER_ID, 0, let_owner_write_after_first_row,
                                &reader, &problem),
                     STORE_DONE);
    assert_int_equal(reader.rows_seen, OWNER_ROWS);
    store_close(store);
    unlink(path);
}

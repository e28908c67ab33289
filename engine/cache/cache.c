#include "engine/cache/cache.h"

#include <stdlib.h>
#include <string.h>

#include "engine/cache/mirror.h"
#include "engine/cache/writer.h"

enum { MEMORY_LIMIT_MEGABYTES = 64 };
enum { MAX_VERIFIED_BYTES = 256 << 20 };         // a larger file would take too long to open
enum { FIRST_SPANS = 1024, ROWS_PER_LOOK = 64 }; // between two looks at the clock

// The row that the placements from `first` on came from.
typedef struct {
    int64_t id;
    uint32_t first;
    StoreTable table;
} Span;

struct Cache {
    char *path;     // null in memory
    Store *store;   // for reading, and in memory for writing too
    Writer *writer; // null in memory, and for a read-only file
    bool verified, trimming, waits_for_locks, failed;
    Problem failure;

    Placements placements;
    uint32_t position_count; // in the spans, whether or not their placements are kept
    Span *spans;
    size_t span_count, span_capacity;
    int64_t last_loaded[TABLE_COUNT];
    Line lines[MAX_LINES]; // of the analysis being shown
};

// ---- Failing

static bool name_in_problem(const char *path, const char *words, Problem *problem) {
    return path ? fail(problem, "the cache '%.200s' %.150s", path, words)
                : fail(problem, "the cache in memory %.150s", words);
}

// The writer stops at once: a damaged file is best left as it is.
static bool mark_failed(Cache *cache, const char *words) {
    if (!cache->failed)
        name_in_problem(cache->path, words, &cache->failure);
    cache->failed = true;
    if (cache->writer)
        writer_abandon(cache->writer);
    cache->writer = NULL;
    return false;
}

static bool check_result(Cache *cache, StoreResult result, const Problem *problem) {
    return result == STORE_DONE ? !cache->failed : mark_failed(cache, problem->text);
}

bool cache_report_damage(Cache *cache) {
    return mark_failed(cache, "is damaged");
}

const char *cache_failure(Cache *cache) {
    Problem problem;
    if (cache->writer && (store_check_place(cache->store, &problem) == STORE_FAILED ||
                          writer_flush(cache->writer, 0, &problem) == STORE_FAILED))
        mark_failed(cache, problem.text);
    return cache->failed ? cache->failure.text : NULL;
}

// ---- Reading

bool cache_read(Cache *cache, RowQuery query, int64_t value, RowVisitor visit, void *context) {
    if (cache->failed)
        return false;
    Problem problem;
    StoreResult result = store_read(cache->store, query, value, visit, context, &problem);
    return (result == STORE_BUSY && !cache->waits_for_locks) ||
           check_result(cache, result, &problem);
}

void cache_set_lock_timeout(Cache *cache, Microseconds timeout) {
    cache->waits_for_locks = timeout > 0;
    store_set_lock_timeout(cache->store, timeout);
}

typedef struct {
    Cache *cache;
    bool (*visit)(void *context, const GameHead *game);
    void *context;
    HeadReader reader;
} GameVisit;

static bool visit_game(void *context, const Row *row) {
    GameVisit *games = context;
    return unpack_game_head(row, &games->reader) ? games->visit(games->context, &games->reader.game)
                                                 : cache_report_damage(games->cache);
}

bool cache_each_game(Cache *cache, bool (*visit)(void *context, const GameHead *game),
                     void *context) {
    return cache_read(cache, GAME_HEADS_AFTER_KEY, INT64_MIN, visit_game,
                      &(GameVisit){cache, visit, context});
}

static bool verify_analysis(void *context, const Row *row) {
    return row_is_sealed(ANALYSIS_TABLE, row) || cache_report_damage(context);
}

static bool verify_game(void *context, const Row *row) {
    return row_is_sealed(GAME_TABLE, row) || cache_report_damage(context);
}

bool cache_verify(Cache *cache) {
    Problem problem;
    cache->verified =
        cache->verified || (check_result(cache, store_check(cache->store, &problem), &problem) &&
                            cache_read(cache, ANALYSIS_AFTER_ID, 0, verify_analysis, cache) &&
                            cache_read(cache, GAMES_AFTER_ID, 0, verify_game, cache));
    return cache->verified;
}

bool cache_measure(Cache *cache, StoreSizes *sizes) {
    Problem problem;
    return check_result(cache, store_measure(cache->store, sizes, &problem), &problem);
}

// ---- Life cycle

static bool start(Cache *cache, StoreAccess access, bool verifies) {
    Problem problem;
    StoreSizes sizes;
    if (!(cache->store = store_open(cache->path, access, &problem)))
        return mark_failed(cache, problem.text);
    if (!cache->path)
        return check_result(cache, store_set_limit(cache->store, MEMORY_LIMIT_MEGABYTES, &problem),
                            &problem);
    if (!cache_measure(cache, &sizes) ||
        (verifies && sizes.file_bytes <= MAX_VERIFIED_BYTES && !cache_verify(cache)))
        return false;
    return cache_is_read_only(cache) || (cache->writer = writer_open(cache->path, &problem)) ||
           mark_failed(cache, problem.text);
}

static Cache *create(const char *path, StoreAccess access, bool verifies, Problem *problem) {
    Cache *cache = calloc(1, sizeof *cache);
    if (!cache || (path && !(cache->path = strdup(path)))) {
        name_in_problem(path, "cannot be opened: there is not enough memory", problem);
        free(cache);
        return NULL;
    }
    cache->waits_for_locks = true;
    if (start(cache, access, verifies))
        return cache;
    cache_close(cache, 0, problem);
    return NULL;
}

Cache *cache_open(const char *path, StoreAccess access, Problem *problem) {
    return create(path, access, true, problem);
}

// Where that cannot be done, the games are read without the index.
static void add_head_index(const char *path) {
    Problem problem;
    Store *store = store_open(path, STORE_WRITE, &problem);
    if (store && !store_is_read_only(store) && store_begin_writing(store, &problem) == STORE_DONE)
        store_write(store, GAME_TABLE, NULL, 0, &(uint64_t){0}, &problem);
    store_close(store);
}

Cache *cache_open_for_games(const char *path, Problem *problem) {
    Cache *cache = create(path, STORE_READ, false, problem);
    if (!cache || !store_lacks_head_index(cache->store))
        return cache;
    if (cache_verify(cache))
        add_head_index(path);
    return cache_close(cache, 0, problem) ? create(path, STORE_READ, false, problem) : NULL;
}

bool cache_close(Cache *cache, Microseconds timeout, Problem *problem) {
    if (!cache)
        return true;
    Problem cause;
    Writer *writer = cache->writer;
    cache->writer = NULL;
    if (writer && !writer_close(writer, timeout, &cause))
        mark_failed(cache, cause.text);
    bool valid = !cache->failed;
    if (valid) {
        store_close(cache->store);
    } else {
        store_abandon(cache->store);
        *problem = cache->failure;
    }
    placements_free(&cache->placements);
    free(cache->spans);
    free(cache->path);
    free(cache);
    return valid;
}

bool cache_is_read_only(const Cache *cache) {
    return store_is_read_only(cache->store);
}

// ---- Writing

// In memory nothing can block, and a thread would make one search's result depend on timing.
static StoreResult write_at_once(Cache *cache, const PackedRow *packed, Problem *problem) {
    StoreResult result =
        store_write(cache->store, packed->table, &packed->row, 1, &(uint64_t){0}, problem);
    return result == STORE_DONE ? store_trim(cache->store, &cache->trimming, problem) : result;
}

bool cache_submit(Cache *cache, PackedRow *packed, Microseconds timeout) {
    Problem problem;
    if (!packed)
        return mark_failed(cache, "cannot be written: there is not enough memory");
    if (cache->writer)
        return check_result(cache, writer_submit(cache->writer, packed, timeout, &problem),
                            &problem);
    StoreResult result = cache->path ? STORE_DONE : write_at_once(cache, packed, &problem);
    free(packed);
    return check_result(cache, result, &problem);
}

bool cache_flush(Cache *cache, Microseconds timeout, Problem *problem) {
    Problem cause;
    if (cache->writer && writer_flush(cache->writer, timeout, &cause) == STORE_BUSY)
        return name_in_problem(cache->path, cause.text, problem);
    return !cache_failure(cache) || fail(problem, "%s", cache->failure.text);
}

uint64_t cache_new_rows(Cache *cache, StoreTable table) {
    return cache->writer ? writer_new_rows(cache->writer, table) : 0;
}

void cache_set_limit(Cache *cache, int megabytes) {
    Problem problem;
    if (cache->writer)
        writer_set_limit(cache->writer, megabytes);
    else if (!cache->path)
        check_result(cache, store_set_limit(cache->store, megabytes, &problem), &problem);
}

bool cache_compact(Cache *cache) {
    Problem problem;
    return !cache->failed && check_result(cache, store_compact(cache->store, &problem), &problem);
}

// ---- Neighbours

typedef struct {
    Cache *cache;
    StoreTable table;
    Microseconds deadline;
    const Placement *query; // if set, the placements are offered to the list, and not kept
    Shortlist list;
    size_t rows;
} Loading;

static bool add_span(Cache *cache, Span span) {
    if (cache->span_count == cache->span_capacity) {
        size_t capacity = cache->span_capacity ? 2 * cache->span_capacity : FIRST_SPANS;
        Span *spans = realloc(cache->spans, capacity * sizeof *spans);
        if (!spans)
            return false;
        cache->spans = spans;
        cache->span_capacity = capacity;
    }
    cache->spans[cache->span_count++] = span;
    return true;
}

static Neighbour nearer_of(Neighbour held, const Placement *query, Placement placement,
                           uint32_t index) {
    Neighbour other = make_neighbour(distance_between(query, &placement), index);
    return other < held ? other : held;
}

static bool take_placement(Loading *loading, Placement placement, Neighbour *nearest) {
    Cache *cache = loading->cache;
    if (loading->query)
        *nearest = nearer_of(*nearest, loading->query, placement, cache->position_count);
    else if (!placements_add(&cache->placements, &placement))
        return false;
    return ++cache->position_count < UINT32_MAX;
}

static bool take_placements(Loading *loading, const Row *row, Bytes bytes) {
    Cache *cache = loading->cache;
    bool fits = add_span(cache, (Span){row->id, cache->position_count, loading->table});
    Neighbour nearest = NO_NEIGHBOUR;
    for (size_t offset = 0; fits && offset < bytes.size; offset += PLACEMENT_BYTES)
        fits = take_placement(loading, unpack_placement(bytes.data + offset), &nearest);
    if (loading->query)
        shortlist_offer(&loading->list, nearest);
    return fits;
}

static bool load_row(void *context, const Row *row) {
    Loading *loading = context;
    Cache *cache = loading->cache;
    Bytes bytes = placements_in_row(loading->table, row);
    if (!bytes.data)
        return cache_report_damage(cache);
    bool is_hidden = loading->table == ANALYSIS_TABLE && row_is_comparison(row);
    if (!is_hidden && !take_placements(loading, row, bytes))
        return mark_failed(cache, "has more positions than fit in memory");
    cache->last_loaded[loading->table] = row->id;
    return ++loading->rows % ROWS_PER_LOOK != 0 || time_now() < loading->deadline;
}

static bool load_table(Loading *loading, StoreTable table) {
    loading->table = table;
    return cache_read(loading->cache,
                      table == GAME_TABLE ? GAMES_AFTER_ID : ANALYSIS_HEADS_AFTER_ID,
                      loading->cache->last_loaded[table], load_row, loading);
}

bool cache_load(Cache *cache, StoreTable table, Microseconds deadline) {
    return load_table(&(Loading){cache, .deadline = deadline}, table);
}

bool cache_scan_once(Cache *cache, const Placement *query, int k, Neighbour *nearest) {
    Loading loading = {cache, .deadline = NO_DEADLINE, .query = query,
                       .list = shortlist_start(nearest, k)};
    return load_table(&loading, ANALYSIS_TABLE) && load_table(&loading, GAME_TABLE);
}

const Placements *cache_placements(const Cache *cache) {
    return &cache->placements;
}

static const Span *span_holding(const Cache *cache, uint32_t index) {
    size_t low = 0, high = cache->span_count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(cache->spans[middle].first <= index ? &low : &high) = middle;
    }
    return &cache->spans[low];
}

static void scan_by_rows(const Cache *cache, const Placement *query, int k, Neighbour *nearest) {
    Shortlist list = shortlist_start(nearest, k);
    for (size_t row = 0; row < cache->span_count; row++) {
        uint32_t end =
            row + 1 < cache->span_count ? cache->spans[row + 1].first : cache->position_count;
        Neighbour best = NO_NEIGHBOUR;
        for (uint32_t i = cache->spans[row].first; i < end; i++)
            best = nearer_of(best, query,
                             placement_in_tile(&cache->placements.tiles[i / TILE_BOARDS],
                                               (int)(i % TILE_BOARDS)),
                             i);
        shortlist_offer(&list, best);
    }
}

void cache_keep_one_a_row(const Cache *cache, const Placement *query, int k, Neighbour *nearest) {
    int found = neighbours_for_rows(k), kept = 0;
    bool has_all = nearest[found - 1] == NO_NEIGHBOUR;
    const Span *rows[MAX_NEIGHBOURS];
    for (int i = 0; i < found && kept < k && nearest[i] != NO_NEIGHBOUR; i++) {
        int same = 0;
        rows[kept] = span_holding(cache, neighbour_index(nearest[i]));
        while (rows[same] != rows[kept])
            same++;
        if (same == kept)
            nearest[kept++] = nearest[i];
    }
    if (kept < k && !has_all)
        scan_by_rows(cache, query, k, nearest);
    for (; has_all && kept < k; kept++)
        nearest[kept] = NO_NEIGHBOUR;
}

typedef struct {
    Cache *cache;
    const Span *span;
    Neighbour neighbour;
    MatchVisitor visit;
    void *context;
} MatchReader;

static bool show_row(void *context, const Row *row) {
    const MatchReader *reader = context;
    GameMoment moment;
    StoredAnalysis analysis;
    bool is_game = reader->span->table == GAME_TABLE;
    uint32_t moves_played = neighbour_index(reader->neighbour) - reader->span->first;
    if (is_game ? !unpack_moment(row, moves_played, &moment)
                : !unpack_analysis(row, &analysis, reader->cache->lines))
        return cache_report_damage(reader->cache);
    reader->visit(reader->context, &(Match){neighbour_distance(reader->neighbour), row->id,
                                            is_game ? &moment : NULL, is_game ? NULL : &analysis});
    return false;
}

bool cache_show(Cache *cache, Neighbour neighbour, MatchVisitor visit, void *context) {
    if (neighbour == NO_NEIGHBOUR || neighbour_index(neighbour) >= cache->position_count)
        return !cache->failed;
    const Span *span = span_holding(cache, neighbour_index(neighbour));
    return cache_read(cache, span->table == GAME_TABLE ? GAME_WITH_ID : ANALYSIS_HEAD_WITH_ID,
                      span->id, show_row, &(MatchReader){cache, span, neighbour, visit, context});
}

bool cache_nearest(Cache *cache, const Board *board, int k, int threads, MatchVisitor visit,
                   void *context) {
    Neighbour nearest[MAX_NEIGHBOURS];
    Placement query = placement_of(board);
    k = clamp_int(k, 1, MAX_NEIGHBOURS);
    find_nearest_to_each(&cache->placements, &query, 1, neighbours_for_rows(k), threads, nearest);
    cache_keep_one_a_row(cache, &query, k, nearest);
    for (int i = 0; i < k; i++)
        cache_show(cache, nearest[i], visit, context);
    return !cache->failed;
}

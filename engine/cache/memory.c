#include "engine/cache/memory.h"

#include <stdlib.h>

#include "engine/cache/mirror.h"
#include "engine/cache/study.h"
#include "engine/cache/tree.h"

enum { NEIGHBOURS = 4, MAX_USEFUL_DISTANCE = 16 };
enum { MIN_KEPT_DEPTH = 4 }; // anything less is searched sooner than it is looked up
enum { NODES_PER_TWIG = 200, MIN_TWIGS = 256 };
enum { RECALL_TIME_DIVISOR = 32, LEARN_TIME_DIVISOR = 100 };

#define MAX_RECALL_TIME (50 * MILLISECOND)
#define MIN_LEARN_TIME (MILLISECOND / 2)
#define HARVEST_TIME_PER_TWIG ((Microseconds)2)
#define FIRST_LOAD_TIME (1 * SECOND) // the rest of a huge file comes a little before each search
#define FLUSH_PATIENCE (250 * MILLISECOND)
#define CLOSE_PATIENCE (1 * SECOND)

struct Memory {
    Notify notify;
    void *context;
    Cache *cache; // null only if even one in memory cannot be had
    bool in_file, has_learnt;
    int limit_megabytes; // 0 leaves each cache its own
    Taint taint;         // of the table

    // Of the current search.
    HeldStudy held;
    bool resumed;
    Seeds seeds;
    uint8_t tree[MAX_TWIGS * TWIG_BYTES];
};

#define TELL(memory, ...)                                                                          \
    do {                                                                                           \
        Problem notice;                                                                            \
        fail(&notice, __VA_ARGS__);                                                                \
        (memory)->notify((memory)->context, notice.text);                                          \
    } while (0)

// ---- Which cache

static void close_cache(Memory *memory) {
    Problem problem;
    if (!cache_close(memory->cache, CLOSE_PATIENCE, &problem))
        TELL(memory, "%.360s; the latest analysis is not stored", problem.text);
    memory->cache = NULL;
}

static void start_in_memory(Memory *memory) {
    close_cache(memory);
    memory->cache = cache_open(NULL, STORE_CREATE, &(Problem){0});
    memory->in_file = memory->has_learnt = false;
    memory_set_limit(memory, memory->limit_megabytes);
}

static void replace_if_failed(Memory *memory) {
    if (!memory->cache || !cache_failure(memory->cache))
        return;
    Problem problem;
    cache_close(memory->cache, 0, &problem);
    memory->cache = NULL;
    TELL(memory, "%.360s; it is no longer used", problem.text);
    start_in_memory(memory);
}

Memory *memory_create(Notify notify, void *context) {
    Memory *memory = calloc(1, sizeof *memory);
    if (!memory)
        return NULL;
    memory->notify = notify;
    memory->context = context;
    start_in_memory(memory);
    return memory;
}

void memory_destroy(Memory *memory) {
    if (memory)
        close_cache(memory);
    free(memory);
}

bool memory_use_file(Memory *memory, const char *path, Problem *problem) {
    if (!*path) {
        if (memory->in_file)
            start_in_memory(memory);
        return true;
    }
    Cache *cache = cache_open(path, STORE_CREATE, problem);
    if (!cache)
        return false;
    if (!cache_load(cache, ANALYSIS_TABLE, time_now() + FIRST_LOAD_TIME))
        return cache_close(cache, 0, problem);
    cache_set_patience(cache, 0);
    close_cache(memory);
    memory->cache = cache;
    memory->in_file = true;
    if (cache_is_read_only(cache))
        TELL(memory, "the cache '%.200s' is read-only; new analysis is not stored", path);
    return true;
}

void memory_set_limit(Memory *memory, int megabytes) {
    memory->limit_megabytes = megabytes;
    if (memory->cache && megabytes > 0)
        cache_set_limit(memory->cache, megabytes);
}

// The table is about to be emptied too, so the next search should find the last one in the file.
void memory_forget(Memory *memory) {
    if (memory->in_file && memory->has_learnt)
        cache_flush(memory->cache, FLUSH_PATIENCE, &(Problem){0});
    else if (memory->has_learnt)
        start_in_memory(memory);
    memory->has_learnt = false;
    memory->taint = (Taint){0};
}

// ---- Recalling

// A search to a depth or a number of nodes must come out the same on any machine.
static bool is_timed(const Occasion *occasion) {
    const Limits *limits = occasion->limits;
    return occasion->clock->maximum != NO_TIME_LIMIT || limits->infinite || limits->ponder;
}

// Scores found without tablebases would hide what those know, so with them it is another network.
static uint32_t evaluator_of(const Occasion *occasion) {
    return occasion->network + (uint32_t)occasion->tablebases;
}

static Microseconds recall_time(const Clock *clock) {
    Microseconds planned = clock->target < clock->maximum ? clock->target : clock->maximum;
    return planned / RECALL_TIME_DIVISOR < MAX_RECALL_TIME ? planned / RECALL_TIME_DIVISOR
                                                           : MAX_RECALL_TIME;
}

typedef struct {
    Memory *memory;
    const Occasion *occasion;
    const Board *root;
    Microseconds deadline;
    bool has_tree;
    int distance; // of the last neighbour that was sown
} Recall;

static void sow_lines(Memory *memory, const Board *root) {
    for (int i = 0; i < memory->held.study.line_count; i++)
        sow_line(&memory->seeds, &memory->held.lines[i], root);
}

// Reads the row anew: another process may have replaced it since it was found.
static bool sow_own_row(void *context, const Row *row) {
    Recall *recall = context;
    Memory *memory = recall->memory;
    Study study;
    Line lines[MAX_LINES];
    if (!unpack_study(row, &study, lines))
        return cache_report_damage(memory->cache);
    if (!fifty_moves_agree(&study, recall->root))
        return false;
    hold_study(&memory->held, &study, recall->root->side);
    sow_lines(memory, recall->root);
    sow_tree(&memory->seeds, study.tree, recall->root, recall->deadline);
    recall->has_tree = study.tree.size > 0;
    return false;
}

// The table knows better than any neighbour what an earlier search has gone through.
static void sow_neighbour(void *context, const Match *match) {
    Recall *recall = context;
    Memory *memory = recall->memory;
    Entry known = table_entry(recall->occasion->table, board_key(recall->root));
    if (2 * known.depth >= match->study->depth)
        return;
    hold_study(&memory->held, match->study, recall->root->side);
    sow_lines(memory, recall->root);
    recall->distance = match->distance;
}

// Takes the nearest that has moves to offer.
static void recall_neighbours(Recall *recall, Microseconds scan_deadline) {
    Memory *memory = recall->memory;
    Neighbour nearest[NEIGHBOURS];
    Placement query = placement_of(recall->root);
    find_nearest(cache_placements(memory->cache), &query, NEIGHBOURS, scan_deadline, nearest);
    for (int i = 0;
         i < NEIGHBOURS && memory->seeds.count == 0 && nearest[i] != NO_NEIGHBOUR &&
         neighbour_distance(nearest[i]) <= MAX_USEFUL_DISTANCE && time_now() < recall->deadline;
         i++)
        cache_show(memory->cache, nearest[i], sow_neighbour, recall);
}

static Move first_move_of(const Memory *memory, const Board *root) {
    Move move = memory->held.lines[0].moves[0];
    return is_legal(root, find_checks(root), find_threats(root), move) ? move : NO_MOVE;
}

static Recollection recollection_of(Memory *memory, const Recall *recall, bool exact) {
    const Study *study = &memory->held.study;
    if (!exact && memory->seeds.count == 0)
        return (Recollection){0};
    memory->resumed =
        exact && recall->has_tree && study->line_count >= recall->occasion->job->line_count;
    if (exact)
        TELL(memory, "cache: %s this position's analysis of depth %d",
             memory->resumed ? "resuming" : "starting from", study->depth);
    else
        TELL(memory, "cache: trying the lines of analysis of depth %d at distance %d", study->depth,
             recall->distance);
    return (Recollection){.seeds = memory->seeds.entries,
                          .seed_count = memory->seeds.count,
                          .first_move = first_move_of(memory, recall->root),
                          .lines = memory->held.lines,
                          .depth = memory->resumed ? study->depth : 0};
}

// Half of the time is for sowing. Before that come other processes' new rows, and the scan.
static Recollection recall(void *context, const Occasion *occasion) {
    Memory *memory = context;
    const Job *job = occasion->job;
    memory->seeds.count = 0;
    memory->resumed = false;
    replace_if_failed(memory);
    if (!memory->cache)
        return (Recollection){0};
    Microseconds now = time_now(),
                 time = is_timed(occasion) ? recall_time(occasion->clock) : NO_DEADLINE - now;
    Recall recall = {memory, occasion, &job->game.board, .deadline = now + time};
    int64_t id = find_study(memory->cache, &job->game, evaluator_of(occasion), job->line_count,
                            &memory->held);
    if (id)
        cache_read(memory->cache, ANALYSIS_WITH_ID, id, sow_own_row, &recall);
    else if (cache_load(memory->cache, ANALYSIS_TABLE, now + time / 4))
        recall_neighbours(&recall, now + time / 2);
    replace_if_failed(memory);
    if (memory->in_file && is_tainted(&memory->taint, recall.root) && past_is_harmless(&job->game))
        TELL(memory,
             "cache: this search is not stored, since the table may hold draws from another "
             "history; Clear Hash empties it");
    return recollection_of(memory, &recall, id != 0);
}

// ---- Learning

// About a hundredth of the search's effort, besides what it takes to keep what was recalled. On a
// clock the next move's time may already be running.
static Bytes harvest(Memory *memory, const Occasion *occasion, uint64_t nodes) {
    bool on_clock = occasion->clock->target != NO_TIME_LIMIT;
    int recalled = memory->resumed && !on_clock ? memory->seeds.count : 0;
    uint64_t twigs = MIN_TWIGS + (on_clock ? 0 : nodes / NODES_PER_TWIG) + (uint64_t)recalled;
    Microseconds now = time_now(), time = MIN_LEARN_TIME + recalled * HARVEST_TIME_PER_TWIG +
                                          (now - occasion->limits->started) / LEARN_TIME_DIVISOR;
    if (is_timed(occasion) &&
        twigs > (uint64_t)(time / HARVEST_TIME_PER_TWIG)) // room that goes unused costs time too
        twigs = (uint64_t)(time / HARVEST_TIME_PER_TWIG);
    return (Bytes){memory->tree,
                   harvest_tree(occasion->table, &occasion->job->game.board,
                                twigs < MAX_TWIGS ? (int)twigs : MAX_TWIGS,
                                is_timed(occasion) ? now + time : NO_DEADLINE, memory->tree)};
}

static void learn(void *context, const Occasion *occasion, const Line *lines, int depth,
                  uint64_t nodes) {
    Memory *memory = context;
    const Job *job = occasion->job;
    const Study *earlier = memory->resumed ? &memory->held.study : NULL;
    note_taint(&memory->taint, &job->game, lines);
    if (!memory->cache || cache_is_read_only(memory->cache) || depth < MIN_KEPT_DEPTH ||
        is_tainted(&memory->taint, &job->game.board) ||
        (earlier && depth <= earlier->depth && job->line_count == earlier->line_count) ||
        !is_worth_keeping(&job->game, depth, lines, job->line_count))
        return;
    Study study = {.board = job->game.board,
                   .ply = job->game.ply,
                   .network = evaluator_of(occasion),
                   .depth = depth,
                   .nodes = nodes + (earlier && depth >= earlier->depth ? earlier->nodes : 0),
                   .line_count = job->line_count,
                   .lines = lines,
                   .tree = harvest(memory, occasion, nodes)};
    cache_submit(memory->cache, pack_study(&study), 0);
    memory->has_learnt = true;
}

Recaller memory_recaller(Memory *memory) {
    return (Recaller){memory, recall, learn};
}

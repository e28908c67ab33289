// The similarity cache: stored analysis and indexed games, found by position or by likeness.
// Use a cache from one thread at a time. Any number of caches and processes may share a file.
//
// A cache that meets damage or cannot write fails for good: it finds and keeps nothing more, and
// cache_failure(), cache_flush() and cache_close() give the message for the user.
#pragma once

#include "engine/analysis/analyst.h"
#include "engine/cache/game_heads.h"
#include "engine/cache/nearest.h"

// How long a command, unlike a game, can afford to wait for another process's lock.
#define COMMAND_TIMEOUT (60 * SECOND)

typedef struct Cache Cache;

// With no path, the cache is in memory. STORE_CREATE makes the file if there is none. A read-only
// file opens all the same, and then keeps nothing. A file that is refused is left as it was.
Cache *cache_open(const char *path, StoreAccess access, Problem *problem);
// For one quick reading: damage is found only in the rows that are read. A file that lacks the
// index of the games' heads is checked and given it, if it may be written.
Cache *cache_open_for_games(const char *path, Problem *problem);
// Returns false if the cache has failed, or could not write all that it was given in time. Null is
// no cache, and closes well.
bool cache_close(Cache *cache, Microseconds timeout, Problem *problem);

bool cache_is_read_only(const Cache *cache);
// The message, or null if all is well.
const char *cache_failure(Cache *cache);

// ---- Analysis. `network` is the checksum of a NetworkFile.

// Fills in a result of analysis_result_bytes(plan->lines), if there is one from the same network,
// with enough lines, that has reached the plan's depth or its nodes. Its scores hold for this game.
bool cache_find(Cache *cache, const AnalysisTask *task, uint32_t network, const AnalysisPlan *plan,
                AnalysisResult *result);

// Queues the result for writing, unless its scores hold only for this game or the game is over.
// Waits if the queue is full. Returns false if the cache has failed.
bool cache_keep(Cache *cache, const AnalysisTask *task, uint32_t network, const AnalysisPlan *plan,
                const AnalysisResult *result);

// ---- Games

// Visits them all, in no useful order, for as long as `visit` returns true. Returns false if the
// cache has failed.
bool cache_each_game(Cache *cache, bool (*visit)(void *context, const GameHead *game),
                     void *context);

// ---- Neighbours

// One of `game` and `analysis` is set, in the colours in which it was played or analysed.
typedef struct {
    int distance;
    int64_t id; // of the row, so the same for all the positions of one game
    const GameMoment *game;
    const StoredAnalysis *analysis; // without its tree
} Match;

// The match lasts as long as the call, which must not use the cache.
typedef void (*MatchVisitor)(void *context, const Match *match);

// Adds a table's positions to those that are searched for neighbours; called again, those that
// are new. It goes on where an earlier deadline stopped it. Returns false if the cache has failed.
bool cache_load(Cache *cache, StoreTable table, Microseconds deadline);

// Shows the k nearest of the loaded positions, nearest first. For similar games, load GAME_TABLE
// once with NO_DEADLINE. Each game comes once, at its nearest position.
bool cache_nearest(Cache *cache, const Board *board, int k, int threads, MatchVisitor visit,
                   void *context);

// The parts of that, for those who scan in their own way. A neighbour that has since been
// dropped from the file is not shown.
const Placements *cache_placements(const Cache *cache);
// One game's successive positions can be most of the neighbours, so a scan must find more than k.
static inline int neighbours_for_rows(int k) {
    const int positions_a_row = 6;
    return min_int(positions_a_row * k, MAX_NEIGHBOURS);
}
// Turns that many into the nearest of each of k rows. If they are too few, it scans again.
void cache_keep_one_a_row(const Cache *cache, const Placement *query, int k, Neighbour *nearest);
bool cache_show(Cache *cache, Neighbour neighbour, MatchVisitor visit, void *context);

// For a cache that gets one query and loads nothing: finds the neighbours that loading the analysis
// and then the games would give, while reading the file. It saves the memory, and the time to get
// it.
bool cache_scan_once(Cache *cache, const Placement *query, int k, Neighbour *nearest);

// ---- Rows, for the engine and for the commands that look after a file

// Takes over the row; null stands for one that there was no memory for. If the queue stays full
// for so long the cache fails. Returns false if it has failed.
bool cache_submit(Cache *cache, PackedRow *packed, Microseconds timeout);
// Returns whether all that was queued is now in the file.
bool cache_flush(Cache *cache, Microseconds timeout, Problem *problem);
// How many of the rows written so far were not in the file, or were better than those that were.
uint64_t cache_new_rows(Cache *cache, StoreTable table);
// Queued, like a row.
void cache_set_limit(Cache *cache, int megabytes);

// Reads rows. A visitor that finds one damaged says so, and should stop.
bool cache_read(Cache *cache, RowQuery query, int64_t value, RowVisitor visit, void *context);
bool cache_report_damage(Cache *cache);
// How long reading waits for another process's lock. After that it finds nothing, this once.
void cache_set_lock_timeout(Cache *cache, Microseconds timeout);

// Reads the whole file, to see that it is intact. cache_open() does that unless the file is large.
bool cache_verify(Cache *cache);
bool cache_measure(Cache *cache, StoreSizes *sizes);
bool cache_compact(Cache *cache);

#include "uci/analysis/searches.h"

#include <math.h>
#include <stdlib.h>

#include "engine/base/interrupt.h"
#include "engine/control/request.h"

enum { TIMED_WAVES = 2 };

AnalysisPlan searches_plan(const Searches *searches, int lines, int depth, uint64_t nodes) {
    return (AnalysisPlan){.network = searches->network.network,
                          .lines = min_int(lines, MAX_LINES),
                          .depth = depth ? depth : MAX_DEPTH,
                          .nodes = nodes ? nodes : NO_NODE_LIMIT,
                          .tablebase = tablebases_probe(&searches->tablebases)};
}

bool searches_open(Searches *searches, const AnalysisPlan *plan, Problem *problem) {
    const AnalystOpener *opener = searches->opener;
    if (!searches->analyst)
        searches->analyst = opener->open(opener->context, plan, searches->hardware,
                                         searches->network_path, problem);
    return searches->analyst != NULL;
}

void searches_close(Searches *searches) {
    if (searches->analyst)
        searches->analyst->close(searches->analyst);
    searches->analyst = NULL;
}

// ---- The cache

// Tablebases change the scores, so to the cache they make another network.
static uint32_t evaluator_of(const Searches *searches, const AnalysisPlan *plan,
                             const AnalysisTask *task) {
    const Board *board = &task->game.board;
    uint64_t kind =
        is_near_tablebases(&plan->tablebase, board) ? (uint64_t)plan->tablebase.max_pieces : 0;
    return searches->network.checksum + (uint32_t)folded_product(kind, HASH_ROOT_2);
}

bool searches_recall(const Searches *searches, const AnalysisPlan *plan, const AnalysisTask *task,
                     AnalysisResult *result) {
    return searches->cache &&
           cache_find(searches->cache, task, evaluator_of(searches, plan, task), plan, result);
}

void searches_keep(const Searches *searches, const AnalysisPlan *plan, const AnalysisTask *task,
                   const AnalysisResult *result) {
    searches->stats->nodes += result->nodes;
    if (searches->cache)
        cache_keep(searches->cache, task, evaluator_of(searches, plan, task), plan, result);
}

// ---- Time

bool searches_may_go_on(const Searches *searches, Problem *problem) {
    return !take_interrupt() || fail(problem, "interrupted%s", searches->interrupt_note);
}

int most_open_tasks(const Analyst *analyst, bool is_timed) {
    return is_timed ? min_int(TIMED_WAVES * analyst->concurrency, analyst->capacity)
                    : analyst->capacity;
}

Microseconds time_per_task(const Analyst *analyst, Microseconds deadline, int64_t unfinished) {
    int64_t waves = (unfinished + analyst->concurrency - 1) / analyst->concurrency;
    Microseconds share = (deadline - time_now()) / (waves > 1 ? waves : 1);
    return share > 1 ? share : 1;
}

// ---- A list

typedef struct {
    Searches *searches;
    AnalysisPlan plan;
    const SearchList *list;
    int *unknown; // the indices of those that the cache does not have
    int count, submitted, collected;
} ListRun;

static bool take_known(ListRun *run) {
    const SearchList *list = run->list;
    AnalysisResult *result = malloc(analysis_result_bytes(run->plan.lines));
    bool has_memory = result != NULL;
    for (int i = 0; has_memory && i < list->count; i++) {
        AnalysisTask task = list->task(list->context, i);
        if (searches_recall(run->searches, &run->plan, &task, result))
            has_memory = list->take(list->context, i, result);
        else
            run->unknown[run->count++] = i;
    }
    free(result);
    return has_memory;
}

static bool search_some(ListRun *run, Problem *problem) {
    const SearchList *list = run->list;
    Analyst *analyst = run->searches->analyst;
    while (run->submitted < run->count &&
           run->submitted - run->collected < most_open_tasks(analyst, list->deadline)) {
        AnalysisTask task = list->task(list->context, run->unknown[run->submitted++]);
        if (list->deadline)
            task.time = time_per_task(analyst, list->deadline, run->count - run->collected);
        analyst->submit(analyst, &task);
    }
    if (!analyst->work(analyst, run->submitted == run->count, problem))
        return false;
    for (const AnalysisResult *result; (result = analyst->collect(analyst));) {
        int index = run->unknown[run->collected++];
        AnalysisTask task = list->task(list->context, index);
        searches_keep(run->searches, &run->plan, &task, result);
        if (!list->take(list->context, index, result))
            return fail(problem, "there is not enough memory");
    }
    progress_show(run->searches->stats);
    return searches_may_go_on(run->searches, problem);
}

bool searches_run(Searches *searches, AnalysisPlan plan, const SearchList *list, Problem *problem) {
    ListRun run = {searches, plan, list, malloc(((size_t)list->count + 1) * sizeof(int))};
    bool is_good = (run.unknown && take_known(&run)) || fail(problem, "there is not enough memory");
    if (is_good && run.count > 0) {
        if (list->deadline)
            run.plan.seconds_per_position = fmax(-seconds_since(list->deadline), 1e-6) / run.count;
        searches_close(searches);
        is_good = searches_open(searches, &run.plan, problem);
        while (is_good && run.collected < run.count)
            is_good = search_some(&run, problem);
        searches_close(searches);
    }
    free(run.unknown);
    return is_good;
}

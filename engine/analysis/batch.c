#include "engine/analysis/batch.h"

static BatchResult result_of(const Finding *finding) {
    if (finding->line_count == 0)
        return (BatchResult){0};
    return (BatchResult){finding->nodes, finding->lines[0].moves[0], finding->lines[0].score};
}

bool batch_run(const Batch *batch, Analyst *analyst, Problem *problem) {
    for (uint32_t asked = 0, collected = 0; collected < batch->count;) {
        while (asked < batch->count && asked - collected < (uint32_t)analyst->capacity)
            analyst->ask(analyst, &(Question){.game = batch->games[asked++]});
        if (!analyst->work(analyst, false, problem))
            return false;
        for (const Finding *finding; (finding = analyst->collect(analyst));)
            batch->results[collected++] = result_of(finding);
    }
    return true;
}

bool batch_run_on_cpu(const Batch *batch, Network network, const CpuCode *code, int threads,
                      Problem *problem) {
    Analyst *analyst = cpu_analyst_with_limits(&(AnalysisPlan){.network = network}, &batch->limits,
                                               code, min_int(threads, (int)batch->count), problem);
    if (!analyst)
        return false;
    bool ran = batch_run(batch, analyst, problem);
    analyst->close(analyst);
    return ran;
}

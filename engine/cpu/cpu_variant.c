// Compiled once for each instruction set, with CPU_CODE naming the result.
#include "engine/cpu/cpu_code.h"
#include "engine/search/mate_prover.h"
#include "engine/search/search.h"

static bool advance_search(Searcher *searcher, uint64_t node_limit) {
    return search_advance(searcher, node_limit);
}

static int evaluate_any(Network network, AccumulatorCache *cache, const Accumulator *parent,
                        const Board *before, Accumulator *child, const Board *board) {
    update_accumulator(network, cache, parent, before, child, board);
    return network_score(network, child, board);
}

static bool advance_proof(MateProver *prover, uint64_t node_limit) {
    return prover_advance(prover, node_limit);
}

const CpuCode CPU_CODE = {VECTOR_NAME, advance_search, evaluate_any, advance_proof};

// The hot code, compiled once for each instruction set and chosen when the program runs.
#pragma once

#include "engine/search/searcher.h"

typedef struct MateProver MateProver;

typedef struct {
    const char *name;
    bool (*advance)(Searcher *searcher, uint64_t node_limit); // search_advance()
    // update_accumulator(), then network_score()
    int (*evaluate)(Network network, AccumulatorCache *cache, const Accumulator *parent,
                    const Board *before, Accumulator *child, const Board *board);
    bool (*advance_proof)(MateProver *prover, uint64_t node_limit); // prover_advance()
} CpuCode;

enum { MAX_CPU_CODES = 3 };

// Lists the variants that this processor can run, the plain one first, and returns their number.
int cpu_codes(const CpuCode *codes[MAX_CPU_CODES]);
const CpuCode *fastest_cpu_code(void);

// The network's score for one board, outside any search.
int evaluate_board(Network network, const Board *board);

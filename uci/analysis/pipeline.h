// Records flow from the input through the analyst to the output, in order and in bounded memory.
#pragma once

#include "uci/analysis/output.h"
#include "uci/analysis/tally.h"

typedef struct {
    Input *input;
    Analyst *analyst;
    const AnalysisPlan *plan;
    const NetworkFile *network;
    Cache *cache; // or null
    Output *output;
    Tally *tally;
    Microseconds deadline; // for the whole input, whose positions are then counted; 0 for none
} PipelineParts;

// Analyses `first`, which it takes over, and the rest of the input. Ctrl-C is a failure.
bool run_pipeline(const PipelineParts *parts, Record *first, Problem *problem);

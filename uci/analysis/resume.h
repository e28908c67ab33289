// Going on from an output that was interrupted. It is the only record of how far a run came.
#pragma once

#include "uci/analysis/output.h"
#include "uci/analysis/tally.h"

// Passes over the records that the output holds whole, from `*next` on, and leaves the first other
// one there, or null. `*kept_bytes` is their length. The output is only read.
bool pass_finished_records(Input *input, Output *output, Tally *tally, Record **next,
                           uint64_t *kept_bytes, Problem *problem);

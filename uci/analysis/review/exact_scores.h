// What is known for certain: from the tablebases, and from proofs of mates.
#pragma once

#include "engine/syzygy/tablebase.h"
#include "uci/analysis/input/record.h"

// If the tables have the position, its lines get their outcomes, and the first has a best move.
void apply_tablebases(const Tablebases *tablebases, const Game *game, Position *position);

// For a line of EPD whose `dm` the search has not met. The deadline is 0 for none. Returns the
// nodes that it took.
uint64_t prove_wanted_mate(Record *record, int threads, Microseconds deadline);

// The search is selective, and can miss a short mate that begins with a quiet sacrifice. So where
// the opponent's king is confined, this looks at every move.
void find_short_mate(const Game *game, Position *position, Microseconds deadline);

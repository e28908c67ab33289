// All calls of Fathom, made safe for threads and against faults in its mapped files.
#pragma once

#include "engine/search/tablebase_survey.h"

// For the side to move. The middle three are draws under the fifty-move rule.
enum { WDL_LOSS = -2, WDL_SLOW_LOSS, WDL_DRAW, WDL_SLOW_WIN, WDL_WIN };

// Loads the surveyed tables from `folders`. Returns false, with the cause, if they cannot be used.
bool fathom_open(const Survey *survey, const char *folders, Problem *problem);
void fathom_close(void);

// Any thread may call this. It ignores castling rights and the fifty-move count.
bool fathom_probe_wdl(const Board *board, int *wdl);

// For each move, the plies to the next capture, pawn move or mate, itself included: positive in a
// win, negative in a loss, 0 in a draw, and beyond 100 in a slow win or loss. Not during a search.
bool fathom_probe_distances(const Board *board, const Move *moves, int count, int *distances);

// The pieces of the first position whose look-up crashed, or null. Only one call returns them.
const char *fathom_take_fault(void);

// From the network's units to what users see: centipawns in which +100 is an even chance to win,
// and win, draw and loss rates.
#pragma once

#include "engine/eval/network.h"

typedef struct {
    int win, draw, loss; // per thousand
} Chances;

int normalised_centipawns(const WinModel *model, const Board *board, int score);
Chances chances_of(const WinModel *model, const Board *board, int score);

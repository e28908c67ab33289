// `glissade perft`, for a program that counts in another way.
#pragma once

#include "uci/commands/command.h"

typedef struct {
    bool (*open)(void *context, const Hardware *hardware, Problem *problem);
    bool (*count)(void *context, const Board *board, int depth, uint64_t *leaves, Problem *problem);
    void *context;
} LeafCounter;

bool perft_with(int argc, char **argv, const LeafCounter *leaves, Problem *problem);

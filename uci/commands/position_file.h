// Files of positions, one a line, as FEN or EPD.
#pragma once

#include "engine/chess/fen.h"

typedef struct {
    // Returns false to end the reading with an error. The problem gets the line's place put before
    // it.
    bool (*visit)(void *context, const ParsedFen *position, long line, Problem *problem);
    void *context;
    bool chess960;
} PositionVisitor;

// Passes over blank lines, `#` comments, and a title above the first position.
bool read_position_file(const char *path, const PositionVisitor *visitor, Problem *problem);

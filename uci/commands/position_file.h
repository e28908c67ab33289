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

// Its rules, for a reader that takes the lines itself.
bool is_blank_or_comment(const char *text);
bool looks_like_title(const char *text);
void report_title(const char *file_name, long last_line);

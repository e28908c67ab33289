// Checks one Syzygy file. Fathom trusts every byte that it reads, so it gets only files that pass.
#pragma once

#include "engine/problem.h"
#include "engine/search/tablebase.h"

enum { WDL_FILE, DTZ_FILE, FILE_KINDS };

// The pieces of a table. Its file is named for them, with White as the stronger side.
typedef struct {
    uint8_t counts[2][PIECE_TYPES];
    int pieces;
    char name[MAX_TABLEBASE_PIECES + sizeof "v"];
} Material;

// The cause is worded to follow the file's name: "is empty".
bool tablebase_file_check(const uint8_t *bytes, size_t size, int kind, const Material *material,
                          Problem *problem);

// What the fuzz targets share: the properties that must hold whatever the input was.
#pragma once

#include <stddef.h>

#include "engine/chess/fen.h"

// Unlike assert, it stays when NDEBUG is set.
#define REQUIRE(condition) require(condition, #condition, __FILE__, __LINE__)
void require(bool holds, const char *condition, const char *file, int line);

// A terminated copy on the heap, so that reading past its end is caught. The caller frees it.
char *text_of(const uint8_t *data, size_t size);

// The position survives being written and read, and so does each position one legal move on.
void require_playable(const Game *game);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

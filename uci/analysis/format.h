// The output formats. Each writes an entry in two parts, first what the input gave and then what
// the search found, so that --resume can tell from the input alone whether an entry belongs to it.
#pragma once

#include "engine/cache/cache.h"
#include "uci/analysis/json.h"
#include "uci/analysis/record.h"

typedef struct {
    FILE *stream;
    Decoder *decoder;
    int lines;                  // as many as were asked for
    Cache *games;               // where to look for similar games, or null
    int threads;                // for that
    uint64_t *kept_evaluations; // counts the [%eval]s that stand in place of the search's
} Pen;

typedef struct {
    const char *name;
    const char *other_extension;
    bool has_entry_a_position;        // and not one a record
    void (*write_head)(FILE *stream); // may be null
    void (*write_given)(const Pen *pen, const Record *record, int index);
    // Except in PGN, it ends with the entry's only line ending.
    void (*write_found)(const Pen *pen, const Record *record, int index);
    const char *solved_mark; // in the found part
} Format;

extern const Format PGN_FORMAT, EPD_FORMAT, JSONL_FORMAT, HTML_FORMAT;

static inline int entry_count(const Format *format, const Record *record) {
    return format->has_entry_a_position ? record->position_count : 1;
}

// By name or by a file's extension, in any case. Null if there is none.
const Format *format_named(const char *name);

// Up to `most` moves in SAN, each after a space.
void write_san_line(FILE *stream, const Board *board, const ScoredLine *line, int most);

// The file to analyse, as a stream of records. Its content says whether it is PGN or EPD.
#pragma once

#include <sys/stat.h>

#include "uci/analysis/record.h"

typedef struct {
    const char *path;
    bool chess960;
    bool drops_evaluations;
    int lines;
    bool count_first; // sets `position_count`, for which a pipe is copied to a temporary file
} InputPlan;

typedef struct {
    InputPlan plan;
    Source source;
    struct stat identity;
    bool is_pgn;
    uint64_t size; // 0 if it is not known
    uint64_t position_count;

    FILE *notices;      // null while counting
    long entries, bad;  // games or lines so far, and those of them that were left out
    uint64_t delivered; // bytes up to the end of the last record
} Input;

bool input_open(Input *input, const InputPlan *plan, Problem *problem);
// Null at the end. A bad game or line is reported on standard error, and passed over.
Record *input_next(Input *input);
// Returns false if reading had failed.
bool input_close(Input *input, Problem *problem);

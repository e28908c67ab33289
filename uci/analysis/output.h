// The output file. Whatever goes wrong, it holds only whole records.
#pragma once

#include <sys/stat.h>

#include "uci/analysis/format.h"

typedef struct {
    const char *path; // null for standard output
    const Format *format;
    Decoder decoder;
    Pen pen; // with no stream
    int descriptor;
    bool needs_head;
} Output;

// Text in memory. Its owner frees `bytes`.
typedef struct {
    char *bytes;
    size_t length;
} Draft;

// Starts a pen on a draft, which is complete once pen_finish() has returned true.
bool pen_start(Pen *pen, Output *output, Draft *draft);
bool pen_finish(Pen *pen);

// Fails if the output is this file, whatever its name. `role` is what the file is for.
bool output_must_differ(const Output *output, const struct stat *file, const char *role,
                        Problem *problem);

// Keeps so many bytes of a file that exists.
bool output_open(Output *output, uint64_t kept_bytes, Problem *problem);
bool output_write(Output *output, const Record *record, Problem *problem);
bool output_close(Output *output, Problem *problem);

// Returns how many bytes were written. If not all, errno says why.
size_t write_fully(int descriptor, const char *bytes, size_t count);

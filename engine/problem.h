// How functions say why they failed.
#pragma once

#include <stdbool.h>

#ifdef __cplusplus
#define C_LINKAGE extern "C"
#else
#define C_LINKAGE
#endif

enum { PROBLEM_SIZE = 400 };

typedef struct {
    char text[PROBLEM_SIZE];
} Problem;

// Writes the cause and returns false, for `return fail(problem, ...)`.
C_LINKAGE bool fail(Problem *problem, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// What the two halves of the store share.
#pragma once

#include <sqlite3.h>

#include "engine/cache/store.h"

enum { MAX_STATEMENTS = 24 };

struct Store {
    sqlite3 *database;
    char *path; // null in memory
    bool read_only;
    sqlite3_stmt *statements[MAX_STATEMENTS]; // prepared at their first use
};

// Turns one of SQLite's codes into a result, with words that follow the file's name.
StoreResult store_result(const Store *store, int code, Problem *problem);

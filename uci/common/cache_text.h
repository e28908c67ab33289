// What the cache's commands share.
#pragma once

#include <stdio.h>

#include "engine/cache/cache.h"
#include "engine/control/request.h"
#include "uci/common/json.h"

// `path` is the value of --cache, or null. For writing, a read-only file is refused.
Cache *open_named_cache(const char *path, StoreAccess access, Problem *problem);
// Closes the cache after some work, and keeps the problem of whichever failed first.
bool close_after(Cache *cache, bool worked, Problem *problem);

// As PGN spells them.
const char *tag_name(int tag);
// Warns in its own words of text that cannot be decoded, since a cache has no lines to name.
void json_game_tag(FILE *stream, Decoder *decoder, const GameMoment *game, int tag);
const char *outcome_text(int outcome);

// The score of the best line, as users see it.
LineReport report_of(const StoredAnalysis *analysis, const WinModel *model);

#define SCALE_FLAG(path)                                                                           \
    { "network", "FILE", "give scores on this network's scale", .text = &(path) }
// Null for an exact score. A search that was stopped may have had only a bound.
const char *bound_name(int bound);
// On standard output, with the bound if there is one. The JSON members start with a comma.
void print_stored_score(const LineReport *report);
void print_stored_score_json(const LineReport *report);

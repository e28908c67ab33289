// One rank's part in a search: its ledger, and what it knows of where the other ranks are.
#pragma once

#include "cluster/post.h"
#include "engine/search/allies.h"

typedef struct Split Split;

// Also gives the allies their team's memory and rules.
Split *split_create(Post *post, int rank, int ranks, Allies *allies);
void split_destroy(Split *split);

// Opens a new ledger. `serial` is that of the orders.
void split_begin(Split *split, uint32_t serial, const Job *job);
// For the search with this serial; one that has been replaced is told to rest.
Advice split_consult(Split *split, uint32_t serial, const Situation *situation);
// The table has been emptied. No search may be running.
void split_forget(Split *split);

// From the main thread: takes a verdict or a rank's whereabouts, and tells the others this rank's.
void split_take(Split *split, const Message *message);
void split_round(Split *split);

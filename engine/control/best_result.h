// The best result so far among all CPU threads and devices. The caller provides the locking.
#pragma once

#include "engine/search/progress.h"

typedef struct {
    Progress best; // its lines in order of score
    int source;    // who offered it
    int deepest;   // the deepest iteration that anyone has finished
    unsigned changes;
    uint64_t latest_iteration; // atomic, so that it can be read with no lock
} BestResult;

// Starts with a line of no depth for each of the job's first moves, so that there is always a move.
void best_result_start(BestResult *best_result, const Job *job);

// Keeps the progress if it is the best known.
void best_result_offer(BestResult *best_result, const Progress *progress, int source);

// These two look only at the lines in use.
void progress_assign(Progress *to, const Progress *from);
bool progress_equals(const Progress *a, const Progress *b);
// For a job of one line. Where a thread has the best result, and it is undecided, the threads'
// latest `lines` vote for the move. One with no bound has no vote.
void best_result_vote(BestResult *best_result, const Line *lines, int threads);

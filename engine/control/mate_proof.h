// Finding the key moves of a mate in so many moves, or proving that there is none. Any number of
// threads take turns at it, each with root moves of its own.
#pragma once

#include "engine/search/mate_prover.h"
#include "engine/search/progress.h"

typedef struct MateProof MateProof;

// It looks at the job's moves, and is over once it has as many keys as the job has lines. Beyond
// MAX_PROOF_MOVES it looks no further. Null if memory is short.
MateProof *mate_proof_create(const Job *job, int moves, int threads);
void mate_proof_destroy(MateProof *proof);

// Searches about so many nodes, and returns how many: 0 if nothing is left for this thread.
uint64_t mate_proof_advance(MateProof *proof, int thread, uint64_t nodes);
bool mate_proof_is_over(MateProof *proof);
int mate_proof_moves(const MateProof *proof);
// Others may add verdicts to its table.
const MateProblem *mate_proof_problem(const MateProof *proof);

// The keys so far, the quickest first. Each line is played out to the mate, against the longest
// defence.
void mate_proof_keys(MateProof *proof, Progress *keys);

// What the host gives the kernel that proves mates.
#pragma once

#include "engine/search/io_warp.h"
#include "engine/search/mate_prover.h"

enum { PROOF_BLOCK_THREADS = 256 };
enum { MAX_CARD_PROOF_MOVES = 8 }; // each more costs every thread two frames

// How far a thread has come with the root. All are 0 at first.
typedef struct {
    int moves_left;  // the attacker's, after the root's move
    int moves_taken; // of the root, with so many left
} ProofCursor;

typedef struct {
    MateProblem *problem;
    Team *team; // for its job, and its count of nodes
    char *provers;
    ProofCursor *cursors;
    int moves;
} ProofMemory;

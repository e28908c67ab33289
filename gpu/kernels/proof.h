// What the host gives the kernel that proves mates.
#pragma once

#include "engine/search/io_warp.h"
#include "engine/search/mate_prover.h"

enum { PROOF_BLOCK_THREADS = 256 };
enum { LEAST_CARD_PROOF_MOVES = LEAST_EXPORTED_MOVES + 1 }; // with the root's move
enum { MAX_CARD_PROOF_MOVES = 8 }; // each more costs every thread two frames

// How far a thread has come with the root.
typedef struct {
    int moves_left;  // the attacker's, after the root's move
    int moves_taken; // of the root, with so many left
} ProofCursor;

typedef struct {
    MateProblem *problem;
    Team *team; // for its job, its count of nodes and its stop word
    const Mailbox *mailbox;
    char *provers;
    ProofCursor *cursors;
    int moves;
} ProofMemory;

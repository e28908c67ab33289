// The card's part in `go mate`.
#pragma once

#include "gpu/card.h"
#include "gpu/kernels/proof.h"
#include "gpu/kernels/search.h"

typedef struct {
    Kernel begin, prove;
    ProofMemory memory;
    MateProblem *staged_problem; // mapped
    uint64_t *table;
    int blocks;
    bool was_wanted, is_allocated, is_running;
} CardProof;

// The driver may have to compile them, for which there is time only while the card is opened.
bool proof_load_kernels(CardProof *proof, const Card *card, Problem *problem);
// The team's job must be on its way to the card. Nothing runs if the mailbox asks for no mate that
// is worth a card, or if memory is short.
bool proof_begin(CardProof *proof, Card *card, const TeamMemory *team, const Job *job,
                 Problem *problem);
bool proof_launch(const CardProof *proof, const Card *card, Problem *problem);

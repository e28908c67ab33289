#include "gpu/proof.h"

#define TABLE_BYTES (128 * MEGABYTE)

EMBED_MODULE(PROOF_MODULE, "proof");

bool proof_load_kernels(CardProof *proof, const Card *card, Problem *problem) {
    return card_find_kernel(card, PROOF_MODULE, "begin_proof_kernel", &proof->begin, problem) &&
           card_find_kernel(card, PROOF_MODULE, "proof_kernel", &proof->prove, problem);
}

// Few users ask for mates, so the memory is taken only then. Without it the card still searches.
static bool allocate_proof(CardProof *proof, Card *card, int processors) {
    const size_t block_bytes =
        PROOF_BLOCK_THREADS * (PROVER_BYTES(MAX_CARD_PROOF_MOVES) + sizeof(ProofCursor));
    Problem ignored;
    size_t spare = 0;
    if (!card_spare_bytes(card, &spare, &ignored) || spare / 2 < TABLE_BYTES + block_bytes)
        return false;
    proof->blocks = (int)min_size((size_t)processors, (spare / 2 - TABLE_BYTES) / block_bytes);
    size_t threads = (size_t)proof->blocks * PROOF_BLOCK_THREADS;
    ProofMemory *memory = &proof->memory;
    return card_allocate_mapped(card, &proof->staged_problem, sizeof(MateProblem), &ignored) &&
           card_allocate(card, &memory->problem, 1, &ignored) &&
           card_allocate(card, &memory->cursors, threads, &ignored) &&
           card_allocate(card, &memory->provers, threads * PROVER_BYTES(MAX_CARD_PROOF_MOVES),
                         &ignored) &&
           card_allocate_bytes(card, &proof->table, TABLE_BYTES, &ignored);
}

bool proof_begin(CardProof *proof, Card *card, const TeamMemory *team, const Job *job,
                 Problem *problem) {
    int moves = (int)team->mailbox->mate_moves;
    bool is_wanted = moves >= LEAST_CARD_PROOF_MOVES;
    if (is_wanted && !proof->was_wanted)
        proof->is_allocated = allocate_proof(proof, card, team->shape.processors);
    proof->was_wanted |= is_wanted;
    proof->is_running = is_wanted && proof->is_allocated;
    if (!proof->is_running)
        return true;
    ProofMemory *memory = &proof->memory;
    memory->team = team->team;
    memory->mailbox = team->mailbox;
    memory->moves = min_int(moves, MAX_CARD_PROOF_MOVES);
    mate_problem_init(proof->staged_problem, &job->game, moves, proof->table, TABLE_BYTES);
    proof->staged_problem->outbox =
        (RingWriter){team->mailbox->verdicts, &team->team->verdicts_out};
    return card_start_clearing(card, proof->table, TABLE_BYTES, problem) &&
           card_start_copy(card, memory->problem, proof->staged_problem, sizeof(MateProblem),
                           problem) &&
           card_launch(card, proof->begin, (LaunchShape){proof->blocks, PROOF_BLOCK_THREADS},
                       ARGUMENTS(memory), problem);
}

bool proof_launch(const CardProof *proof, const Card *card, Problem *problem) {
    return card_launch(card, proof->prove, (LaunchShape){proof->blocks, PROOF_BLOCK_THREADS},
                       ARGUMENTS(&proof->memory), problem);
}

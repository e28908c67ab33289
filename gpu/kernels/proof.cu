// Proving mates for the host. Every thread goes through the whole proof in an order of its own, and
// finds most of it in the table by then. The verdicts near the root go into the host's table, where
// its own provers come upon them.
#define SINGLE_LANE
#include "gpu/kernels/proof.h"

#include "gpu/kernels/kernel.cuh"

enum { NODES_PER_TURN = 8 };

// Shorter mates come first. Returns false when none is left to look for.
INLINE bool take_root_move(const ProofMemory *memory, ProofCursor *cursor, MateProver *prover) {
    const Job *job = &memory->team->root.job;
    if (cursor->moves_taken == job->move_count) {
        cursor->moves_left++;
        cursor->moves_taken = 0;
    }
    if (cursor->moves_left >= memory->moves)
        return false;
    Move move = job->moves[(prover->id + cursor->moves_taken++) % job->move_count];
    Board board = board_after(&job->game.board, move);
    prover_enter(prover, &board, cursor->moves_left);
    return true;
}

// Only one thread reads across the bus.
INLINE bool is_stopped(const ProofMemory *memory, size_t id) {
    if (id == 0)
        shared_store32(&memory->team->stop, shared_load32(&memory->mailbox->stop));
    return shared_load32(&memory->team->stop);
}

KERNEL begin_proof_kernel(ProofMemory memory) {
    size_t id = blockIdx.x * blockDim.x + threadIdx.x;
    MateProver *prover = (MateProver *)(memory.provers + id * PROVER_BYTES(memory.moves));
    prover_init(prover, memory.problem, (int)id + 1);
    memory.cursors[id].moves_left = LEAST_CARD_PROOF_MOVES - 1;
    memory.cursors[id].moves_taken = 0;
}

KERNEL __launch_bounds__(PROOF_BLOCK_THREADS, 1) proof_kernel(ProofMemory memory) {
    LOAD_LOOKUP_TABLE(SQUARE_MASKS);
    uint64_t started = nanoseconds_now();
    size_t id = blockIdx.x * blockDim.x + threadIdx.x;
    MateProver *prover = (MateProver *)(memory.provers + id * PROVER_BYTES(memory.moves));
    uint64_t nodes = prover->nodes;
    while (nanoseconds_now() - started < LAUNCH_NANOSECONDS && !is_stopped(&memory, id) &&
           (prover->open_frames > 0 || take_root_move(&memory, &memory.cursors[id], prover)))
        prover_advance(prover, prover->nodes + NODES_PER_TURN);
    shared_add64(&memory.team->nodes, prover->nodes - nodes);
}

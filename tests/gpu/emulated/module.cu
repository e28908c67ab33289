// One module of the emulated card. The Makefile says which, and compiles it as C++.
#include "tests/gpu/emulated/cuda_words.cuh"

enum { A_THREAD = 1, A_WARP = 32 };

#if defined(MODULE_answer)
#include "gpu/kernels/answer.cu"
EMULATE(answer_kernel, A_THREAD, MAX_BLOCK_THREADS);

#elif defined(MODULE_search)
#include "gpu/kernels/search.cu"
thread_local uint64_t searcher_memory[EMULATED_SHARED_BYTES / sizeof(uint64_t)]
    __attribute__((aligned(16)));
EMULATE(begin_kernel, A_THREAD, MAX_BLOCK_THREADS);
EMULATE(search_kernel, A_WARP, MAX_BLOCK_SEARCHERS *WARPS_A_SEARCHER *A_WARP);

#elif defined(MODULE_proof)
#include "gpu/kernels/proof.cu"
EMULATE(begin_proof_kernel, A_THREAD, PROOF_BLOCK_THREADS);
EMULATE(proof_kernel, A_THREAD, PROOF_BLOCK_THREADS);

#elif defined(MODULE_analyst)
#include "gpu/kernels/analyst.cu"
EMULATE(batch_kernel, A_WARP, SOLO_BLOCK_WARPS *A_WARP);

#elif defined(MODULE_teams)
#include "gpu/kernels/teams.cu"
EMULATE(teams_kernel, A_WARP, TEAMS_BLOCK_WARPS *A_WARP);

#elif defined(MODULE_selfplay)
#include "gpu/kernels/selfplay.cu"
EMULATE(selfplay_kernel, A_WARP, SOLO_BLOCK_WARPS *A_WARP);

#elif defined(MODULE_knn)
#define SIMULATED_LANES
int lane_id(void) {
    return threadIdx.x % A_WARP;
}
uint32_t lanes_read(uint32_t value, int source) {
    return grid_exchange(value, source);
}
#include "gpu/kernels/knn.cu"
thread_local Neighbour places[EMULATED_SHARED_BYTES / sizeof(Neighbour)];
EMULATE(scan_kernel, A_THREAD, SCAN_THREADS);
EMULATE(merge_kernel, A_THREAD, A_WARP);

#elif defined(MODULE_perft)
#include "gpu/kernels/perft.cu"
EMULATE(branch_kernel, A_THREAD, PERFT_THREADS);
EMULATE(play_kernel, A_THREAD, PERFT_THREADS);
EMULATE(bulk_white_kernel, A_THREAD, PERFT_THREADS);
EMULATE(bulk_black_kernel, A_THREAD, PERFT_THREADS);
EMULATE(count_white_kernel, A_THREAD, PERFT_THREADS);
EMULATE(count_black_kernel, A_THREAD, PERFT_THREADS);

#elif defined(MODULE_faults)
#define stray_kernel real_stray_kernel // which would end the process
#include "tests/gpu/faults.cu"
#undef stray_kernel
static void stray_kernel(int *) {
    grid_fault();
}
EMULATE(stray_kernel, A_THREAD, MAX_BLOCK_THREADS);
EMULATE(stall_kernel, A_WARP, MAX_BLOCK_THREADS);
#endif

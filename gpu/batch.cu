// Independent positions, one a warp.
#include "gpu/solo.cuh"

#include "engine/parallel.h"

static __global__ void __launch_bounds__(SOLO_BLOCK_WARPS *LANES, 1)
    batch_kernel(SoloMemory memory, Network network, Batch *batch, BatchSeat *seats) {
    LOAD_LOOKUP_TABLE(SQUARE_MASKS);
    Launch launch = {nanoseconds_now(), 0, true};
    Searcher *searcher = resume_solo(&memory);
    BatchSeat seat = seats[warp_number()];
    searcher->network = network;
    const uint64_t node_limit = batch->limits.nodes;
    do {
        if (needs_its_owner(&launch, searcher, node_limit))
            launch.working = batch_continue(batch, &seat, searcher);
    } while (search_one_round(&launch, searcher));
    seats[warp_number()] = seat;
    copy_searcher(&memory.searchers[warp_number()], searcher);
}

// Makes a copy of the batch on the card, with `mirror` holding its addresses there.
static bool upload_batch(Card *card, const Batch *batch, Batch *mirror, Batch **uploaded,
                         Problem *problem) {
    Game *games = NULL;
    *mirror = *batch;
    mirror->taken = mirror->finished = 0;
    if (!card_allocate(card, &games, batch->count, problem) ||
        !card_allocate(card, &mirror->results, batch->count, problem) ||
        !card_allocate(card, uploaded, 1, problem))
        return false;
    mirror->games = games;
    return card_copy(card, games, batch->games, batch->count * sizeof(Game), problem) &&
           card_copy(card, *uploaded, mirror, sizeof *mirror, problem);
}

static bool run_batch(Card *card, Batch *batch, Network host_network, BatchEffort *effort,
                      Problem *problem) {
    SoloMemory memory = {};
    memory.table_buckets = batch->limits.table_buckets;
    memory.ply_limit = batch->limits.ply_limit;
    memory.minds = 1;
    Network network;
    Batch mirror, *uploaded = NULL;
    BatchSeat *seats = NULL;
    if (!card_upload_network(card, host_network, &network, problem) ||
        !upload_batch(card, batch, &mirror, &uploaded, problem) ||
        !allocate_solo(card, &memory, (const void *)batch_kernel, batch->count, sizeof(BatchSeat),
                       problem) ||
        !card_allocate(card, &seats, (size_t)memory.warps, problem))
        return false;
    CUDA_TRY(cudaStreamSynchronize(card->stream));

    Microseconds started = time_now();
    for (batch->finished = 0; batch->finished < batch->count;) {
        batch_kernel<<<solo_blocks(&memory), memory.block_warps * LANES, solo_shared_bytes(&memory),
                       card->stream>>>(memory, network, uploaded, seats);
        if (!card_copy(card, &batch->finished, &uploaded->finished, sizeof batch->finished,
                       problem))
            return false;
    }
    effort->seconds = (double)(time_now() - started) / SECOND;
    effort->warps = memory.warps;
    return card_copy(card, batch->results, mirror.results, batch->count * sizeof(BatchResult),
                     problem);
}

bool gpu_run_batch(int ordinal, Batch *batch, Network network, BatchEffort *effort,
                   Problem *problem) {
    Card card = {};
    bool done =
        card_open(&card, ordinal, problem) && run_batch(&card, batch, network, effort, problem);
    card_close(&card);
    return done;
}

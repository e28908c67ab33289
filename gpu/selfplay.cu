// Self-play, one game a warp.
#include "gpu/solo.cuh"

enum { RECORDS_PER_WARP = 2 * MAX_GAME_PLIES }; // half is the buffer's `enough`, half its reserve

// What the host reads after every launch.
typedef struct {
    SelfplayTally tally;
    RecordBuffer buffer;
    uint32_t retired; // warps with no game left
} Ledger;

static __global__ void __launch_bounds__(SOLO_BLOCK_WARPS *LANES, 1)
    selfplay_kernel(SoloMemory memory, SelfplayPlan plan, Player *players, Ledger *ledger) {
    LOAD_LOOKUP_TABLE(SQUARE_MASKS);
    Launch launch = {nanoseconds_now(), 0, true};
    Searcher *searcher = resume_solo(&memory);
    Player *player = &players[warp_number()];
    for (int mind = 0; mind < memory.minds; mind++) {
        if (!player->histories[mind]) {
            player->tables[mind] = solo_table(&memory, mind);
            player->histories[mind] = solo_histories(&memory, mind);
        }
    }
    do {
        if (needs_its_owner(&launch, searcher, selfplay_node_limit(&plan)))
            launch.working =
                selfplay_continue(player, &plan, searcher, &ledger->tally, &ledger->buffer);
    } while (search_one_round(&launch, searcher));
    if (is_first_lane() && player->state == PLAYER_RETIRED)
        shared_add32(&ledger->retired, 1);
    copy_searcher(&memory.searchers[warp_number()], searcher);
}

typedef struct {
    Card card;
    SoloMemory memory;
    SelfplayPlan plan; // with the networks on the card
    Player *players;
    Ledger *device_ledger, ledger;
    TrainingRecord *host_records;
} Selfplay;

static bool set_up(Selfplay *run, const SelfplayPlan *plan, Problem *problem) {
    Card *card = &run->card;
    run->plan = *plan;
    run->memory.table_buckets = SELFPLAY_TABLE_BUCKETS(plan->nodes);
    run->memory.ply_limit = SELFPLAY_PLY_LIMIT;
    run->memory.minds = plan->match ? 2 : 1;
    for (int mind = 0; mind < run->memory.minds; mind++)
        if (!card_upload_network(card, plan->networks[mind], &run->plan.networks[mind], problem))
            return false;
    size_t extra_bytes = sizeof(Player) + RECORDS_PER_WARP * sizeof(TrainingRecord);
    if (!allocate_solo(card, &run->memory, (const void *)selfplay_kernel, plan->games, extra_bytes,
                       problem))
        return false;
    size_t warps = (size_t)run->memory.warps;
    run->ledger.buffer.enough = (uint32_t)(warps * RECORDS_PER_WARP / 2);
    CUDA_TRY(cudaHostAlloc(&run->host_records, warps * RECORDS_PER_WARP * sizeof(TrainingRecord),
                           cudaHostAllocDefault));
    return card_allocate(card, &run->players, warps, problem) &&
           card_allocate(card, &run->device_ledger, 1, problem) &&
           card_allocate(card, &run->ledger.buffer.records, warps * RECORDS_PER_WARP, problem);
}

static bool play_one_launch(Selfplay *run, Problem *problem) {
    const Card *card = &run->card;
    Ledger *ledger = &run->ledger;
    ledger->buffer.count = ledger->retired = 0;
    if (!card_copy(card, run->device_ledger, ledger, sizeof *ledger, problem))
        return false;
    selfplay_kernel<<<solo_blocks(&run->memory), run->memory.block_warps * LANES,
                      solo_shared_bytes(&run->memory), card->stream>>>(
        run->memory, run->plan, run->players, run->device_ledger);
    return card_copy(card, ledger, run->device_ledger, sizeof *ledger, problem) &&
           card_copy(card, run->host_records, ledger->buffer.records,
                     ledger->buffer.count * sizeof(TrainingRecord), problem);
}

bool gpu_run_selfplay(int ordinal, const SelfplayPlan *plan, RecordSink sink, Problem *problem) {
    Selfplay run = {};
    bool worked = card_open(&run.card, ordinal, problem) && set_up(&run, plan, problem);
    while (worked && run.ledger.retired < (uint32_t)run.memory.warps) {
        worked = play_one_launch(&run, problem);
        if (worked &&
            !sink.take(sink.context, run.host_records, run.ledger.buffer.count, &run.ledger.tally))
            break;
    }
    if (run.host_records)
        cudaFreeHost(run.host_records);
    card_close(&run.card);
    return worked;
}

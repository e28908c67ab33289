// The engine's GPU back end: a team of warps on one position.
#include "gpu/kernels/search.h"

#include <stdlib.h>

#include "gpu/proof.h"

enum { LEAST_TT_BYTES = 1 << 20, BEGIN_THREADS = 128 };
enum { LEAST_PLY_LIMIT = 63 };
enum { MEMORY_OVER_TT = 16 }; // by default, so that many engines can share a card

#define MAX_DEFAULT_TT_BYTES (4096 * MEGABYTE)

EMBED_MODULE(SEARCH_MODULE, "search");

typedef struct {
    Card card;
    Kernel begin, search;
    TeamMemory memory;
    Job *staged_job; // mapped, so that its upload does not block
    CardProof proof;
    bool proof_is_due; // its launches take turns with the search's
} SearchDevice;

static size_t history_count(const TeamMemory *memory) {
    return divide_up((size_t)memory->searcher_count, (size_t)memory->shape.warps_per_history);
}

// The deepest ply that so many searchers of one block have room for.
static int fitting_ply_limit(Kernel kernel, int searchers) {
    int frames = (int)((kernel.most_shared_bytes / (size_t)searchers - offsetof(Searcher, frames)) /
                       sizeof(Frame));
    return min_int(frames, MAX_PLY) - 1;
}

// One block a processor. Where shared memory is small, a searcher's stack shrinks before their
// number does.
static bool fit_team(SearchDevice *device, Problem *problem) {
    TeamMemory *memory = &device->memory;
    TeamShape *shape = &memory->shape;
    Card *card = &device->card;
    if (!card_find_kernel(card, SEARCH_MODULE, "begin_kernel", &device->begin, problem) ||
        !card_find_kernel(card, SEARCH_MODULE, "search_kernel", &device->search, problem) ||
        !card_unlock_shared_memory(card, &device->search, problem))
        return false;
    int processors = card->description.processors;
    shape->processors = max_int(
        shape->processors ? min_int(shape->processors, processors) : processors, LEAST_PROCESSORS);
    int searchers = min_int(shape->warps_per_processor, MAX_BLOCK_SEARCHERS);
    while (searchers > 1 && fitting_ply_limit(device->search, searchers) < LEAST_PLY_LIMIT)
        searchers--;
    shape->warps_per_processor = searchers;
    memory->ply_limit = fitting_ply_limit(device->search, searchers);
    memory->searcher_count = searchers * (shape->processors - 1);
    return true;
}

static size_t default_tt_bytes(const GpuDescription *description) {
    size_t share = description->memory_bytes / MEMORY_OVER_TT / MEGABYTE * MEGABYTE;
    return min_size(share, MAX_DEFAULT_TT_BYTES);
}

// Halves the TT until it fits.
static bool allocate_tt(SearchDevice *device, size_t wanted_bytes, Problem *problem) {
    size_t spare = 0;
    if (wanted_bytes == 0)
        wanted_bytes = default_tt_bytes(&device->card.description);
    if (!card_spare_bytes(&device->card, &spare, problem))
        return false;
    for (size_t bytes = wanted_bytes; bytes >= LEAST_TT_BYTES; bytes /= 2) {
        TranspositionTable *tt = &device->memory.tt;
        tt->buckets = bytes / BUCKET_BYTES;
        if (bytes <= spare &&
            card_allocate(&device->card, &tt->entries, tt->buckets * BUCKET_ENTRIES, problem))
            return true;
    }
    return fail(problem, "it has too little free memory");
}

static bool allocate_team(SearchDevice *device, const DeviceConfig *config, Problem *problem) {
    Card *card = &device->card;
    TeamMemory *memory = &device->memory;
    size_t searchers = (size_t)memory->searcher_count;
    const uint32_t start = RING_START;
    return card_allocate_mapped(card, &device->staged_job, sizeof(Job), problem) &&
           card_allocate_mapped(card, &memory->mailbox, sizeof(Mailbox), problem) &&
           card_allocate(card, &memory->team, 1, problem) &&
           card_allocate(card, &memory->searchers, searchers, problem) &&
           card_allocate(card, &memory->plies, searchers * MAX_PLY, problem) &&
           card_allocate(card, &memory->cached_sides, searchers, problem) &&
           card_allocate(card, &memory->histories, history_count(memory), problem) &&
           card_upload_network(card, config->network, &memory->network, problem) &&
           allocate_tt(device, config->tt_bytes, problem) &&
           card_copy(card, &memory->team->entries_in, &start, sizeof start, problem) &&
           card_copy(card, &memory->team->entries_out, &start, sizeof start, problem) &&
           card_copy(card, &memory->team->verdicts_out, &start, sizeof start, problem);
}

static bool forget_searches(const SearchDevice *device, Problem *problem) {
    const TeamMemory *memory = &device->memory;
    return card_start_clearing(&device->card, memory->tt.entries, memory->tt.buckets * BUCKET_BYTES,
                               problem) &&
           card_start_clearing(&device->card, memory->histories,
                               history_count(memory) * sizeof(Histories), problem);
}

static bool begin_search(void *handle, const Job *job, bool forget, Problem *problem) {
    SearchDevice *device = handle;
    Card *card = &device->card;
    TeamMemory *memory = &device->memory;
    Team *team = memory->team;
    // The attempts of one search must not make each other's entries look old.
    if (!job->attempt || job->game.ply != device->staged_job->game.ply)
        memory->tt.age = (memory->tt.age + 1) % TT_AGES;
    *device->staged_job = *job;
    device->proof_is_due = false;
    LaunchShape shape = {(int)divide_up((size_t)memory->searcher_count, BEGIN_THREADS),
                         BEGIN_THREADS};
    return (!forget || forget_searches(device, problem)) &&
           card_start_copy(card, &team->root.job, device->staged_job, sizeof(Job), problem) &&
           card_start_clearing(card, team->busy, sizeof team->busy, problem) &&
           card_start_clearing(card, team->refutations, sizeof team->refutations, problem) &&
           card_launch(card, device->begin, shape, ARGUMENTS(memory), problem) &&
           proof_begin(&device->proof, card, memory, job, problem);
}

static bool launch_team(const SearchDevice *device, Problem *problem) {
    const TeamMemory *memory = &device->memory;
    int searchers = memory->shape.warps_per_processor;
    LaunchShape shape = {memory->shape.processors, searchers * WARPS_A_SEARCHER * WARP_THREADS,
                         (size_t)searchers * SEARCHER_BYTES(memory->ply_limit)};
    return card_launch(&device->card, device->search, shape, ARGUMENTS(memory), problem);
}

static bool launch_search(void *handle, Problem *problem) {
    SearchDevice *device = handle;
    bool proves = device->proof_is_due;
    device->proof_is_due = device->proof.is_running && !proves;
    return (proves ? proof_launch(&device->proof, &device->card, problem)
                   : launch_team(device, problem)) &&
           card_flush(&device->card, problem);
}

static bool poll_search(void *handle, bool *running, Problem *problem) {
    return card_poll(&((const SearchDevice *)handle)->card, running, problem);
}

// A kernel's first launch is slow, and must not be on a game's clock. With no depth to reach and
// the stop word set, this one ends at once.
static bool warm_up(SearchDevice *device, Problem *problem) {
    device->memory.mailbox->stop = 1;
    return begin_search(device, &(Job){0}, true, problem) && launch_search(device, problem) &&
           card_wait(&device->card, problem);
}

static void close_device(void *handle) {
    card_close(&((SearchDevice *)handle)->card);
    free(handle);
}

static void *open_device(const DeviceConfig *config, DeviceInfo *info, Problem *problem) {
    SearchDevice *device = calloc(1, sizeof *device);
    if (!device) {
        fail(problem, "there is not enough host memory");
        return NULL;
    }
    device->memory.shape = config->shape;
    if (!card_open(&device->card, config->ordinal, problem) || !fit_team(device, problem) ||
        !proof_load_kernels(&device->proof, &device->card, problem) ||
        !allocate_team(device, config, problem) || !warm_up(device, problem)) {
        close_device(device);
        return NULL;
    }
    snprintf(info->name, sizeof info->name, "%s", device->card.description.name);
    info->tt_bytes = device->memory.tt.buckets * BUCKET_BYTES;
    info->warps = device->memory.searcher_count * WARPS_A_SEARCHER + 1;
    info->mailbox = device->memory.mailbox;
    return device;
}

const DeviceDriver *gpu_driver(void) {
    static const DeviceDriver driver = {card_count,    open_device, begin_search,
                                        launch_search, poll_search, close_device};
    return &driver;
}

#include "gpu/solo.h"

LaunchShape solo_shape(const SoloMemory *memory) {
    return (LaunchShape){memory->warps / memory->block_warps, memory->block_warps * WARP_THREADS,
                         (size_t)memory->block_warps * SEARCHER_BYTES(memory->ply_limit)};
}

bool fit_solo_warps(const Card *card, SoloMemory *memory, Kernel *kernel, size_t work,
                    size_t extra_bytes, Problem *problem) {
    size_t spare = 0;
    int blocks = 0;
    if (!card_unlock_shared_memory(card, kernel, problem) ||
        !card_spare_bytes(card, &spare, problem))
        return false;
    // Little work is spread over all processors.
    size_t processors = (size_t)card->description.processors;
    memory->block_warps =
        (int)min_size(min_size(SOLO_BLOCK_WARPS, divide_up(work, processors)),
                      kernel->most_shared_bytes / SEARCHER_BYTES(memory->ply_limit));
    if (!card_resident_blocks(card, *kernel, solo_shape(memory), &blocks, problem))
        return false;
    size_t warp_bytes =
        sizeof(Searcher) + sizeof(Root) + (size_t)(memory->ply_limit + 1) * sizeof(PlyData) +
        sizeof(CachedSides) + extra_bytes +
        (size_t)memory->competitors * (sizeof(Histories) + memory->tt_buckets * BUCKET_BYTES);
    size_t running = processors * (size_t)(blocks * memory->block_warps);
    size_t warps =
        min_size(min_size(running, spare / warp_bytes), work + (size_t)memory->block_warps - 1);
    memory->warps = (int)warps / memory->block_warps * memory->block_warps;
    return memory->warps > 0 || fail(problem, "the GPU has too little free memory");
}

bool allocate_solo(Card *card, SoloMemory *memory, Kernel *kernel, size_t work, size_t extra_bytes,
                   Problem *problem) {
    if (!fit_solo_warps(card, memory, kernel, work, extra_bytes, problem))
        return false;
    size_t warps = (size_t)memory->warps, competitors = warps * (size_t)memory->competitors;
    return card_allocate(card, &memory->searchers, warps, problem) &&
           card_allocate(card, &memory->roots, warps, problem) &&
           card_allocate(card, &memory->plies, warps * (size_t)(memory->ply_limit + 1), problem) &&
           card_allocate(card, &memory->cached_sides, warps, problem) &&
           card_allocate(card, &memory->histories, competitors, problem) &&
           card_allocate(card, &memory->tts, competitors * memory->tt_buckets * BUCKET_ENTRIES,
                         problem);
}

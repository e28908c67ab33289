// Top-k in two steps: every warp scans a share of the tiles into a shortlist of its own, and then
// the shortlists are merged, 32 into one, until each query has one left.
#include "gpu/knn.h"

#include <stdlib.h>

#include "gpu/card.cuh"

enum { BLOCK_WARPS = 8, BLOCK_THREADS = BLOCK_WARPS * LANES, FAN_IN = 32 };
enum { QUERIES_PER_LAUNCH = 64 }; // tens of milliseconds over 100 M boards
enum { BATCH_WAVES = 4 };         // of blocks, so that a last wave that is not full costs little

static_assert(TILE_BOARDS == 2 * LANES, "a lane takes two boards of a tile");

struct GpuKnn {
    Card card;
    int ordinal;
    int resident_blocks;
    uint32_t count;
    Tile *tiles;
    Placement *queries;
    Neighbour *lists[2]; // by query, then by warp; a merge reads one and writes the other
};

INLINE void copy_out(const Shortlist *list, Neighbour *to) {
    FOR_LANES (i, list->length)
        to[i] = list->places[i];
}

// The query is the block index that varies fastest. Blocks that run together then read the same
// tiles, and all but the first find them in the cache.
static __global__ void __launch_bounds__(BLOCK_THREADS)
    scan_kernel(const Tile *__restrict__ tiles, uint32_t count, const Placement *queries, int k,
                Neighbour *lists) {
    extern __shared__ Neighbour places[];
    uint32_t warp_in_block = threadIdx.x / LANES, warps = gridDim.y * BLOCK_WARPS;
    uint32_t warp = blockIdx.y * BLOCK_WARPS + warp_in_block;
    uint32_t tile_count = (uint32_t)(((uint64_t)count + TILE_BOARDS - 1) / TILE_BOARDS);
    Placement query = queries[blockIdx.x];
    Shortlist list = shortlist_start(places + warp_in_block * k, k);
    for (uint32_t tile = warp; tile < tile_count; tile += warps) {
        Placement even, odd;
        UNROLLED
        for (int plane = 0; plane < PLANES; plane++) {
            ulonglong2 pair = ((const ulonglong2 *)tiles[tile].planes[plane])[lane_id()];
            even.planes[plane] = pair.x;
            odd.planes[plane] = pair.y;
        }
        uint32_t index = tile * TILE_BOARDS + 2 * lane_id();
        Neighbour first = make_neighbour(distance_between(&query, &even), index);
        Neighbour second = make_neighbour(distance_between(&query, &odd), index + 1);
        shortlist_offer(&list, index < count ? first : NO_NEIGHBOUR);
        shortlist_offer(&list, index + 1 < count ? second : NO_NEIGHBOUR);
    }
    copy_out(&list, lists + ((size_t)blockIdx.x * warps + warp) * k);
}

// A block is one warp.
static __global__ void merge_kernel(const Neighbour *lists, int lists_per_query, int k,
                                    Neighbour *merged) {
    extern __shared__ Neighbour places[];
    int first = (int)blockIdx.y * FAN_IN, count = min_int(lists_per_query - first, FAN_IN);
    Shortlist list = shortlist_start(places, k);
    shortlist_offer_all(&list, lists + ((size_t)blockIdx.x * lists_per_query + first) * k,
                        count * k);
    copy_out(&list, merged + ((size_t)blockIdx.x * gridDim.y + blockIdx.y) * k);
}

static size_t divide_up(size_t amount, size_t share) {
    return (amount + share - 1) / share;
}

static bool prepare(GpuKnn *knn, const Placements *placements, Problem *problem) {
    Card *card = &knn->card;
    int blocks_per_processor = 0;
    if (!card_open(card, knn->ordinal, problem))
        return false;
    CUDA_TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
        &blocks_per_processor, scan_kernel, BLOCK_THREADS,
        BLOCK_WARPS * MAX_NEIGHBOURS * sizeof(Neighbour)));
    knn->resident_blocks = blocks_per_processor * card->properties.multiProcessorCount;
    knn->count = placements->count;
    size_t tiles = divide_up(knn->count, TILE_BOARDS);
    size_t places = ((size_t)BATCH_WAVES * knn->resident_blocks + QUERIES_PER_LAUNCH) *
                    BLOCK_WARPS * MAX_NEIGHBOURS;
    return card_allocate(card, &knn->tiles, tiles + 1, problem) &&
           card_allocate(card, &knn->queries, QUERIES_PER_LAUNCH, problem) &&
           card_allocate(card, &knn->lists[0], places, problem) &&
           card_allocate(card, &knn->lists[1], places, problem) &&
           (tiles == 0 ||
            card_copy(card, knn->tiles, placements->tiles, tiles * sizeof(Tile), problem));
}

GpuKnn *gpu_knn_open(int ordinal, const Placements *placements, Problem *problem) {
    GpuKnn *knn = (GpuKnn *)calloc(1, sizeof *knn);
    if (!knn) {
        fail(problem, "there is not enough memory");
        return NULL;
    }
    knn->ordinal = ordinal;
    if (prepare(knn, placements, problem))
        return knn;
    gpu_knn_close(knn);
    return NULL;
}

void gpu_knn_close(GpuKnn *knn) {
    if (knn)
        card_close(&knn->card);
    free(knn);
}

// One query fills the card exactly once: every further warp would have a shortlist to fill.
static unsigned blocks_per_query(const GpuKnn *knn, int queries) {
    size_t wanted = queries == 1 ? (size_t)knn->resident_blocks
                                 : divide_up((size_t)BATCH_WAVES * knn->resident_blocks, queries);
    size_t useful = knn->count / (BLOCK_WARPS * TILE_BOARDS) + 1;
    return (unsigned)(wanted < useful ? wanted : useful);
}

static bool find_some(GpuKnn *knn, const Placement *queries, int count, int k, Neighbour *nearest,
                      Problem *problem) {
    cudaStream_t stream = knn->card.stream;
    size_t list_bytes = k * sizeof(Neighbour);
    unsigned blocks = blocks_per_query(knn, count);
    CUDA_TRY(
        cudaMemcpyAsync(knn->queries, queries, count * sizeof *queries, cudaMemcpyDefault, stream));
    scan_kernel<<<dim3(count, blocks), BLOCK_THREADS, BLOCK_WARPS * list_bytes, stream>>>(
        knn->tiles, knn->count, knn->queries, k, knn->lists[0]);
    int from = 0;
    for (int lists = (int)blocks * BLOCK_WARPS; lists > 1; from = !from) {
        int merged = (int)divide_up(lists, FAN_IN);
        merge_kernel<<<dim3(count, merged), LANES, list_bytes, stream>>>(knn->lists[from], lists, k,
                                                                         knn->lists[!from]);
        lists = merged;
    }
    return card_copy(&knn->card, nearest, knn->lists[from], count * list_bytes, problem);
}

bool gpu_knn_find(GpuKnn *knn, const Placement *queries, int query_count, int k, Neighbour *nearest,
                  Problem *problem) {
    for (int first = 0; first < query_count; first += QUERIES_PER_LAUNCH) {
        int left = query_count - first;
        if (!find_some(knn, queries + first, left < QUERIES_PER_LAUNCH ? left : QUERIES_PER_LAUNCH,
                       k, nearest + (size_t)first * k, problem))
            return false;
    }
    return true;
}

double gpu_knn_peak_bandwidth(const GpuKnn *knn) {
    const double transfers_per_cycle = 2, hertz_per_kilohertz = 1e3, bits_per_byte = 8;
    int kilohertz = 0, bits = 0;
    Problem ignored;
    cuda_succeeded(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrMemoryClockRate, knn->ordinal),
                   &ignored);
    cuda_succeeded(cudaDeviceGetAttribute(&bits, cudaDevAttrGlobalMemoryBusWidth, knn->ordinal),
                   &ignored);
    return transfers_per_cycle * kilohertz * hertz_per_kilohertz * bits / bits_per_byte;
}

// One user's hold on a card: a stream, and the memory to give back with it.
#pragma once

#include <cuda_runtime.h>

#include "gpu/gpu.h"

// Leaves a function that returns bool and has a `problem`.
#define CUDA_TRY(call)                                                                             \
    do {                                                                                           \
        if (!cuda_succeeded((call), problem))                                                      \
            return false;                                                                          \
    } while (0)

bool cuda_succeeded(cudaError_t error, Problem *problem);

enum { MAX_ALLOCATIONS = 32 };

typedef struct {
    cudaDeviceProp properties;
    cudaStream_t stream; // does not wait for other users of the card
    void *allocations[MAX_ALLOCATIONS];
    int allocation_count;
} Card;

bool card_count(int *cards, Problem *problem);
// Makes the card current on this thread. `card` must be zeroed, and closed even if this fails.
bool card_open(Card *card, int ordinal, Problem *problem);
void card_close(Card *card);

// Device memory, zeroed in stream order.
bool card_allocate_bytes(Card *card, void **memory, size_t bytes, Problem *problem);

template <typename Item>
bool card_allocate(Card *card, Item **items, size_t count, Problem *problem) {
    return card_allocate_bytes(card, (void **)items, count * sizeof(Item), problem);
}

// Copies either way, after all earlier work of the stream, and waits for it.
bool card_copy(const Card *card, void *to, const void *from, size_t bytes, Problem *problem);
bool card_upload_network(Card *card, Network host, Network *device, Problem *problem);
// Free memory, less a reserve for the driver and the display.
bool card_spare_bytes(size_t *bytes, Problem *problem);
// The dynamic shared memory that a block of this kernel may ask for, which it also unlocks.
bool card_unlock_shared_memory(const Card *card, const void *kernel, size_t *bytes,
                               Problem *problem);

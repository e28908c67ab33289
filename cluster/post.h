// Messages along the cube's edges: batched, passed on, and routed round ranks that have gone
// silent. A message may be lost with a rank that was to pass it on, or overtake another.
#pragma once

#include "cluster/cube.h"
#include "cluster/wire.h"
#include "engine/parallel.h"

enum {
    MESSAGE_BEAT,
    MESSAGE_ORDERS,
    MESSAGE_SETTINGS,
    MESSAGE_NOTICE,
    MESSAGE_VERDICT,
    MESSAGE_WHEREABOUTS,
    MESSAGE_ENTRIES,
    MESSAGE_TASKS,
    MESSAGE_FINDING,
};

enum { LEADER = 0, EVERYONE = MAX_RANKS };

#define SILENCE_LIMIT (1 * SECOND) // after which a rank counts as lost

typedef struct __attribute__((aligned(16))) {
    uint32_t size;   // of the body, which follows
    uint32_t serial; // of the orders or the table that it belongs to
    uint16_t origin, target;
    uint8_t kind, topology;
    bool is_last_hop;
} Message;

static inline const void *body_of(const Message *message) {
    return message + 1;
}

typedef struct Post Post;

Post *post_create(Wire *wire, int rank, int ranks);
void post_destroy(Post *post);

// ---- From any thread

void post_set_topology(Post *post, int topology);
// EVERYONE means all other ranks. The message leaves in the next round.
void post_send(Post *post, int target, int kind, uint32_t serial, const void *body, size_t size);
// Past the cube's edges, for when those have failed.
void post_send_directly(Post *post, int target, int kind, uint32_t serial, const void *body,
                        size_t size);
// Brings the next round forward.
void post_hurry(Post *post);
// For how long nothing has come from a rank, leaving out pauses of this process.
Microseconds post_silence(const Post *post, int rank);

static inline bool post_is_lost(const Post *post, int rank) {
    return post_silence(post, rank) > SILENCE_LIMIT;
}

// ---- From the main thread

typedef void (*Recipient)(void *context, const Message *message);

// Sends what is waiting, and delivers and passes on what has come.
void post_round(Post *post, Recipient recipient, void *context);
void post_rest(Post *post, Microseconds longest);

typedef struct {
    uint64_t bytes, packets;
} Traffic;

Traffic post_traffic(const Post *post);

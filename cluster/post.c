#include "cluster/post.h"

#include "cluster/memory.h"
#include "engine/processor.h"

// Past this backlog a rank gets no more table entries, and a lost one nothing at all.
enum { BACKLOG_BYTES = 1 << 20 };
enum { PACKETS_PER_ROUND = 64 }; // so that a flood cannot keep the heartbeat from leaving

#define LONGEST_COUNTED_GAP (100 * MILLISECOND)

typedef struct {
    Packet packet;
    size_t capacity;
} Outbox;

struct Post {
    Wire *wire;
    int rank, ranks;
    Traffic traffic;
    Microseconds round_at;

    // Atomic, on a clock that runs only while rounds are made.
    uint64_t clock, heard_at[MAX_RANKS];

    Monitor monitor; // guards the rest, and is never held during a call to MPI
    int topology;
    bool hurried;
    Outbox outboxes[MAX_RANKS];
    int waiting[MAX_RANKS], waiting_count; // the ranks whose outbox is not empty
};

Post *post_create(Wire *wire, int rank, int ranks) {
    Post *post = must_allocate(sizeof *post);
    post->wire = wire;
    post->rank = rank;
    post->ranks = ranks;
    post->round_at = time_now();
    monitor_init(&post->monitor);
    return post;
}

void post_destroy(Post *post) {
    for (int rank = 0; rank < post->ranks; rank++)
        free(post->outboxes[rank].packet.bytes);
    monitor_destroy(&post->monitor);
    free(post);
}

Microseconds post_silence(const Post *post, int rank) {
    if (rank == post->rank)
        return 0;
    return (Microseconds)(shared_load64(&post->clock) - shared_load64(&post->heard_at[rank]));
}

// ---- Routing, inside the monitor

static size_t packed_size(const Message *message) {
    return (message->size + 2 * sizeof *message - 1) / sizeof *message * sizeof *message;
}

static void enqueue(Post *post, int rank, Message message, const void *body) {
    Outbox *outbox = &post->outboxes[rank];
    Packet *packet = &outbox->packet;
    if (packet->size > BACKLOG_BYTES &&
        (message.kind == MESSAGE_ENTRIES || post_is_lost(post, rank)))
        return;
    if (packet->size == 0)
        post->waiting[post->waiting_count++] = rank;
    size_t size = packed_size(&message);
    packet->bytes = must_reserve(packet->bytes, &outbox->capacity, packet->size + size, 1);
    uint8_t *at = memset(packet->bytes + packet->size, 0, size);
    memcpy(at, &message, sizeof message);
    memcpy(at + sizeof message, body, message.size);
    packet->size += size;
}

// A lost child's part is played here. It still gets the message, as it may only be cut off.
static void spread(Post *post, const Cube *cube, int from, Message message, const void *body) {
    int children[MAX_NEIGHBOURS];
    for (int count = cube_children(cube, message.origin, from, children), i = 0; i < count; i++) {
        message.is_last_hop = post_is_lost(post, children[i]);
        enqueue(post, children[i], message, body);
        if (message.is_last_hop)
            spread(post, cube, children[i], message, body);
    }
}

static void route(Post *post, const Message *message, const void *body) {
    Cube cube = cube_of(post->ranks, message->topology);
    if (message->target == EVERYONE) {
        spread(post, &cube, post->rank, *message, body);
        return;
    }
    int hop = post->rank;
    while (hop != message->target && (hop == post->rank || post_is_lost(post, hop)))
        hop = cube_next_hop(&cube, hop, message->target);
    enqueue(post, hop, *message, body);
}

// ---- Any thread

void post_set_topology(Post *post, int topology) {
    monitor_enter(&post->monitor);
    post->topology = topology;
    monitor_leave(&post->monitor);
}

static Message address(const Post *post, int target, int kind, uint32_t serial, size_t size) {
    return (Message){.size = (uint32_t)size,
                     .serial = serial,
                     .origin = (uint16_t)post->rank,
                     .target = (uint16_t)target,
                     .kind = (uint8_t)kind,
                     .topology = (uint8_t)post->topology};
}

void post_send(Post *post, int target, int kind, uint32_t serial, const void *body, size_t size) {
    monitor_enter(&post->monitor);
    Message message = address(post, target, kind, serial, size);
    route(post, &message, body);
    monitor_leave(&post->monitor);
}

void post_send_directly(Post *post, int target, int kind, uint32_t serial, const void *body,
                        size_t size) {
    monitor_enter(&post->monitor);
    enqueue(post, target, address(post, target, kind, serial, size), body);
    monitor_leave(&post->monitor);
}

void post_hurry(Post *post) {
    monitor_enter(&post->monitor);
    post->hurried = true;
    monitor_leave(&post->monitor);
    monitor_notify(&post->monitor);
}

// ---- The main thread

static void open_packet(Post *post, Packet packet, Recipient recipient, void *context) {
    for (size_t at = 0; at < packet.size;) {
        const Message *message = (const Message *)(packet.bytes + at);
        at += packed_size(message);
        shared_store64(&post->heard_at[message->origin], post->clock);
        if (message->target != post->rank && !message->is_last_hop) {
            monitor_enter(&post->monitor);
            route(post, message, body_of(message));
            monitor_leave(&post->monitor);
        }
        if (message->target == post->rank || message->target == EVERYONE)
            recipient(context, message);
    }
    free(packet.bytes);
}

// Empties an outbox whose way is clear, and returns its rank, or NO_RANK.
static int take_outbox(Post *post, Packet *packet) {
    int taken = NO_RANK;
    monitor_enter(&post->monitor);
    for (int i = 0; taken == NO_RANK && i < post->waiting_count; i++) {
        if (!wire_is_clear(post->wire, post->waiting[i]))
            continue;
        taken = post->waiting[i];
        post->waiting[i] = post->waiting[--post->waiting_count];
        *packet = post->outboxes[taken].packet;
        post->outboxes[taken] = (Outbox){0};
    }
    monitor_leave(&post->monitor);
    return taken;
}

void post_round(Post *post, Recipient recipient, void *context) {
    Microseconds now = time_now(), gap = now - post->round_at;
    post->round_at = now;
    shared_add64(&post->clock, (uint64_t)(gap < LONGEST_COUNTED_GAP ? gap : LONGEST_COUNTED_GAP));
    Packet packet;
    for (int i = 0; i < PACKETS_PER_ROUND && wire_receive(post->wire, &packet); i++)
        open_packet(post, packet, recipient, context);
    for (int rank; (rank = take_outbox(post, &packet)) != NO_RANK;) {
        if (rank == post->rank) {
            open_packet(post, packet, recipient, context);
            continue;
        }
        post->traffic.bytes += packet.size;
        post->traffic.packets++;
        wire_send(post->wire, rank, packet);
    }
}

void post_rest(Post *post, Microseconds longest) {
    monitor_enter(&post->monitor);
    if (!post->hurried)
        monitor_wait_until(&post->monitor, time_now() + longest);
    post->hurried = false;
    monitor_leave(&post->monitor);
}

Traffic post_traffic(const Post *post) {
    return post->traffic;
}

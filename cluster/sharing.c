#include "cluster/sharing.h"

#include "cluster/memory.h"

enum { BATCH_ENTRIES = 4096, PREFETCH_DISTANCE = 16, IMPORTED_BITS = 16 };
// As the allowance runs out, ever deeper entries are needed to be sent: this many plies more for
// the last of it.
enum { DEPTH_RANGE = 16 };

#define BURST (50 * MILLISECOND) // the allowance that may be saved up

struct Sharing {
    Post *post;
    int ranks;
    WordPair batch[BATCH_ENTRIES];

    Monitor monitor; // guards the rest
    bool attached;
    Table table;
    RingWriter traffic;
    uint32_t epoch, position;
    double entries_per_microsecond, allowance;
    Microseconds allowed_at;
    // Other ranks' entries go into the ring for this rank's GPUs, and must not be sent back.
    uint64_t imported[1 << IMPORTED_BITS];
};

Sharing *sharing_create(Post *post, int ranks) {
    Sharing *sharing = must_allocate(sizeof *sharing);
    sharing->post = post;
    sharing->ranks = ranks;
    monitor_init(&sharing->monitor);
    return sharing;
}

void sharing_destroy(Sharing *sharing) {
    monitor_destroy(&sharing->monitor);
    free(sharing);
}

void sharing_attach(Sharing *sharing, Table table, RingWriter traffic, uint32_t epoch,
                    int megabytes_per_second) {
    monitor_enter(&sharing->monitor);
    sharing->attached = sharing->ranks > 1;
    sharing->table = table;
    sharing->traffic = traffic;
    sharing->epoch = epoch;
    sharing->position = shared_load32(traffic.written);
    sharing->entries_per_microsecond =
        (double)megabytes_per_second / sizeof(WordPair) / sharing->ranks;
    monitor_leave(&sharing->monitor);
}

void sharing_detach(Sharing *sharing) {
    monitor_enter(&sharing->monitor);
    sharing->attached = false;
    monitor_leave(&sharing->monitor);
}

// Whatever its age.
static uint64_t signature_of(WordPair sealed) {
    return sealed_key(sealed) + (sealed.second << (64 - AGE_SHIFT));
}

static uint64_t *imported_slot(Sharing *sharing, WordPair sealed) {
    return &sharing->imported[sealed_key(sealed) >> (64 - IMPORTED_BITS)];
}

static void import(Sharing *sharing, const WordPair *entries, size_t count) {
    for (size_t i = 0; i < count + PREFETCH_DISTANCE; i++) {
        if (i < count)
            prefetch(table_bucket(&sharing->table, sealed_key(entries[i])));
        if (i < PREFETCH_DISTANCE)
            continue;
        WordPair sealed = entries[i - PREFETCH_DISTANCE];
        table_import(&sharing->table, sealed);
        *imported_slot(sharing, sealed) = signature_of(sealed);
        ring_write(sharing->traffic, sealed_key(sealed), unpack_entry(sealed.second));
    }
}

// Sends what this rank's searchers have put into the ring.
static void export(Sharing *sharing) {
    Microseconds now = time_now();
    double most = sharing->entries_per_microsecond * BURST;
    sharing->allowance += sharing->entries_per_microsecond * (double)(now - sharing->allowed_at);
    sharing->allowance = sharing->allowance < most ? sharing->allowance : most;
    sharing->allowed_at = now;
    size_t count = 0;
    for (WordPair sealed;
         count < BATCH_ENTRIES && ring_read(sharing->traffic.slots, sharing->position, &sealed);
         sharing->position++) {
        if (sharing->allowance < 1 || *imported_slot(sharing, sealed) == signature_of(sealed) ||
            unpack_entry(sealed.second).depth < DEPTH_RANGE * (1 - sharing->allowance / most))
            continue;
        sharing->batch[count++] = sealed;
        sharing->allowance--;
    }
    if (count > 0)
        post_send(sharing->post, EVERYONE, MESSAGE_ENTRIES, sharing->epoch, sharing->batch,
                  count * sizeof(WordPair));
}

void sharing_take(Sharing *sharing, const Message *message) {
    monitor_enter(&sharing->monitor);
    if (sharing->attached && message->serial == sharing->epoch)
        import(sharing, body_of(message), message->size / sizeof(WordPair));
    monitor_leave(&sharing->monitor);
}

void sharing_round(Sharing *sharing) {
    monitor_enter(&sharing->monitor);
    if (sharing->attached)
        export(sharing);
    monitor_leave(&sharing->monitor);
}

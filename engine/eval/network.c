#include "engine/eval/network.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "engine/base/embed.h"
#include "engine/base/memory.h"

#define NETWORK_MAGIC "GLSDNNUE"

enum { PLAIN_FORMAT = 1, KING_BUCKET_FORMAT = 2 };

// Beyond these the processors' results would differ, or the arithmetic overflow.
enum { MAX_OUTPUT_WEIGHT = 127, MAX_OUTPUT_BIAS = 1 << 24 };
enum { MIN_WIN_TERM = 10, MAX_WIN_TERM = 2000 };

typedef struct {
    char magic[8];
    uint32_t version, width, buckets, checksum;
    WinModel win_model;
    uint8_t reserved[24];
} Header;

_Static_assert(sizeof(Header) == NETWORK_ALIGNMENT,
               "the weights must stay aligned behind the header");

EMBED_FILE(BUILT_IN_NETWORK, DEFAULT_NETWORK); // the Makefile names it

size_t network_weight_bytes(Network network) {
    size_t rows = input_count(network) + 1 + 2 * OUTPUT_BUCKETS;
    return rows * (size_t)network.width * sizeof(int16_t) + OUTPUT_BUCKETS * sizeof(int32_t);
}

static uint32_t checksum_of(Network network) {
    uint32_t sum = 0, words = (uint32_t)(network_weight_bytes(network) / sizeof(int16_t));
    for (uint32_t i = 0; i < words; i++)
        sum += (i + 1) * (uint16_t)network.weights[i];
    return sum;
}

static bool shorts_within(const int16_t *values, int count, int limit) {
    for (int i = 0; i < count; i++)
        if (abs(values[i]) > limit)
            return false;
    return true;
}

static bool words_within(const int32_t *values, int count, int least, int most) {
    for (int i = 0; i < count; i++)
        if (values[i] < least || values[i] > most)
            return false;
    return true;
}

static bool weights_in_range(Network network) {
    return shorts_within(output_weights(network, 0), 2 * OUTPUT_BUCKETS * network.width,
                         MAX_OUTPUT_WEIGHT) &&
           words_within(output_biases(network), OUTPUT_BUCKETS, -MAX_OUTPUT_BIAS, MAX_OUTPUT_BIAS);
}

static bool win_model_in_range(WinModel model) {
    const int32_t terms[] = {model.midpoint_few, model.midpoint_many, model.spread_few,
                             model.spread_many};
    return words_within(terms, sizeof terms / sizeof terms[0], MIN_WIN_TERM, MAX_WIN_TERM);
}

static bool check_header(const Header *header, size_t size, const char *name, Problem *problem) {
    if (size < sizeof header->magic ||
        memcmp(header->magic, NETWORK_MAGIC, sizeof header->magic) != 0)
        return fail(problem, "%s is not a Glissade network", name);
    if (size < sizeof *header)
        return fail(problem, "%s is truncated inside its header", name);
    if (header->version != PLAIN_FORMAT && header->version != KING_BUCKET_FORMAT)
        return fail(problem, "%s has format version %u; this release reads versions %d and %d",
                    name, header->version, PLAIN_FORMAT, KING_BUCKET_FORMAT);
    if (header->width == 0 || header->width > NETWORK_MAX_WIDTH ||
        header->width % NETWORK_WIDTH_STEP || header->buckets != OUTPUT_BUCKETS)
        return fail(problem, "%s has an unsupported shape: %u neurons, %u outputs", name,
                    header->width, header->buckets);
    return true;
}

// If `owned_bytes` is not 0, the bytes are a mapping, which the file takes over on success.
static bool adopt_bytes(NetworkFile *file, const char *name, const uint8_t *bytes, size_t size,
                        size_t owned_bytes, Problem *problem) {
    const Header *header = (const Header *)bytes;
    if (!check_header(header, size, name, problem))
        return false;
    NetworkFile loaded = {.network = {(const int16_t *)(header + 1), (int)header->width,
                                      header->version == PLAIN_FORMAT ? 1 : KING_BUCKETS},
                          .owned = owned_bytes ? (void *)bytes : NULL,
                          .owned_bytes = owned_bytes};
    size_t expected = sizeof *header + network_weight_bytes(loaded.network);
    if (size != expected)
        return fail(problem, "%s is %s: it should have %zu bytes", name,
                    size < expected ? "truncated" : "too long", expected);
    loaded.checksum = checksum_of(loaded.network);
    loaded.win_model = header->win_model;
    if (loaded.checksum != header->checksum || !weights_in_range(loaded.network) ||
        !win_model_in_range(loaded.win_model))
        return fail(problem, "%s is damaged: its checksum is wrong or a value is out of range",
                    name);
    network_release(file);
    *file = loaded;
    return true;
}

bool network_load(NetworkFile *file, const char *path, Problem *problem) {
    if (!*path)
        return adopt_bytes(file, "the built-in network", (const uint8_t *)BUILT_IN_NETWORK,
                           (uintptr_t)BUILT_IN_NETWORK_END - (uintptr_t)BUILT_IN_NETWORK, 0,
                           problem);
    // Room for a little more than the largest network, to tell a file that is too long. Only the
    // pages that are read into take memory.
    size_t room =
        network_weight_bytes((Network){NULL, NETWORK_MAX_WIDTH, KING_BUCKETS}) + 2 * sizeof(Header);
    uint8_t *bytes = map_zeroed(room);
    FILE *stream = bytes ? fopen(path, "rb") : NULL;
    size_t size = stream ? fread(bytes, 1, room, stream) : 0;
    bool loaded = stream && !ferror(stream)
                      ? adopt_bytes(file, path, bytes, size, room, problem)
                      : fail(problem, "cannot read %s: %s", path, strerror(errno));
    if (stream)
        fclose(stream);
    if (!loaded)
        unmap(bytes, room);
    return loaded;
}

void network_release(NetworkFile *file) {
    unmap(file->owned, file->owned_bytes);
    *file = (NetworkFile){0};
}

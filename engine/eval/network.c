#include "engine/eval/network.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "engine/eval/inference.h"

#define NETWORK_MAGIC "GLSDNNUE"

enum { NETWORK_VERSION = 1, MAX_OUTPUT_WEIGHT = 127, MAX_OUTPUT_BIAS = 1 << 24 };
enum { MIN_WIN_TERM = 10, MAX_WIN_TERM = 2000 };

typedef struct {
    char magic[8];
    uint32_t version, width, buckets, checksum;
    WinModel win_model;
    uint8_t reserved[24];
} Header;

_Static_assert(sizeof(Header) == NETWORK_ALIGNMENT,
               "the weights must stay aligned behind the header");

// The Makefile names the file.
__asm__(".pushsection .rodata\n"
        ".balign 64\n"
        "built_in_network:\n"
        ".incbin \"" DEFAULT_NETWORK "\"\n"
        "built_in_network_end:\n"
        ".popsection\n");
extern const uint8_t built_in_network[] __attribute__((visibility("hidden")));
extern const uint8_t built_in_network_end[] __attribute__((visibility("hidden")));

size_t network_weight_bytes(int width) {
    return (size_t)OUTPUT_BIAS_ROW * (size_t)width * sizeof(int16_t) +
           NETWORK_BUCKETS * sizeof(int32_t);
}

static uint32_t checksum_of(Network network) {
    uint32_t sum = 0, words = (uint32_t)(network_weight_bytes(network.width) / sizeof(int16_t));
    for (uint32_t i = 0; i < words; i++)
        sum += (i + 1) * (uint16_t)network.weights[i];
    return sum;
}

// Outside these ranges the processors' results would differ, or the arithmetic overflow.
static bool values_in_range(Network network, WinModel model) {
    for (const int16_t *weight = network_row(network, OUTPUT_ROWS);
         weight < network_row(network, OUTPUT_BIAS_ROW); weight++)
        if (abs(*weight) > MAX_OUTPUT_WEIGHT)
            return false;
    const int32_t *bias = (const int32_t *)network_row(network, OUTPUT_BIAS_ROW);
    for (int i = 0; i < NETWORK_BUCKETS; i++)
        if (bias[i] < -MAX_OUTPUT_BIAS || bias[i] > MAX_OUTPUT_BIAS)
            return false;
    const int32_t terms[] = {model.midpoint_few, model.midpoint_many, model.spread_few,
                             model.spread_many};
    for (size_t i = 0; i < sizeof terms / sizeof terms[0]; i++)
        if (terms[i] < MIN_WIN_TERM || terms[i] > MAX_WIN_TERM)
            return false;
    return true;
}

static bool adopt_bytes(NetworkFile *file, const char *name, const uint8_t *bytes, size_t size,
                        Problem *problem) {
    const Header *header = (const Header *)bytes;
    if (size < sizeof header->magic ||
        memcmp(header->magic, NETWORK_MAGIC, sizeof header->magic) != 0)
        return fail(problem, "%s is not a Glissade network", name);
    if (size < sizeof *header)
        return fail(problem, "%s is truncated inside its header", name);
    if (header->version != NETWORK_VERSION)
        return fail(problem, "%s has format version %u; this release reads version %d", name,
                    header->version, NETWORK_VERSION);
    if (header->width == 0 || header->width > NETWORK_MAX_WIDTH ||
        header->width % NETWORK_WIDTH_STEP || header->buckets != NETWORK_BUCKETS)
        return fail(problem, "%s has an unsupported shape: %u neurons, %u outputs", name,
                    header->width, header->buckets);
    Network network = {(const int16_t *)(header + 1), (int)header->width};
    size_t expected = sizeof *header + network_weight_bytes(network.width);
    if (size != expected)
        return fail(problem, "%s is %s: it should have %zu bytes", name,
                    size < expected ? "truncated" : "too long", expected);
    if (checksum_of(network) != header->checksum || !values_in_range(network, header->win_model))
        return fail(problem, "%s is damaged: its checksum is wrong or a value is out of range",
                    name);
    network_release(file);
    *file = (NetworkFile){
        .network = network, .win_model = header->win_model, .checksum = header->checksum};
    return true;
}

bool network_load(NetworkFile *file, const char *path, Problem *problem) {
    if (!*path)
        return adopt_bytes(file, "the built-in network", built_in_network,
                           (uintptr_t)built_in_network_end - (uintptr_t)built_in_network, problem);
    // Room for a little more than the largest network, to tell a file that is too long.
    size_t room =
        (network_weight_bytes(NETWORK_MAX_WIDTH) / NETWORK_ALIGNMENT + 3) * NETWORK_ALIGNMENT;
    uint8_t *bytes = aligned_alloc(NETWORK_ALIGNMENT, room);
    FILE *stream = bytes ? fopen(path, "rb") : NULL;
    size_t size = stream ? fread(bytes, 1, room, stream) : 0;
    bool loaded = stream && !ferror(stream)
                      ? adopt_bytes(file, path, bytes, size, problem)
                      : fail(problem, "cannot read %s: %s", path, strerror(errno));
    if (stream)
        fclose(stream);
    if (loaded)
        file->owned = bytes;
    else
        free(bytes);
    return loaded;
}

void network_release(NetworkFile *file) {
    free(file->owned);
    *file = (NetworkFile){0};
}

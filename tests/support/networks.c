#include "tests/support/networks.h"

#include <stdlib.h>

#include "engine/base/memory.h"
#include "engine/chess/hash.h"
#include "tests/support/check.h"

// Sizes at which there are neurons below, between and above the bounds.
enum { ROW_RANGE = 40, OUTPUT_RANGE = 127, BIAS_RANGE = 5000 };

Network built_in_network_weights(void) {
    static NetworkFile file;
    Problem problem;
    assert_that(file.network.weights || network_load(&file, "", &problem), "%s", problem.text);
    return file.network;
}

static int random_within(uint64_t *random, int range) {
    return random_below(random, 2 * range + 1) - range;
}

static void fill_shorts(const void *start, int count, int range, uint64_t *random) {
    for (int i = 0; i < count; i++)
        ((int16_t *)start)[i] = (int16_t)random_within(random, range);
}

static void fill_words(const void *start, int count, int range, uint64_t *random) {
    for (int i = 0; i < count; i++)
        ((int32_t *)start)[i] = random_within(random, range);
}

NetworkFile random_network(int king_buckets, int width, uint64_t seed) {
    NetworkFile file = {.network = {.width = width, .king_buckets = king_buckets}};
    size_t bytes = network_weight_bytes(file.network);
    file.network.weights = file.owned = map_zeroed(file.owned_bytes = bytes);
    assert_that(file.owned != NULL, "no memory");
    Network network = file.network;
    fill_shorts(network.weights, (int)(input_count(network) + 1) * width, ROW_RANGE, &seed);
    fill_shorts(output_weights(network, 0), 2 * OUTPUT_BUCKETS * width, OUTPUT_RANGE, &seed);
    fill_words(output_biases(network), OUTPUT_BUCKETS, BIAS_RANGE, &seed);
    return file;
}

#include "tests/support/networks.h"

#include <stdlib.h>

#include "engine/chess/hash.h"
#include "engine/eval/inference.h"
#include "tests/support/check.h"

enum { FEATURE_RANGE = 60, OUTPUT_RANGE = 127, BIAS_RANGE = 5000 };

Network built_in_network_weights(void) {
    NetworkFile file = {0};
    Problem problem;
    assert_that(network_load(&file, "", &problem), "%s", problem.text);
    return file.network;
}

static int random_within(uint64_t *random, int range) {
    return random_below(random, 2 * range + 1) - range;
}

NetworkFile random_network(int width, uint64_t seed) {
    size_t blocks = network_weight_bytes(width) / NETWORK_ALIGNMENT + 1;
    int16_t *weights = aligned_alloc(NETWORK_ALIGNMENT, blocks * NETWORK_ALIGNMENT);
    assert_that(weights, "no memory");
    for (int i = 0; i < OUTPUT_BIAS_ROW * width; i++)
        weights[i] =
            (int16_t)random_within(&seed, i < OUTPUT_ROWS * width ? FEATURE_RANGE : OUTPUT_RANGE);
    int32_t biases[NETWORK_BUCKETS];
    for (int i = 0; i < NETWORK_BUCKETS; i++)
        biases[i] = random_within(&seed, BIAS_RANGE);
    memcpy(weights + OUTPUT_BIAS_ROW * width, biases, sizeof biases);
    return (NetworkFile){.network = {weights, width}, .owned = weights};
}

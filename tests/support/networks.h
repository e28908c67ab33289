// Networks for tests.
#pragma once

#include "engine/eval/network.h"

Network built_in_network_weights(void);

// Weights that drive neurons below, through and above the activation's range. Free them with
// network_release().
NetworkFile random_network(int king_buckets, int width, uint64_t seed);

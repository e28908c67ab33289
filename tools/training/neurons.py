"""Fresh neurons: for a new network, for a wider one, and in place of those that do nothing."""

import numpy as np
from numpy.typing import NDArray

from training import TrainingError
from training.network import BUCKETS, FEATURE_SCALE, FEATURES, OUTPUT_SCALE, Weights

FRESH_FEATURE_DEVIATION = 0.05
FRESH_BIAS = 0.2
# Under half a quantisation step, so that a fresh neuron leaves the engine's evaluation alone.
FRESH_OUTPUT_LIMIT = 0.25 / OUTPUT_SCALE
# Neurons that start alike, as generation zero's do, move in step, and their rounding errors would
# add up. A shake of under half a quantisation step makes those errors independent.
SHAKE = 0.49 / FEATURE_SCALE
CONSTANT_RANGE = 1 / FEATURE_SCALE**2


def fresh_weights(width: int, random: np.random.Generator) -> Weights:
    outputs = random.uniform(-FRESH_OUTPUT_LIMIT, FRESH_OUTPUT_LIMIT, (BUCKETS, 2, width))
    return Weights(
        random.normal(0, FRESH_FEATURE_DEVIATION, (FEATURES, width)).astype(np.float32),
        np.full(width, FRESH_BIAS, np.float32),
        outputs.astype(np.float32),
        np.zeros(BUCKETS, np.float32),
    )


def choose_width(start: Weights | None, requested: int | None, default: int) -> int:
    if start is None:
        return requested or default
    width = len(start.feature_bias)
    if requested is not None and requested < width:
        raise TrainingError(
            f"a network {width} wide cannot be narrowed to {requested}: use --fresh"
        )
    return requested or width


def renew(
    start: Weights,
    lowest: NDArray[np.float32],
    highest: NDArray[np.float32],
    width: int,
    random: np.random.Generator,
) -> Weights:
    """Returns the same function at `width`, given the range of each neuron's activation.

    A neuron that is always off or always saturated gets no gradient, so it is replaced, and its
    constant contribution moves into the output bias.
    """
    constant = highest - lowest < CONSTANT_RANGE
    kept = np.flatnonzero(~constant)
    weights = fresh_weights(width, random)
    shake = random.uniform(-SHAKE, SHAKE, (FEATURES, len(kept)))
    weights.feature_weights[:, kept] = start.feature_weights[:, kept] + shake
    weights.feature_bias[kept] = start.feature_bias[kept]
    weights.output_weights[:, :, kept] = start.output_weights[:, :, kept]
    contributions = start.output_weights[:, :, constant] * lowest[constant]
    weights.output_bias[:] = start.output_bias + contributions.sum(axis=(1, 2))
    return weights

"""Fresh neurons, for a new network or a larger one."""

import numpy as np

from training import TrainingError
from training.network import BUCKETS, KING_BUCKETS, PIECE_SQUARES, Weights

INPUT_DEVIATION = 0.05
# Most neurons start between their two bounds, where they have a gradient.
ACCUMULATOR_BIAS = 0.1


def fresh_weights(width: int, random: np.random.Generator) -> Weights:
    """Output buckets start alike, so that a rare one has only what the others learn."""
    limit = (2 * width) ** -0.5
    arrays = (
        random.normal(0, INPUT_DEVIATION, (1, PIECE_SQUARES, width)),
        np.full(width, ACCUMULATOR_BIAS),
        random.uniform(-limit, limit, (1, 2, width)).repeat(BUCKETS, axis=0),
        np.zeros(BUCKETS),
    )
    return Weights(*(array.astype(np.float32) for array in arrays))


def choose_width(start: Weights | None, requested: int | None, default: int) -> int:
    if start is None:
        return requested or default
    if requested is not None and requested < start.width:
        raise TrainingError(
            f"a network {start.width} wide cannot be narrowed to {requested}: use --fresh"
        )
    return requested or start.width


def enlarge(start: Weights, width: int, random: np.random.Generator) -> Weights:
    """Returns the same function: new neurons have no output weight, and new buckets are copies."""
    fresh = fresh_weights(width, random)
    inputs = fresh.inputs.repeat(KING_BUCKETS, axis=0)
    outputs = np.zeros_like(fresh.output_weights)
    inputs[..., : start.width] = start.inputs
    fresh.bias[: start.width] = start.bias
    outputs[..., : start.width] = start.output_weights
    return Weights(inputs, fresh.bias, outputs, start.output_bias)

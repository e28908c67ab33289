"""The evaluation in plain integers: what the engine must reproduce exactly."""

import numpy as np

from training.inputs import Integers, active_inputs
from training.network import ACTIVATION_MAX, PIECES_PER_BUCKET, SCORE_SCALE, WEIGHT_SCALE, Network
from training.records import Records, count_pieces


def evaluate(network: Network, records: Records) -> Integers:
    """Returns each record's evaluation for the side to move."""
    owners, rows = active_inputs(records, network.king_buckets)
    accumulators = np.tile(network["bias"], (2 * len(records), 1))
    np.add.at(accumulators, owners, network["inputs"].reshape(-1, network.width)[rows])
    squares = (
        accumulators.astype(np.int64).clip(0, ACTIVATION_MAX).reshape(len(records), 2, -1) ** 2
    )
    buckets = (count_pieces(records) - 1) // PIECES_PER_BUCKET
    total = (squares * network["output_weights"][buckets]).sum(axis=(1, 2))
    output = _divide(total, ACTIVATION_MAX) + network["output_bias"][buckets]
    return _divide(output * SCORE_SCALE, ACTIVATION_MAX * WEIGHT_SCALE)


def _divide(values: Integers, divisor: int) -> Integers:
    """Towards zero, as C does."""
    quotients: Integers = np.sign(values) * (np.abs(values) // divisor)
    return quotients

"""The evaluation in plain integers: what the engine must reproduce exactly."""

import numpy as np
from numpy.typing import NDArray

from training.network import BIAS_SCALE, FEATURE_SCALE, PIECES_PER_BUCKET, SCORE_SCALE, Network
from training.records import (
    BLACK,
    COLOUR_STEP,
    KING,
    SQUARES,
    Records,
    decode_boards,
    piece_code,
)

FLIP_RANKS = 56
FLIP_FILES = 7
FILE_E = 4


def feature_index(perspective: int, mirrored: bool, code: int, square: int) -> int:
    """Each side sees the board from its own first rank, with its own king on files a to d."""
    colour, piece_type = divmod(code - 1, COLOUR_STEP)
    square ^= (FLIP_RANKS if perspective == BLACK else 0) ^ (FLIP_FILES if mirrored else 0)
    return (2 * piece_type + (colour != perspective)) * SQUARES + square


def active_features(board: list[int], perspective: int) -> list[int]:
    mirrored = board.index(piece_code(perspective, KING)) % 8 >= FILE_E
    return [
        feature_index(perspective, mirrored, code, square)
        for square, code in enumerate(board)
        if code
    ]


def evaluate(network: Network, records: Records) -> NDArray[np.int64]:
    """Returns each record's evaluation for the side to move."""
    positions = zip(decode_boards(records).tolist(), records["side"].tolist(), strict=True)
    return np.array([_evaluate_board(network, board, side) for board, side in positions], np.int64)


def _evaluate_board(network: Network, board: list[int], side: int) -> int:
    bucket = (SQUARES - board.count(0) - 1) // PIECES_PER_BUCKET
    total = 0
    for half, perspective in enumerate((side, 1 - side)):
        rows = network.feature_weights[active_features(board, perspective)]
        accumulator = rows.sum(axis=0, dtype=np.int64) + network.feature_bias
        activation = np.clip(accumulator, 0, FEATURE_SCALE) ** 2
        total += int(activation @ network.output_weights[bucket, half])
    output = _divide_like_c(total, FEATURE_SCALE) + int(network.output_bias[bucket])
    return _divide_like_c(output * SCORE_SCALE, BIAS_SCALE)


def _divide_like_c(dividend: int, divisor: int) -> int:
    return dividend // divisor if dividend >= 0 else -(-dividend // divisor)

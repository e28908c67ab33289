"""The network's inputs, written apart from the engine's: the two check each other."""

import numpy as np
from numpy.typing import NDArray

from training.network import PIECE_SQUARES
from training.records import (
    BLACK,
    COLOUR_STEP,
    KING,
    SQUARES,
    WHITE,
    Records,
    decode_boards,
    piece_code,
)

Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]

FILE_E = 4
BUCKET_OF_KING = np.array([[0, 0, 1, 1]] * 2 + [[2] * 4] * 2 + [[3] * 4] * 4)  # by rank and file


def piece_input(
    piece_type: int | Integers, is_enemy: bool | Flags, square: int | Integers
) -> Integers:
    return np.asarray((2 * piece_type + is_enemy) * SQUARES + square, np.int64)


def active_inputs(records: Records, king_buckets: int) -> tuple[Integers, Integers]:
    """Returns the accumulator and the row of each active input, in the accumulators' order.

    A record has two accumulators, the mover's first.
    """
    boards = seen_boards(records)
    types, sides = (boards - 1) % COLOUR_STEP, boards // COLOUR_STEP
    pieces = piece_input(types, sides == BLACK, np.arange(SQUARES).reshape(8, 8))
    _, king_ranks, king_files = np.nonzero(boards == piece_code(WHITE, KING))
    buckets = BUCKET_OF_KING[king_ranks, king_files].clip(max=king_buckets - 1)
    rows = buckets[:, None, None] * PIECE_SQUARES + pieces
    return np.nonzero(boards)[0], rows[boards > 0]


def seen_boards(records: Records) -> Integers:
    """Returns [2 * records, 8, 8] piece codes, as the mover and then the other side sees them.

    A side sees itself as White, with its king on files a to d.
    """
    boards = decode_boards(records).reshape(-1, 8, 8).repeat(2, axis=0)
    is_black = (records["side"][:, None] ^ np.arange(2)).reshape(-1, 1, 1) == BLACK
    boards = np.where(is_black, np.where(boards > 0, boards ^ COLOUR_STEP, 0)[:, ::-1], boards)
    mirrored = (boards[:, :, FILE_E:] == piece_code(WHITE, KING)).any(axis=(1, 2), keepdims=True)
    return np.where(mirrored, boards[:, :, ::-1], boards)

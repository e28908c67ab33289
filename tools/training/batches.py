"""Turns packed records into the network's inputs, on the device.

Every shape is static and nothing is read back by the host, so a CUDA graph can capture it all.
"""

from itertools import product
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from training.network import FEATURES, PIECES_PER_BUCKET
from training.records import (
    BLACK,
    COLOUR_STEP,
    KING,
    PAWN,
    PIECE_TYPES,
    SQUARES,
    WHITE,
    WIN,
    piece_code,
)
from training.reference import FILE_E, feature_index

CODES = 16
NIBBLE_BYTES = slice(8, 24)
SCORE_HALFWORD = 12
RESULT_BYTE = 26
SIDE_BYTE = 27


class Batch(NamedTuple):
    inputs: Tensor  # [positions, 2, FEATURES] of 0 and 1; half 0 is the side to move
    buckets: Tensor  # [positions, 1]
    scores: Tensor  # [positions]
    results: Tensor  # [positions] of 0, 0.5 and 1


class BatchDecoder:
    """Holds the constants that decoding needs, since a graph cannot copy them from the host."""

    def __init__(self, device: torch.device, dtype: torch.dtype) -> None:
        self._dtype = dtype
        self._squares = torch.arange(SQUARES, device=device)
        self._halves = torch.arange(2, device=device)
        self._features = _feature_table().to(device)

    def __call__(self, words: Tensor) -> Batch:
        record_bytes = words.view(torch.uint8)
        occupied = (words[:, :1] >> self._squares) & 1
        pieces_so_far = occupied.cumsum(dim=1)
        boards = _piece_list(record_bytes).gather(1, pieces_so_far * occupied)
        perspectives = record_bytes[:, SIDE_BYTE, None] ^ self._halves

        features = self._features_by_square(boards, perspectives)
        inputs = torch.zeros((len(words), 2, FEATURES), dtype=self._dtype, device=words.device)
        inputs.scatter_(2, features, occupied.to(self._dtype)[:, None].expand_as(features))
        return Batch(
            inputs,
            buckets=(pieces_so_far[:, -1:] - 1) // PIECES_PER_BUCKET,
            scores=words.view(torch.int16)[:, SCORE_HALFWORD].float(),
            results=record_bytes[:, RESULT_BYTE].float() / WIN,
        )

    def _features_by_square(self, boards: Tensor, perspectives: Tensor) -> Tensor:
        kings = perspectives * COLOUR_STEP + piece_code(WHITE, KING)
        king_side = boards.view(-1, 8, 8)[:, :, FILE_E:].flatten(1)
        mirrored = (king_side[:, None] == kings[:, :, None]).any(dim=2)
        orientations = (perspectives * 2 + mirrored) * (CODES * SQUARES)
        placements = boards.long() * SQUARES + self._squares
        return self._features.take(orientations[:, :, None] + placements[:, None])


def _piece_list(record_bytes: Tensor) -> Tensor:
    """Entry n is the code of the n-th piece, counting from 1; entry 0 serves empty squares."""
    nibbles = record_bytes[:, NIBBLE_BYTES]
    return functional.pad(torch.stack([nibbles & 15, nibbles >> 4], dim=2).flatten(1), (1, 0))


def _feature_table() -> Tensor:
    """Feature indices by [perspective, mirrored, piece code, square].

    An empty square gets the index of a pawn on it. It writes a 0 there, and no other square can
    write to the same place.
    """
    pieces = {piece_code(*piece) for piece in product((WHITE, BLACK), range(PIECE_TYPES))}
    codes = [code if code in pieces else piece_code(WHITE, PAWN) for code in range(CODES)]
    entries = product((WHITE, BLACK), (False, True), codes, range(SQUARES))
    return torch.tensor([feature_index(*entry) for entry in entries])

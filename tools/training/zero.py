"""Generation zero: a network built by hand to compute a tapered piece-square function.

A neuron holds `REST + x` for one side and `REST - x` for the other, where x is linear in the
pieces. The difference of their squares is `4 * REST * x`, so the network is linear too, and the
output buckets blend a middle game group of neurons with an ending group.
"""

from collections.abc import Callable
from itertools import product

import numpy as np
from numpy.typing import NDArray

from training.inputs import piece_input
from training.network import (
    ACTIVATION_MAX,
    BUCKETS,
    PIECE_SQUARES,
    SCORE_SCALE,
    WEIGHT_SCALE,
    WIDTHS,
    Network,
    WinModel,
    blank_network,
)
from training.records import KING, PAWN, PIECE_TYPES, SQUARES

# By piece type: pawn, knight, bishop, rook, queen, king.
MIDDLE_GAME_MATERIAL = (85, 320, 335, 470, 950, 0)
ENDING_MATERIAL = (105, 300, 320, 530, 970, 0)
MIDDLE_GAME_CENTRALISATION = (0, 10, 6, 2, 2, 0)
ENDING_CENTRALISATION = (0, 8, 5, 1, 5, 12)
CENTRE_PAWN_STEP = 3
ENDING_PAWN_STEP = 3
KING_RANK_PENALTY = 25
KING_SHELTER = (20, 30, 10, 0)  # by files from the edge
TEMPO = 10
FLIP_RANKS = 56

REST = 128
# One neuron spans only 127 steps either way, so a group shares each value between its members.
GROUP_SIZE = 16
SCORE_PER_STEP = 4 * REST * SCORE_SCALE / ACTIVATION_MAX**2


def middle_game_value(piece_type: int, square: int) -> int:
    """The worth of a white piece. Mirrored files must be worth the same."""
    rank, from_edge = square // 8, _from_edge(square % 8)
    if piece_type == KING:
        return KING_SHELTER[from_edge] - KING_RANK_PENALTY * rank
    if piece_type == PAWN:
        return MIDDLE_GAME_MATERIAL[PAWN] + CENTRE_PAWN_STEP * from_edge * (rank - 1)
    centralisation = MIDDLE_GAME_CENTRALISATION[piece_type] * _centrality(square)
    return MIDDLE_GAME_MATERIAL[piece_type] + centralisation


def ending_value(piece_type: int, square: int) -> int:
    if piece_type == PAWN:
        return ENDING_MATERIAL[PAWN] + ENDING_PAWN_STEP * (square // 8 - 1) ** 2
    return ENDING_MATERIAL[piece_type] + ENDING_CENTRALISATION[piece_type] * _centrality(square)


def generation_zero() -> Network:
    network = blank_network(1, WIDTHS[0], WinModel())
    middle_game, ending = slice(0, GROUP_SIZE), slice(GROUP_SIZE, 2 * GROUP_SIZE)

    pieces, bias = network["inputs"][0], network["bias"]
    pieces[:, middle_game] = _group_weights(middle_game_value)
    pieces[:, ending] = _group_weights(ending_value)
    bias[middle_game] = bias[ending] = REST

    middle_game_share = np.rint(np.linspace(0, WEIGHT_SCALE, BUCKETS))[:, None]
    outputs = network["output_weights"]
    outputs[:, 0, middle_game] = middle_game_share
    outputs[:, 0, ending] = WEIGHT_SCALE - middle_game_share
    outputs[:, 1] = -outputs[:, 0]
    network["output_bias"][:] = TEMPO * ACTIVATION_MAX * WEIGHT_SCALE // SCORE_SCALE
    return network


def _group_weights(value: Callable[[int, int], int]) -> NDArray[np.int16]:
    weights = np.zeros((PIECE_SQUARES, GROUP_SIZE), np.int16)
    for piece_type, square in product(range(PIECE_TYPES), range(SQUARES)):
        steps = round(value(piece_type, square) / SCORE_PER_STEP)
        shares = (steps + np.arange(GROUP_SIZE)) // GROUP_SIZE  # they add up to `steps` exactly
        weights[piece_input(piece_type, False, square)] = shares
        weights[piece_input(piece_type, True, square ^ FLIP_RANKS)] = -shares
    return weights


def _from_edge(line: int) -> int:
    return min(line, 7 - line)


def _centrality(square: int) -> int:
    """From -3 in a corner to 3 in the centre."""
    return _from_edge(square % 8) + _from_edge(square // 8) - 3

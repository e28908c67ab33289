"""Generation zero: a network built by hand to compute a tapered piece-square function.

A neuron holds `REST + x` for one side and `REST - x` for the other, where x is linear in the
pieces. The difference of their squares is `4 * REST * x`, so the network is linear too, and the
output buckets blend a middle game group of neurons with an ending group.
"""

from collections.abc import Callable
from itertools import product

import numpy as np
from numpy.typing import NDArray

from training.network import (
    BIAS_SCALE,
    BUCKETS,
    FEATURE_SCALE,
    FEATURES,
    OUTPUT_SCALE,
    SCORE_SCALE,
    WIDTHS,
    Network,
    WinModel,
)
from training.records import BLACK, KING, PAWN, PIECE_TYPES, SQUARES, WHITE, piece_code
from training.reference import FLIP_RANKS, feature_index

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

REST = 128
# One neuron spans only 127 steps either way, so a group shares each value between its members.
GROUP_SIZE = 16
SCORE_PER_STEP = 4 * REST * SCORE_SCALE / FEATURE_SCALE**2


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
    width = WIDTHS[0]
    middle_game, ending = slice(0, GROUP_SIZE), slice(GROUP_SIZE, 2 * GROUP_SIZE)

    feature_weights = np.zeros((FEATURES, width), np.int16)
    feature_weights[:, middle_game] = _group_weights(middle_game_value)
    feature_weights[:, ending] = _group_weights(ending_value)
    feature_bias = np.zeros(width, np.int16)
    feature_bias[middle_game] = feature_bias[ending] = REST

    middle_game_share = np.rint(np.linspace(0, OUTPUT_SCALE, BUCKETS))[:, None]
    output_weights = np.zeros((BUCKETS, 2, width), np.int16)
    output_weights[:, 0, middle_game] = middle_game_share
    output_weights[:, 0, ending] = OUTPUT_SCALE - middle_game_share
    output_weights[:, 1] = -output_weights[:, 0]
    output_bias = np.full(BUCKETS, TEMPO * BIAS_SCALE // SCORE_SCALE, np.int32)
    return Network(feature_weights, feature_bias, output_weights, output_bias, WinModel())


def _group_weights(value: Callable[[int, int], int]) -> NDArray[np.int16]:
    weights = np.zeros((FEATURES, GROUP_SIZE), np.int16)
    for piece_type, square in product(range(PIECE_TYPES), range(SQUARES)):
        steps = round(value(piece_type, square) / SCORE_PER_STEP)
        # These shares add up to `steps` exactly. Rotating them makes the members differ, which
        # lets training pull them apart.
        rotation = 5 * piece_type + 3 * (square // 8) + _from_edge(square % 8)
        shares = np.roll((steps + np.arange(GROUP_SIZE)) // GROUP_SIZE, rotation)
        own = feature_index(WHITE, False, piece_code(WHITE, piece_type), square)
        enemy = feature_index(WHITE, False, piece_code(BLACK, piece_type), square ^ FLIP_RANKS)
        weights[own], weights[enemy] = shares, -shares
    return weights


def _from_edge(line: int) -> int:
    return min(line, 7 - line)


def _centrality(square: int) -> int:
    """From -3 in a corner to 3 in the centre."""
    return _from_edge(square % 8) + _from_edge(square // 8) - 3

"""How a game ends: by the rules, or because both engines agree on its result."""

from collections.abc import Sequence
from dataclasses import dataclass

import chess

FIFTY_MOVES_IN_PLIES = 100
SHORTEST_THREEFOLD_PLIES = 8

RESIGN_CENTIPAWNS = 600
RESIGN_MOVES_EACH = 3
DRAW_CENTIPAWNS = 10
DRAW_MOVES_EACH = 6
DRAW_AFTER_MOVE = 34


@dataclass(frozen=True)
class Ending:
    winner: chess.Color | None
    reason: str
    termination: str = "normal"  # the PGN tag of that name

    @property
    def result(self) -> str:
        return {chess.WHITE: "1-0", chess.BLACK: "0-1", None: "1/2-1/2"}[self.winner]


def ending_by_rules(board: chess.Board) -> Ending | None:
    if not board.legal_moves:
        return (
            Ending(not board.turn, "checkmate") if board.is_check() else Ending(None, "stalemate")
        )
    if board.is_insufficient_material():
        return Ending(None, "insufficient material")
    if board.halfmove_clock >= FIFTY_MOVES_IN_PLIES:
        return Ending(None, "fifty moves")
    if board.halfmove_clock >= SHORTEST_THREEFOLD_PLIES and board.is_repetition(3):
        return Ending(None, "threefold repetition")
    return None


def ending_by_agreement(board: chess.Board, white_scores: Sequence[int | None]) -> Ending | None:
    """Judge by the score given with each move so far, seen from White's side."""
    if scores := _latest_scores(white_scores, RESIGN_MOVES_EACH):
        if min(scores) >= RESIGN_CENTIPAWNS:
            return Ending(chess.WHITE, "adjudicated win", "adjudication")
        if max(scores) <= -RESIGN_CENTIPAWNS:
            return Ending(chess.BLACK, "adjudicated win", "adjudication")
    if board.fullmove_number > DRAW_AFTER_MOVE + DRAW_MOVES_EACH:
        scores = _latest_scores(white_scores, DRAW_MOVES_EACH)
        if scores and max(map(abs, scores)) <= DRAW_CENTIPAWNS:
            return Ending(None, "adjudicated draw", "adjudication")
    return None


def _latest_scores(scores: Sequence[int | None], moves_each: int) -> list[int]:
    """Empty unless every one of those moves came with a score."""
    plies = 2 * moves_each
    known = [score for score in scores[-plies:] if score is not None]
    return known if len(known) == plies else []

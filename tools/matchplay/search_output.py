"""What an engine printed during one search: its move, score, depth and PVs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

import chess

MATE_CENTIPAWNS = 100_000
INFO_KEYWORDS = frozenset(
    {"depth", "seldepth", "time", "nodes", "multipv", "score", "wdl", "nps", "hashfull", "tbhits"}
    | {"sbhits", "cpuload", "currmove", "currmovenumber", "currline", "refutation"}
)


@dataclass
class SearchOutput:
    best_move: str = ""
    ponder_move: str = ""
    depth: int | None = None
    centipawns: int | None = None
    mate: int | None = None
    pvs: list[list[str]] = field(default_factory=list)

    @property
    def score(self) -> int | None:
        """Centipawns for the side to move, with a mate beyond every threshold."""
        if self.mate is None:
            return self.centipawns
        return MATE_CENTIPAWNS if self.mate > 0 else -MATE_CENTIPAWNS


def parse_search(lines: Iterable[str]) -> SearchOutput:
    output = SearchOutput()
    for line in lines:
        match line.partition(" string ")[0].split():
            case ["info", *words]:
                _read_info(words, output)
            case ["bestmove", best_move, "ponder", ponder_move, *_]:
                output.best_move, output.ponder_move = best_move, ponder_move
            case ["bestmove", best_move, *_]:
                output.best_move = best_move
    return output


def _read_info(words: list[str], output: SearchOutput) -> None:
    if "pv" in words:
        after_pv = words[words.index("pv") + 1 :]
        output.pvs.append(list(takewhile(lambda word: word not in INFO_KEYWORDS, after_pv)))
    if "score" in words and _number_after("multipv", words) in (None, 1):
        output.centipawns = _number_after("cp", words)
        output.mate = _number_after("mate", words)
        output.depth = _number_after("depth", words) or output.depth


def _number_after(keyword: str, words: list[str]) -> int | None:
    try:
        return int(words[words.index(keyword) + 1])
    except (ValueError, IndexError):
        return None


def legal_move(board: chess.Board, text: str) -> chess.Move | None:
    try:
        move = board.parse_uci(text)
    except ValueError:
        return None
    # python-chess also takes the null move, and castling in the other variant's notation.
    return move if move and move.uci() == text else None


def illegal_pvs(position: chess.Board, pvs: Sequence[list[str]]) -> list[list[str]]:
    """Checked in sorted order, so that moves which several PVs start with are played once."""
    board = position.copy(stack=False)
    played: list[str] = []
    illegal = []
    for pv in sorted(pvs):
        while played != pv[: len(played)]:
            played.pop()
            board.pop()
        for text in pv[len(played) :]:
            move = legal_move(board, text)
            if move is None:
                illegal.append(pv)
                break
            board.push(move)
            played.append(text)
    return illegal

"""Starting positions: read from a file, or made at random."""

import io
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import chess
import chess.pgn

from matchplay.endings import ending_by_rules
from matchplay.settings import MatchError

RANDOM_OPENING_PLIES = 6
CHESS960_POSITIONS = 960
EPD_FIELDS = 4
FEN_FIELDS = 6


@dataclass(frozen=True)
class Opening:
    fen: str
    moves: tuple[str, ...] = ()

    @classmethod
    def from_board(cls, board: chess.Board) -> "Opening":
        # KQkq is ambiguous in Chess960, and not every engine resolves it alike.
        fen = board.root().fen(shredder=board.chess960)
        return cls(fen, tuple(move.uci() for move in board.move_stack))

    def board(self, chess960: bool) -> chess.Board:
        board = chess.Board(self.fen, chess960=chess960)
        for move in self.moves:
            board.push_uci(move)
        return board


def read_chess_file(path: Path) -> str:
    """Any line endings and a byte order mark will do, and comments may be in any encoding."""
    return path.read_text(encoding="utf-8-sig", errors="replace")


def epd_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that hold a position, with their numbers."""
    for number, line in enumerate(map(str.strip, text.split("\n")), start=1):
        if line and not line.startswith("#"):
            yield number, line


def opening_of_line(line: str, chess960: bool) -> Opening:
    """ValueError if no game can start from this EPD or FEN position."""
    return _checked(Opening(_fen_of_line(line)), chess960)


def read_openings(path: Path, chess960: bool) -> list[Opening]:
    text = read_chess_file(path)
    is_pgn = path.suffix.lower() == ".pgn" or text.lstrip().startswith(("[", "1."))
    try:
        openings = list(_read_pgn(text, chess960) if is_pgn else _read_epd(text, chess960))
    except MatchError as error:
        raise MatchError(f"{path}, {error}") from None
    if not openings:
        raise MatchError(f"{path} holds no openings")
    return openings


def shuffled_openings(openings: list[Opening], seed: int) -> Iterator[Opening]:
    """Use every opening once before any is used again."""
    generator = random.Random(seed)
    while True:
        yield from generator.sample(openings, len(openings))


def random_openings(seed: int, chess960: bool) -> Iterator[Opening]:
    generator = random.Random(seed)
    while True:
        board = _play_randomly(generator, chess960)
        # With nothing to capture, chance has probably not decided the game already.
        if not board.is_check() and not any(board.generate_legal_captures()):
            yield Opening.from_board(board)


def _play_randomly(generator: random.Random, chess960: bool) -> chess.Board:
    board = chess.Board()
    if chess960:
        board = chess.Board.from_chess960_pos(generator.randrange(CHESS960_POSITIONS))
    while board.ply() < RANDOM_OPENING_PLIES and board.legal_moves:
        quiet_moves = [move for move in board.legal_moves if not board.is_capture(move)]
        # Sorted, so that a seed means the same in every version of python-chess.
        board.push(generator.choice(sorted(quiet_moves or board.legal_moves, key=chess.Move.uci)))
    return board


def _read_epd(text: str, chess960: bool) -> Iterator[Opening]:
    for number, line in epd_lines(text):
        try:
            yield opening_of_line(line, chess960)
        except ValueError as error:
            raise MatchError(f"line {number}: {error}") from None


def _fen_of_line(line: str) -> str:
    fields = line.partition(";")[0].split()
    if len(fields) < EPD_FIELDS:
        raise ValueError("expected placement, side to move, castling and en passant fields")
    has_counters = len(fields) > EPD_FIELDS and not fields[EPD_FIELDS][0].isalpha()
    if has_counters:
        return " ".join(fields[:FEN_FIELDS])
    operations = dict(re.findall(r"\b(hmvc|fmvn) (\d+)", line))
    return " ".join(
        [*fields[:EPD_FIELDS], operations.get("hmvc", "0"), operations.get("fmvn", "1")]
    )


def _read_pgn(text: str, chess960: bool) -> Iterator[Opening]:
    stream = io.StringIO(text)
    try:
        while (board := chess.pgn.read_game(stream, Visitor=chess.pgn.BoardBuilder)) is not None:
            if not board.move_stack and board.fen() == chess.STARTING_FEN:
                raise ValueError("the game has neither moves nor a position")
            if board.uci_variant != "chess":
                raise ValueError(f"the variant {board.uci_variant} is not supported")
            yield _checked(Opening.from_board(board), chess960)
    except ValueError as error:
        number = text[: stream.tell()].rstrip().count("\n") + 1
        raise MatchError(f"line {number}: {error}") from None


def _checked(opening: Opening, chess960: bool) -> Opening:
    """The opening in the match's own notation; ValueError if no game can start from it."""
    start = chess.Board(opening.fen, chess960=chess960)
    if not chess960 and start.has_chess960_castling_rights():
        raise ValueError("these castling rights need --chess960")
    if flaws := start.status():
        causes = (str(flaw.name).lower().replace("_", " ") for flaw in flaws)
        raise ValueError(f"impossible position: {', '.join(causes)}")
    board = opening.board(chess960) if opening.moves else start
    if ending := ending_by_rules(board):
        raise ValueError(f"the game is already over: {ending.reason}")
    return Opening.from_board(board)

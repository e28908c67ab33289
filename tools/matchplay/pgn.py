"""A finished game as PGN text."""

import datetime
from collections.abc import Iterator, Sequence

import chess

from matchplay.endings import Ending
from matchplay.records import Assignment
from matchplay.search_output import SearchOutput
from matchplay.settings import Clock, Settings

LINE_WIDTH = 79
CENTIPAWNS_PER_PAWN = 100


def printable(text: str) -> str:
    """Control characters would break a PGN tag or act on a terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def move_comment(output: SearchOutput, seconds: float) -> str:
    """Score for the side that moved, depth and time: `+0.31/12 0.050s`."""
    duration = f"{seconds:.3f}s"
    if output.mate is not None:
        score = f"{'+' if output.mate > 0 else '-'}M{abs(output.mate)}"
    elif output.centipawns is not None:
        score = f"{output.centipawns / CENTIPAWNS_PER_PAWN:+.2f}"
    else:
        return duration
    return f"{score}/{output.depth or 0} {duration}"


def format_game(
    settings: Settings,
    assignment: Assignment,
    names: tuple[str, str],
    board: chess.Board,
    comments: Sequence[str],
    ending: Ending,
) -> str:
    tags = _tags(settings, assignment, names, board, ending)
    header = "".join(f'[{name} "{_escape(value)}"]\n' for name, value in tags.items())
    words = [*_move_words(board, comments), f"{{{ending.reason}}}", ending.result]
    return f"{header}\n{_wrap(words)}\n\n"


def _tags(
    settings: Settings,
    assignment: Assignment,
    names: tuple[str, str],
    board: chess.Board,
    ending: Ending,
) -> dict[str, str]:
    first_is_white = assignment.first_engine_color == chess.WHITE
    white, black = names if first_is_white else reversed(names)
    tags = {
        "Event": f"Engine match, {settings.limit}",
        "Site": "?",
        "Date": f"{datetime.date.today():%Y.%m.%d}",
        "Round": f"{assignment.pair}.{1 if first_is_white else 2}",
        "White": white,
        "Black": black,
        "Result": ending.result,
        "TimeControl": str(settings.limit) if isinstance(settings.limit, Clock) else "-",
        "Termination": ending.termination,
    }
    if settings.chess960:
        tags["Variant"] = "Chess960"
    if settings.chess960 or assignment.opening.fen != chess.STARTING_FEN:
        tags |= {"SetUp": "1", "FEN": board.root().fen()}
    return tags


def _escape(value: str) -> str:
    return printable(value).replace("\\", "\\\\").replace('"', '\\"')


def _move_words(final: chess.Board, comments: Sequence[str]) -> Iterator[str]:
    board = final.root()
    for move, comment in zip(final.move_stack, comments, strict=True):
        yield f"{board.fullmove_number}{'.' if board.turn == chess.WHITE else '...'}"
        yield board.san(move)
        yield f"{{{comment}}}"
        board.push(move)


def _wrap(words: Sequence[str]) -> str:
    lines = [words[0]]
    for word in words[1:]:
        if len(lines[-1]) + len(word) < LINE_WIDTH:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return "\n".join(lines)

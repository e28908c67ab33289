"""From the command line to a finished match: files, messages and the exit status."""

import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TextIO

from matchplay.arguments import parse_arguments, settings_from
from matchplay.openings import Opening, random_openings, read_openings, shuffled_openings
from matchplay.pgn import printable
from matchplay.report import json_report, summary
from matchplay.runner import Match
from matchplay.settings import MatchError, Settings


def main(words: Sequence[str] | None = None) -> int:
    try:
        _run(parse_arguments(words))
    except MatchError as error:
        _tell(f"error: {error}")
    except OSError as error:
        _tell(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
    except KeyboardInterrupt:
        _tell("interrupted before the match began")
    else:
        return 0
    return 1


def _run(arguments: Namespace) -> None:
    settings = settings_from(arguments)
    openings = _openings(arguments.openings, settings)
    # Opened first, so that a bad path does not come to light after hours of play.
    with _create(arguments.pgn) as pgn_file, _create(arguments.json) as json_file:
        match = Match(settings, openings, pgn_file)
        try:
            match.run()
        finally:
            if json_file:
                json_file.write(json_report(settings, match.standings))
            if match.standings.games or match.standings.interrupted:
                print(summary(settings, match.standings))


def _openings(path: Path | None, settings: Settings) -> Iterator[Opening]:
    if path is None:
        return random_openings(settings.seed, settings.chess960)
    openings = read_openings(path, settings.chess960)
    if len(openings) < settings.pairs:
        _tell(
            f"warning: {len(openings)} openings for {settings.pairs} pairs;"
            " repeated games make the error bar too small"
        )
    return shuffled_openings(openings, settings.seed)


def _create(path: Path | None) -> AbstractContextManager[TextIO | None]:
    return path.open("w", encoding="utf-8") if path else nullcontext()


def _tell(message: str) -> None:
    print(f"match.py: {printable(message)}", file=sys.stderr)

"""Runs the engine's subcommands."""

import json
import math
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from pathlib import Path
from typing import IO

from training import TrainingError

QUOTED_ERROR_LINES = 5
CONFIDENCE_95 = 1.96


@dataclass(frozen=True)
class Games:
    """What `glissade selfplay` reports."""

    games: int = 0
    positions: int = 0
    moves: int = 0
    nodes: int = 0
    seconds: float = 0.0
    wins: int = 0
    draws: int = 0
    losses: int = 0

    @property
    def positions_per_second(self) -> int:
        return round(self.positions / self.seconds) if self.seconds else 0

    @property
    def nodes_per_move(self) -> int:
        return round(self.nodes / self.moves) if self.moves else 0

    def elo(self) -> tuple[float, float]:
        """Returns the first network's lead, and half its 95% interval."""
        # An imagined half win and half loss keep a clean sweep finite.
        wins, losses = self.wins + 0.5, self.losses + 0.5
        games = wins + self.draws + losses
        score = (wins + self.draws / 2) / games
        deviation = math.sqrt(((wins + self.draws / 4) / games - score**2) / games)
        slope = 400 / (math.log(10) * score * (1 - score))
        return 400 * math.log10(score / (1 - score)), CONFIDENCE_95 * deviation * slope


@dataclass(frozen=True)
class SelfPlay:
    """A running `glissade selfplay`."""

    process: subprocess.Popen[str]
    messages: IO[str]

    def wait(self, seconds: float) -> Games | None:
        """Returns None if it is still playing after `seconds`."""
        try:
            output, _ = self.process.communicate(timeout=max(seconds, 0))
        except subprocess.TimeoutExpired:
            return None
        if self.process.returncode != 0:
            self.messages.seek(0)
            raise _failure("selfplay", self.process.returncode, self.messages.read())
        try:
            report = json.loads(output.splitlines()[-1])
            return Games(**{field.name: report[field.name] for field in fields(Games)})
        except (IndexError, KeyError, TypeError, ValueError):
            raise TrainingError(f"the engine's selfplay gave no report: {output!r}") from None


@dataclass(frozen=True)
class Engine:
    path: Path
    backend: str = "auto"
    threads: int | None = None

    @contextmanager
    def selfplay(self, network: Path, *arguments: object) -> Iterator[SelfPlay]:
        """Starts playing in the background. Leaving the context ends the process."""
        command = self._command("selfplay", network, "--backend", self.backend, *arguments)
        if self.threads is not None:
            command += ["--threads", str(self.threads)]
        # A file rather than a pipe, which would fill with progress while nobody reads it.
        with (
            tempfile.TemporaryFile("w+", errors="replace") as messages,
            subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=messages, text=True
            ) as process,
        ):
            try:
                yield SelfPlay(process, messages)
            finally:
                process.kill()

    def evaluate(self, network: Path, fens: list[str]) -> list[int]:
        finished = subprocess.run(
            self._command("eval", network, "-"),
            input="".join(f"{fen}\n" for fen in fens),
            capture_output=True,
            text=True,
            check=False,
        )
        if finished.returncode != 0:
            raise _failure("eval", finished.returncode, finished.stderr)
        return [int(line) for line in finished.stdout.split()]

    def _command(self, subcommand: str, network: Path, *arguments: object) -> list[str]:
        words = (self.path.absolute(), subcommand, "--network", network, *arguments)
        return [str(word) for word in words]


def _failure(subcommand: str, status: int, messages: str) -> TrainingError:
    last_lines = "\n".join(messages.splitlines()[-QUOTED_ERROR_LINES:])
    return TrainingError(f"the engine's {subcommand} ended with status {status}:\n{last_lines}")

"""Plays an experiment's pairs of games on a clock, between CPU engines that speak UCI."""

import os
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from contextlib import closing, nullcontext
from dataclasses import dataclass
from pathlib import Path

import chess

from matchplay.game import Game
from matchplay.openings import Opening
from matchplay.player import Player
from matchplay.records import Assignment
from matchplay.settings import Clock, EngineSpec, Settings
from tuning.games import Experiment
from tuning.table import Values

# The default would take the whole increment of a fast game, and the clock would be tuned to that.
OVERHEAD_MILLISECONDS = 1


@dataclass(frozen=True)
class ClockGames:
    engine: Path
    clock: Clock
    network: str | None
    concurrency: int

    def play(
        self, experiment: Experiment, openings: Iterator[Opening]
    ) -> Iterator[tuple[int, int]]:
        playing: dict[Future[int], int] = {}
        with ProcessPoolExecutor(self.concurrency) as pool:
            while True:
                while len(playing) < self.concurrency and (pair := experiment.next_pair()):
                    number, first, second = pair
                    playing[pool.submit(self._play_pair, first, second, next(openings))] = number
                if not playing:
                    return
                for finished in wait(playing, return_when=FIRST_COMPLETED).done:
                    yield playing.pop(finished), finished.result()

    def _play_pair(self, first: Values, second: Values, opening: Opening) -> int:
        settings = Settings((self._spec(first), self._spec(second)), self.clock, adjudicate=True)
        cancel_fd, running_fd = os.pipe()
        one, other = (Player(each, settings, cancel_fd, nullcontext()) for each in settings.engines)
        with open(cancel_fd), open(running_fd, "w"), closing(one), closing(other):
            return sum(
                Game(settings, Assignment(1, colour, opening), one, other).play().half_points
                for colour in chess.COLORS
            )

    def _spec(self, values: Values) -> EngineSpec:
        options = [(name, str(value)) for name, value in values.items()]
        options += [("Move Overhead", str(OVERHEAD_MILLISECONDS))]
        options += [("EvalFile", self.network)] if self.network else []
        return EngineSpec((str(self.engine.absolute()), "--backend=cpu"), tuple(options), None)

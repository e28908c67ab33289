"""Generations of play, training and testing, until the time is up.

A new network plays the next generation at once, while the CPU plays its match against the best so
far. Nearly all win, and a GPU that waited for the verdict would be idle for a tenth of the run.
"""

from __future__ import annotations

import sys
import time
import zlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from training import TrainingError
from training.budget import Budget
from training.engine import Engine, Games
from training.export import export
from training.network import Weights
from training.outcome import Generation, Training
from training.run_directory import RunDirectory
from training.settings import Recipe, RunSettings

if TYPE_CHECKING:
    from training.trainer import Trainer

# A match that is short of time is asked to stop early enough to report what it has.
MATCH_TIME_SHARE = 0.8
SHORTEST_MATCH_SECONDS = 0.1


@dataclass
class Run:
    directory: RunDirectory
    engine: Engine
    settings: RunSettings
    recipe: Recipe
    weights: Weights | None  # the last trained, whether or not they won their match

    def __post_init__(self) -> None:
        self._budget = Budget(self.settings.minutes * 60, self.settings.play_seconds)
        self._trainer: Trainer | None = None
        self._untested: Generation | None = None

    def run(self) -> None:
        first = generation = self.directory.next_generation()
        while (play_seconds := self._budget.next_play_seconds()) is not None:
            if not self._run_generation(generation, play_seconds):
                break
            generation += 1
        if generation == first:
            raise TrainingError("the time ran out before one generation was complete")
        self._test_newest()

    def _run_generation(self, generation: int, play_seconds: float) -> bool:
        """Returns False if the time ran out during play."""
        play_seed, training_seed, _ = self._seeds(generation)
        planned_end = time.monotonic() + play_seconds
        data = self.directory.data(generation)
        earlier_data = self.directory.newest_data(self.settings.window)
        player = self.directory.candidate(generation - 1) if self._untested else self.directory.best
        limits = ("--nodes", self.settings.play_nodes, "--seconds", f"{play_seconds:.2f}")
        with self.engine.selfplay(player, "-o", data, "--seed", play_seed, *limits) as selfplay:
            trainer = self._trainer = self._trainer or self._start_trainer(earlier_data)
            self._test_newest()
            overhead_start = max(planned_end, time.monotonic())
            played = selfplay.wait(self._budget.seconds_left())
        if played is None:
            return False

        trainer.load(data)
        training, rounding_error = self._train(trainer, generation, training_seed)
        total = self.directory.total_positions() + played.positions
        self._untested = Generation(generation, total, played, training, rounding_error)
        overhead = time.monotonic() - overhead_start - training.seconds
        self._budget.measured(training.seconds, max(overhead, 0))
        return True

    def _seeds(self, generation: int) -> list[int]:
        """The best network counts too, so that a run in a new directory plays new openings."""
        entropy = (self.recipe.seed, generation, zlib.crc32(self.directory.best.read_bytes()))
        return [int(seed) for seed in np.random.default_rng(entropy).integers(2**31, size=3)]

    def _start_trainer(self, earlier_data: list[Path]) -> Trainer:
        # PyTorch and CUDA take seconds to start, which the first self-play hides.
        from training.trainer import Trainer

        trainer = Trainer(self.settings.window, self.settings.device, self.recipe.td_lambda)
        trainer.warm_up(self.recipe)
        for path in earlier_data:
            trainer.load(path)
        print(f"training on {trainer.device}, {self.recipe.width} wide", file=sys.stderr)
        return trainer

    def _train(self, trainer: Trainer, generation: int, seed: int) -> tuple[Training, float]:
        recipe = replace(self.recipe, seconds=self._budget.training_seconds(), seed=seed)
        training = trainer.train(self.weights, recipe)
        self.weights = training.weights
        candidate = self.directory.candidate(generation)
        return training, export(trainer, training.weights, candidate, self.engine)

    def _test_newest(self) -> None:
        if self._untested is None:
            return
        started = time.monotonic()
        generation = replace(self._untested, match=self._play_match(self._untested.number))
        self._untested = None
        self._budget.measured_match(time.monotonic() - started)
        if generation.accepted:
            self.directory.promote(generation.number)
        self.directory.log(generation.log_entry())
        print(generation.summary(), flush=True)

    def _play_match(self, generation: int) -> Games:
        *_, seed = self._seeds(generation)
        seconds = max(self._budget.seconds_left() * MATCH_TIME_SHARE, SHORTEST_MATCH_SECONDS)
        with replace(self.engine, backend="cpu").selfplay(
            self.directory.candidate(generation),
            *("--opponent", self.directory.best, "--seed", seed, "--seconds", f"{seconds:.2f}"),
            *("--games", self.settings.test_games, "--nodes", self.settings.test_nodes),
        ) as match:
            return match.wait(self._budget.seconds_left()) or Games()

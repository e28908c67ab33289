"""Simultaneous perturbation stochastic approximation (SPSA), with Spall's schedules.

In each pair, one side has every parameter a step above or below its value, and the other side has
it the other way. The values then move towards the winner's.
"""

import json
import math
import random
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

from matchplay.settings import MatchError
from outputs import write_output
from tuning.table import Parameter, Values, as_changes

GAIN_EXPONENT = 0.602
STEP_EXPONENT = 0.101
# Of all pairs, added to the count so that the first steps and moves are not too large. A card
# begins thousands of pairs before the first has ended.
STABILITY_SHARE = 0.1
LEVEL_HALF_POINTS = 2


@dataclass
class Progress:
    """All that a run needs to go on."""

    values: dict[str, float]  # of the parameters being tuned
    pairs: int
    rate: float  # at the end, the share of a step by which a won game moves a value
    conditions: dict[str, str] = field(default_factory=dict)  # the flags that choose the games
    begun: int = 0
    played: int = 0

    @staticmethod
    def read(path: Path, parameters: Mapping[str, Parameter]) -> "Progress":
        try:
            progress = Progress(**json.loads(path.read_bytes()))
            unknown = progress.values.keys() - parameters.keys()
        except (ValueError, TypeError, AttributeError):
            raise MatchError(f"{path} is not the state of an SPSA run") from None
        if unknown:
            raise MatchError(f"{path} tunes {min(unknown)}, which this engine does not have")
        return progress

    def rounded(self) -> Values:
        return {name: round(value) for name, value in self.values.items()}


class Spsa:
    def __init__(
        self, parameters: Mapping[str, Parameter], base: Values, progress: Progress, path: Path
    ) -> None:
        self._parameters, self._base, self._progress, self._path = parameters, base, progress, path
        self._directions: dict[int, dict[str, int]] = {}  # of the pairs under way

    def next_pair(self) -> tuple[int, Values, Values] | None:
        progress = self._progress
        if progress.played + len(self._directions) >= progress.pairs:
            return None
        pair, progress.begun = progress.begun, progress.begun + 1
        coins = random.Random(pair)
        directions = {name: coins.choice((-1, 1)) for name in progress.values}
        self._directions[pair] = directions
        return pair, self._side(directions, 1, coins), self._side(directions, -1, coins)

    def record(self, pair: int, half_points: int) -> None:
        progress = self._progress
        gain = self._schedule(GAIN_EXPONENT) / self._schedule(STEP_EXPONENT)
        steps = progress.rate * gain * (half_points - LEVEL_HALF_POINTS)
        for name, direction in self._directions.pop(pair).items():
            parameter = self._parameters[name]
            moved = progress.values[name] + steps * direction * parameter.step
            progress.values[name] = parameter.clamp(moved)
        progress.played += 1

    def is_decided(self) -> bool:
        return False

    def report(self) -> str:
        progress = self._progress
        write_output(self._path, json.dumps(asdict(progress), indent=1).encode())
        values = progress.rounded()
        changed = [name for name, value in values.items() if value != self._base[name]]
        return f"{2 * progress.played} of {2 * progress.pairs} games: {as_changes(changed, values)}"

    def _schedule(self, exponent: float) -> float:
        """Falls to 1 at the end."""
        pairs, played = self._progress.pairs, self._progress.played
        offset = STABILITY_SHARE * pairs
        return math.pow((offset + pairs) / (offset + played + 1), exponent)

    def _side(self, directions: Mapping[str, int], sign: int, coins: random.Random) -> Values:
        """Rounds at random, so that a parameter with few values is right on average."""
        side = dict(self._base)
        scale = sign * self._schedule(STEP_EXPONENT)
        for name, direction in directions.items():
            parameter = self._parameters[name]
            value = self._progress.values[name] + scale * direction * parameter.step
            side[name] = int(parameter.clamp(math.floor(value + coins.random())))
        return side

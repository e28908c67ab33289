"""What a match is asked to do."""

import math
from dataclasses import dataclass

from matchplay.stats import Sprt

MS_PER_SECOND = 1000
DEFAULT_HANG_SECONDS = 10.0


class MatchError(Exception):
    """The match cannot be run; the message is meant for the user."""


@dataclass(frozen=True)
class EngineSpec:
    command: tuple[str, ...]
    options: tuple[tuple[str, str], ...]
    name: str | None  # None: use the name that the engine gives itself


@dataclass(frozen=True)
class Clock:
    base_seconds: float
    increment_seconds: float

    def __str__(self) -> str:
        return f"{self.base_seconds:g}+{self.increment_seconds:g}"


@dataclass(frozen=True)
class MoveTime:
    milliseconds: int

    def __str__(self) -> str:
        return f"{self.milliseconds} ms a move"


@dataclass(frozen=True)
class Nodes:
    count: int

    def __str__(self) -> str:
        return f"{self.count} nodes a move"


Limit = Clock | MoveTime | Nodes


@dataclass(frozen=True)
class Settings:
    engines: tuple[EngineSpec, EngineSpec]
    limit: Limit
    pairs: int = 1
    seed: int = 0
    concurrency: int = 1
    sprt: Sprt | None = None
    chess960: bool = False
    ponder: bool = False
    adjudicate: bool = False
    exclusive: bool = False
    margin_seconds: float = 0.0
    hang_seconds: float = DEFAULT_HANG_SECONDS
    max_seconds: float = math.inf

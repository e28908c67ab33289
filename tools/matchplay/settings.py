"""What a match is asked to do."""

from dataclasses import dataclass

from matchplay.stats import Sprt

MS_PER_SECOND = 1000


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
    pairs: int
    limit: Limit
    seed: int
    concurrency: int
    sprt: Sprt | None
    chess960: bool
    ponder: bool
    adjudicate: bool
    exclusive: bool
    margin_seconds: float
    hang_seconds: float
    max_seconds: float

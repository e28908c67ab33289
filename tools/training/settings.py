"""What the user chooses. Free of PyTorch, so that self-play can start before it is imported."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    """How to train one network. Training ends at `epochs` or `seconds`, whichever comes first."""

    width: int
    epochs: float = 4.0
    seconds: float = math.inf
    learning_rate: float = 3e-3
    td_lambda: float = 0.8
    result_weight: float = 0.0
    batch_size: int = 16384
    cuda_graph: bool = True
    seed: int = 0


@dataclass(frozen=True)
class RunSettings:
    """How to run generations of play, training and testing."""

    minutes: float
    play_seconds: float = 30.0
    play_nodes: int = 1000
    window: int = 100_000_000
    test_games: int = 1000
    test_nodes: int = 1000
    device: str = "auto"

"""Gradient descent: the step, its CUDA graph, and the learning rate's schedule."""

import math
import time
import warnings
from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch import Tensor

from training.model import Model
from training.settings import Recipe

SHARED_WEIGHT_DECAY = 0.15
BUCKET_WEIGHT_DECAY = 0.01
WARM_UP_SHARE = 0.03
FINAL_RATE_SHARE = 0.005
# Keeps the gradients of rare inputs clear of the small number that Adam adds to their size.
LOSS_SCALE = 16384.0
GOLDEN_SHARE = (math.sqrt(5) - 1) / 2
STEPS_BEFORE_CAPTURE = 3
# The host queues steps faster than a GPU runs them, and must not get far ahead of the clock.
STEPS_BETWEEN_WAITS = 128


def descend(model: Model, records: Tensor, recipe: Recipe) -> tuple[int, float]:
    """Trains the model in place. Returns the positions trained on and the seconds taken."""
    started = time.monotonic()
    device = records.device
    batch_size = min(recipe.batch_size, len(records))
    # A graph replays fixed addresses, so whatever changes between steps is written into these.
    indices = torch.arange(batch_size, device=device)
    learning_rate = torch.zeros((), device=device)
    step = _make_step(model, records, indices, learning_rate, recipe)
    run_step = _capture(step) if records.is_cuda and recipe.cuda_graph else step

    planned_steps = recipe.epochs * len(records) / batch_size
    steps = 0
    for batch_indices in shuffled_batches(len(records), batch_size, device, recipe.seed):
        progress = max(steps / planned_steps, (time.monotonic() - started) / recipe.seconds)
        if progress >= 1:
            break
        indices.copy_(batch_indices)
        learning_rate.fill_(recipe.learning_rate * rate_share(progress))
        run_step()
        steps += 1
        if steps % STEPS_BETWEEN_WAITS == 0:
            _wait_for(device)
    _wait_for(device)
    return steps * batch_size, time.monotonic() - started


def rate_share(progress: float) -> float:
    """A linear warm-up times a cosine decay, for progress from 0 to 1."""
    decay = (1 + math.cos(math.pi * progress)) / 2
    return min(1.0, progress / WARM_UP_SHARE) * max(decay, FINAL_RATE_SHARE)


def _make_step(
    model: Model,
    records: Tensor,
    indices: Tensor,
    learning_rate: Tensor,
    recipe: Recipe,
) -> Callable[[], None]:
    optimiser = torch.optim.AdamW(
        [
            {"params": model.shared_parameters, "weight_decay": SHARED_WEIGHT_DECAY},
            {"params": model.bucket_parameters, "weight_decay": BUCKET_WEIGHT_DECAY},
        ],
        lr=learning_rate,
        fused=True,
        capturable=records.is_cuda and recipe.cuda_graph,
    )

    def step() -> None:
        optimiser.zero_grad(set_to_none=True)
        loss = model.loss(records.index_select(0, indices), recipe.result_weight)
        torch.autograd.backward(loss * LOSS_SCALE)
        optimiser.step()
        model.clip()

    return step


def _capture(step: Callable[[], None]) -> Callable[[], None]:
    """The graph does not own the optimiser's state: the caller must keep `step` alive."""
    # cuBLAS and the optimiser set themselves up on first use, which a capture does not allow.
    # The learning rate is still zero, so these steps leave the weights alone.
    stream = torch.cuda.Stream()  # type: ignore[no-untyped-call]
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "This instance was constructed with capturable=True")
        for _ in range(STEPS_BEFORE_CAPTURE):
            step()
    torch.cuda.current_stream().wait_stream(stream)

    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    return graph.replay


def shuffled_batches(
    count: int, batch_size: int, device: torch.device, seed: int
) -> Iterator[Tensor]:
    """Epoch after epoch, each in a new order, without the last partial batch.

    A permutation of a billion records would take 8 GB. A stride that is prime to their number also
    visits each once, and near the golden ratio it keeps a game's records far apart.
    """
    random = np.random.default_rng(seed)
    while True:
        stride = int(count * (GOLDEN_SHARE + random.uniform(-0.01, 0.01))) + 1
        while math.gcd(stride, count) != 1:
            stride += 1
        offsets = torch.arange(batch_size, device=device) * stride + int(random.integers(count))
        for start in range(0, count - batch_size + 1, batch_size):
            yield (offsets + start * stride % count) % count


def _wait_for(device: torch.device) -> None:
    if device.type == "cuda":
        torch.cuda.synchronize(device)

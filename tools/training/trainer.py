"""Trains networks on the data that it has been given. The only way in to the PyTorch code."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from training import TrainingError
from training.dataset import VALIDATION_LIMIT, Dataset, pack, split_off_validation
from training.descent import descend
from training.model import Model
from training.network import SCORE_SCALE, Weights
from training.neurons import enlarge, fresh_weights
from training.outcome import Training
from training.records import (
    BLACK,
    KING,
    RECORD,
    WHITE,
    Records,
    count_records,
    piece_code,
    read_records,
    spread_sample,
)
from training.settings import Recipe
from training.targets import look_ahead

MEASURING_BATCH = 8192
WIN_MODEL_SAMPLE = 500_000


class Trainer:
    def __init__(self, capacity: int, device_name: str, td_lambda: float = 0) -> None:
        self.device = _choose_device(device_name)
        self._td_lambda = td_lambda
        self.dataset = Dataset(capacity, self.device)
        self.newest_sample: Records = np.empty(0, RECORD)

    def load(self, path: Path, first: int = 0) -> None:
        """Loads a file from a game's first record on, and holds its last games out."""
        records = read_records(path, first)
        if len(records):
            self._add(records, len(split_off_validation(records)[0]))
            self.newest_sample = spread_sample(records, WIN_MODEL_SAMPLE)

    def load_so_far(self, path: Path, first: int) -> int:
        """Loads all but the last games of a file that is growing. Returns where to go on."""
        if not path.exists() or count_records(path) <= first:
            return first
        records, _ = split_off_validation(read_records(path, first))
        self._add(records, len(records))
        return first + len(records)

    def _add(self, records: Records, training_count: int) -> None:
        words = pack(records).to(self.device, copy=True)
        look_ahead(words, self._td_lambda)
        self.dataset.add(words, training_count)

    def warm_up(self, recipe: Recipe) -> None:
        """Takes one step on dummy data, since PyTorch loads much of itself only on first use."""
        records = np.zeros(recipe.batch_size, RECORD)
        records["occupancy"] = 1 | 1 << 63
        records["nibbles"][:, 0] = piece_code(WHITE, KING) | piece_code(BLACK, KING) << 4
        model = Model(_starting_weights(None, recipe), self.device)
        descend(model, self._upload(records), replace(recipe, epochs=1))

    def train(self, start: Weights | None, recipe: Recipe) -> Training:
        records = self.dataset.training
        if len(records) == 0:
            raise TrainingError("too little data: training and validation need a game each")
        validation = self._upload(self.dataset.validation)
        model = Model(_starting_weights(start, recipe), self.device)
        loss_before = self._loss(model, validation, recipe)
        positions, seconds = descend(model, records, recipe)
        return Training(
            model.weights(),
            positions,
            seconds,
            training_loss=self._loss(model, _thin_out(records, VALIDATION_LIMIT), recipe),
            validation_loss=self._loss(model, validation, recipe),
            validation_loss_before=loss_before,
        )

    def evaluate(self, weights: Weights, records: Records) -> NDArray[np.float32]:
        """Returns the float model's evaluations, on the engine's scale."""
        with torch.no_grad():
            outputs = Model(weights, self.device).evaluate(self._upload(records))
        return (outputs * SCORE_SCALE).cpu().numpy()

    def _loss(self, model: Model, records: Tensor, recipe: Recipe) -> float:
        with torch.no_grad():
            totals = [
                model.loss(part, recipe.result_weight) * len(part)
                for part in torch.split(records, MEASURING_BATCH)
            ]
        return float(torch.stack(totals).sum()) / len(records)

    def _upload(self, records: Records) -> Tensor:
        return pack(records).to(self.device)


def _starting_weights(start: Weights | None, recipe: Recipe) -> Weights:
    random = np.random.default_rng(recipe.seed)
    weights = start or fresh_weights(recipe.width, random)
    return enlarge(weights, recipe.width, random)


def _thin_out(records: Tensor, limit: int) -> Tensor:
    stride = -(-len(records) // limit)
    return records.index_select(0, torch.arange(0, len(records), stride, device=records.device))


def _choose_device(name: str) -> torch.device:
    if name != "cpu" and torch.cuda.is_available():
        return torch.device("cuda")
    if name == "cuda":
        raise TrainingError("PyTorch finds no CUDA device")
    return torch.device("cpu")

"""Trains networks on the data that it has been given. The only way in to the PyTorch code."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from training import TrainingError
from training.batches import BatchDecoder
from training.dataset import VALIDATION_LIMIT, Dataset, pack
from training.descent import descend
from training.model import Model
from training.network import SCORE_SCALE, Weights
from training.neurons import fresh_weights, renew
from training.outcome import Training
from training.records import RECORD, Records, read_records, spread_sample
from training.settings import Recipe

MEASURING_BATCH = 8192
NEURON_SAMPLE = 16384
WIN_MODEL_SAMPLE = 500_000


class Trainer:
    def __init__(self, capacity: int, device_name: str, td_lambda: float = 0) -> None:
        self.device = _choose_device(device_name)
        # Half precision resolves 1/2048 in an activation, well inside the engine's 1/255.
        # bfloat16 would not.
        dtype = torch.float16 if self.device.type == "cuda" else torch.float32
        self._decode = BatchDecoder(self.device, dtype)
        self.dataset = Dataset(capacity, self.device, td_lambda)
        self.newest_sample: Records = np.empty(0, RECORD)

    def load(self, path: Path) -> None:
        records = read_records(path)
        if len(records):
            self.dataset.add(records)
            self.newest_sample = spread_sample(records, WIN_MODEL_SAMPLE)

    def warm_up(self, recipe: Recipe) -> None:
        """Takes one step on dummy data, since PyTorch loads much of itself only on first use."""
        records = np.zeros(recipe.batch_size, RECORD)
        records["occupancy"] = 1
        model = Model(fresh_weights(recipe.width, np.random.default_rng(0)), self.device)
        descend(model, self._decode, self._upload(records), replace(recipe, epochs=1))

    def train(self, start: Weights | None, recipe: Recipe) -> Training:
        records = self.dataset.training
        if len(records) == 0:
            raise TrainingError("too little data: training and validation need a game each")
        validation = self._upload(self.dataset.validation)
        model = Model(self.starting_weights(start, recipe), self.device)
        loss_before = self._loss(model, validation, recipe)
        positions, seconds = descend(model, self._decode, records, recipe)
        return Training(
            model.weights(),
            positions,
            seconds,
            training_loss=self._loss(model, _thin_out(records, VALIDATION_LIMIT), recipe),
            validation_loss=self._loss(model, validation, recipe),
            validation_loss_before=loss_before,
        )

    def starting_weights(self, start: Weights | None, recipe: Recipe) -> Weights:
        random = np.random.default_rng(recipe.seed)
        if start is None:
            return fresh_weights(recipe.width, random)
        with torch.no_grad():
            batch = self._decode(_thin_out(self.dataset.training, NEURON_SAMPLE))
            activations = Model(start, self.device).activations(batch).float()
        lowest, highest = activations.amin(dim=0).cpu(), activations.amax(dim=0).cpu()
        return renew(start, lowest.numpy(), highest.numpy(), recipe.width, random)

    def evaluate(self, weights: Weights, records: Records) -> NDArray[np.float32]:
        """Returns the float model's evaluations, on the engine's scale."""
        with torch.no_grad():
            outputs = Model(weights, self.device).evaluate(self._decode(self._upload(records)))
        return (outputs * SCORE_SCALE).cpu().numpy()

    def _loss(self, model: Model, records: Tensor, recipe: Recipe) -> float:
        with torch.no_grad():
            totals = [
                model.loss(self._decode(part), recipe.result_weight) * len(part)
                for part in torch.split(records, MEASURING_BATCH)
            ]
        return float(torch.stack(totals).sum()) / len(records)

    def _upload(self, records: Records) -> Tensor:
        return pack(records).to(self.device)


def _thin_out(records: Tensor, limit: int) -> Tensor:
    stride = -(-len(records) // limit)
    return records.index_select(0, torch.arange(0, len(records), stride, device=records.device))


def _choose_device(name: str) -> torch.device:
    if name != "cpu" and torch.cuda.is_available():
        return torch.device("cuda")
    if name == "cuda":
        raise TrainingError("PyTorch finds no CUDA device")
    return torch.device("cpu")

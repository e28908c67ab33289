"""The network in floating point, rounded on the way as the engine's is."""

import torch
from torch import Tensor
from torch.nn import functional

from training.dataset import field, unpack
from training.inputs import active_inputs
from training.kernels import outputs_on_gpu
from training.network import (
    ACTIVATION_MAX,
    PIECES_PER_BUCKET,
    SCORE_SCALE,
    STORAGE,
    WEIGHT_SCALE,
    Weights,
)
from training.records import WIN, count_pieces


class Factorised:
    """Weights that are the sum of a part that all buckets share, and one of each bucket's own.

    What is true of all buckets is so learnt from the positions of all.
    """

    def __init__(self, values: Tensor) -> None:
        shared = values.mean(0, keepdim=True)
        self.own, self.shared = (values - shared).requires_grad_(), shared.requires_grad_()

    def __call__(self) -> Tensor:
        return self.own + self.shared

    def clip(self, limit: float) -> None:
        self.own.clamp_(-limit - self.shared, limit - self.shared)


class Model:
    def __init__(self, weights: Weights, device: torch.device) -> None:
        inputs, bias, outputs, output_bias = (torch.tensor(each, device=device) for each in weights)
        self._inputs, self._outputs = Factorised(inputs), Factorised(outputs)
        self._bias, self._output_bias = bias.requires_grad_(), output_bias.requires_grad_()
        self.shared_parameters = [self._inputs.shared, self._outputs.shared, bias, output_bias]
        self.bucket_parameters = [self._inputs.own, self._outputs.own]

    def weights(self) -> Weights:
        return Weights(*(tensor.detach().cpu().numpy() for tensor in self._tensors()))

    def evaluate(self, records: Tensor) -> Tensor:
        """Returns the evaluations of packed records, in units of SCORE_SCALE."""
        find_outputs = outputs_on_gpu if records.is_cuda else outputs_on_cpu
        return find_outputs(records, *self._tensors())

    def loss(self, records: Tensor, result_weight: float) -> Tensor:
        targets = torch.sigmoid(field(records, "score", torch.int16) / SCORE_SCALE)
        if result_weight:
            targets = targets.lerp(field(records, "result", torch.uint8) / WIN, result_weight)
        return functional.mse_loss(torch.sigmoid(self.evaluate(records)), targets)

    def clip(self) -> None:
        with torch.no_grad():
            self._inputs.clip(_limit("inputs"))
            self._outputs.clip(_limit("output_weights"))
            self._bias.clamp_(-_limit("bias"), _limit("bias"))

    def _tensors(self) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        return self._inputs(), self._bias, self._outputs(), self._output_bias


def outputs_on_cpu(
    records: Tensor, inputs: Tensor, bias: Tensor, output_weights: Tensor, output_bias: Tensor
) -> Tensor:
    unpacked = unpack(records)
    owners, active = map(torch.from_numpy, active_inputs(unpacked, len(inputs)))
    starts = owners.bincount().cumsum(0) - owners.bincount()
    rows = _rounded(inputs.flatten(0, 1) * ACTIVATION_MAX)
    sums = functional.embedding_bag(active, rows, starts, mode="sum")
    neurons = functional.hardtanh(sums + _rounded(bias * ACTIVATION_MAX), 0, ACTIVATION_MAX)
    weights = _rounded(output_weights.flatten(1) * WEIGHT_SCALE) / (
        WEIGHT_SCALE * ACTIVATION_MAX**2
    )
    # Computing every bucket reads far less memory than gathering weights for each position.
    outputs = functional.linear(neurons.square().view(len(records), -1), weights, output_bias)
    buckets = torch.from_numpy((count_pieces(unpacked) - 1) // PIECES_PER_BUCKET)
    return outputs.gather(1, buckets[:, None])[:, 0]


def _limit(name: str) -> float:
    return STORAGE[name].limit / STORAGE[name].scale


def _rounded(steps: Tensor) -> Tensor:
    """The gradient passes as if nothing were rounded."""
    return (steps - steps.detach()) + steps.detach().round()

"""The network in floating point."""

import torch
from torch import Tensor
from torch.nn import functional

from training.batches import Batch
from training.network import OUTPUT_SCALE, SCORE_SCALE, WEIGHT_LIMIT, Weights


class Model:
    """Keeps its weights in single precision, and multiplies in the precision of its inputs."""

    def __init__(self, weights: Weights, device: torch.device) -> None:
        self.parameters = [
            torch.tensor(array, dtype=torch.float32, device=device).contiguous().requires_grad_()
            for array in weights
        ]
        self._feature_weights, self._feature_bias = self.parameters[:2]
        self._output_weights, self._output_bias = self.parameters[2:]
        # Tensors, so that pinning the output weights needs no second CUDA graph.
        self._output_floor = torch.full_like(self._output_weights, -WEIGHT_LIMIT)
        self._output_ceiling = torch.full_like(self._output_weights, WEIGHT_LIMIT)

    def weights(self) -> Weights:
        return Weights(*(parameter.detach().cpu().numpy().copy() for parameter in self.parameters))

    def activations(self, batch: Batch) -> Tensor:
        """Returns [positions * 2, width]: both perspectives go through one matrix product."""
        inputs = batch.inputs.flatten(0, 1)
        bias, weights = self._feature_bias.to(inputs.dtype), self._feature_weights.to(inputs.dtype)
        # hardtanh is a clamp whose gradient takes one kernel instead of four.
        return functional.hardtanh(torch.addmm(bias, inputs, weights), 0.0, 1.0).square()

    def evaluate(self, batch: Batch) -> Tensor:
        """Returns evaluations in units of SCORE_SCALE."""
        activations = self.activations(batch).view(len(batch.inputs), -1)
        # Computing every bucket reads far less memory than gathering weights for each position.
        weights = self._output_weights.flatten(1).to(activations.dtype)
        outputs = functional.linear(activations, weights).float() + self._output_bias
        return outputs.gather(1, batch.buckets).squeeze(1)

    def loss(self, batch: Batch, result_weight: float) -> Tensor:
        targets = torch.sigmoid(batch.scores / SCORE_SCALE).lerp(batch.results, result_weight)
        return functional.mse_loss(torch.sigmoid(self.evaluate(batch)), targets)

    def clip(self) -> None:
        with torch.no_grad():
            for parameter in (self._feature_weights, self._feature_bias, self._output_bias):
                parameter.clamp_(-WEIGHT_LIMIT, WEIGHT_LIMIT)
            self._output_weights.clamp_(self._output_floor, self._output_ceiling)

    def pin_output_weights(self) -> None:
        """From now on clip() holds them at the values that the network file can store."""
        rounded = (self._output_weights.detach() * OUTPUT_SCALE).round() / OUTPUT_SCALE
        self._output_floor.copy_(rounded)
        self._output_ceiling.copy_(rounded)

"""The network on a GPU, through kernels.cu. A CUDA graph can capture all of it."""

import ctypes
import subprocess
from functools import cache
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from training import TrainingError
from training.network import ACTIVATION_MAX, BUCKETS, WEIGHT_SCALE

PROJECT = Path(__file__).resolve().parents[2]
LIBRARY = "build/trainer-kernels.so"


@cache
def _library() -> ctypes.CDLL:
    made = subprocess.run(
        ["make", "-s", "-C", PROJECT, LIBRARY], capture_output=True, text=True, check=False
    )
    if made.returncode != 0:
        raise TrainingError(f"training on a GPU needs nvcc, to make {LIBRARY}:\n{made.stderr}")
    return ctypes.CDLL(str(PROJECT / LIBRARY))


def _launch(name: str, *arguments: Tensor | int) -> None:
    """Every argument is a 64-bit word: a count, or the address of a contiguous tensor."""
    words = [each.data_ptr() if isinstance(each, Tensor) else each for each in arguments]
    stream = torch.cuda.current_stream().cuda_stream
    if error := getattr(_library(), name)(*map(ctypes.c_uint64, (stream, *words))):
        raise TrainingError(f"the trainer's kernel {name} failed with CUDA error {error}")


class _Outputs(torch.autograd.Function):
    """The weights and their gradient are rows of `width`, in the order of the network's file."""

    @staticmethod
    def forward(context: Any, records: Tensor, *tensors: Tensor) -> Tensor:
        inputs, bias, output_weights, output_bias = tensors
        count, width = len(records), len(bias)
        lists = inputs.new_empty((count, _library().list_room()), dtype=torch.int32)
        lengths = lists.new_empty(count)
        buckets = lists.new_empty(count, dtype=torch.int64)
        _launch("list_rows", records.contiguous(), count, len(inputs), lists, lengths, buckets)
        steps = (inputs * ACTIVATION_MAX, bias * ACTIVATION_MAX, output_weights * WEIGHT_SCALE)
        rows = torch.cat([each.view(-1, width) for each in steps]).round_().to(torch.int16)
        accumulators, outputs = rows.new_empty(count, 2, width), output_bias[buckets]
        _launch("sum_rows", lists, lengths, count, rows, width, accumulators, outputs)
        context.save_for_backward(lists, lengths, buckets, rows, accumulators)
        context.shapes = [each.shape for each in steps]
        return outputs

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        lists, lengths, buckets, rows, accumulators = context.saved_tensors
        given, (count, _, width) = gradients[0].contiguous(), accumulators.shape
        slopes = accumulators.new_empty(2, *accumulators.shape, dtype=torch.bfloat16)
        _launch("find_slopes", lists, lengths, count, rows, width, accumulators, given, slopes)

        counts = lists.new_zeros(len(rows))
        _launch("sort_uses", lists, lengths, count, counts, 0)
        ends = counts.cumsum(0, dtype=torch.int32)
        uses = lists.new_empty(2 * lists.numel(), dtype=torch.int64)
        _launch("sort_uses", lists, lengths, count, ends - counts, uses)

        gradient = given.new_zeros(rows.numel())
        _launch("add_uses", uses, ends[-1:], count, slopes, width, gradient)
        parts = torch.split(gradient, [shape.numel() for shape in context.shapes])
        in_bucket = buckets == torch.arange(BUCKETS, device=buckets.device)[:, None]
        return None, *map(Tensor.view, parts, context.shapes), (given * in_bucket).sum(dim=1)


def outputs_on_gpu(records: Tensor, *tensors: Tensor) -> Tensor:
    """The same as model.outputs_on_cpu."""
    outputs: Tensor = _Outputs.apply(records, *tensors)
    return outputs

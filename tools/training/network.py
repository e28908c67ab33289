"""The network file: its layout, and the step between float and integer weights."""

import struct
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from training import TrainingError

MAGIC = b"GLSDNNUE"
VERSION = 1
HEADER = struct.Struct("<8s4I4i24x")

FEATURES = 768
BUCKETS = 8
PIECES_PER_BUCKET = 4
WIDTHS = (256, 512, 768, 1024)

FEATURE_SCALE = 255
OUTPUT_SCALE = 64
BIAS_SCALE = FEATURE_SCALE * OUTPUT_SCALE
SCORE_SCALE = 400
# Keeps activation * output weight within 16 bits, which the engine's vector code relies on.
WEIGHT_LIMIT = 1.98
OUTPUT_WEIGHT_LIMIT = 127

WIN_MODEL_MIN = 10
WIN_MODEL_MAX = 2000


@dataclass(frozen=True)
class WinModel:
    """P(win) = sigmoid((score - midpoint) / spread), with 2 pieces (few) and with 32 (many)."""

    midpoint_few: int = 100
    midpoint_many: int = 100
    spread_few: int = 100
    spread_many: int = 100


class Weights(NamedTuple):
    """A network's weights as real numbers."""

    feature_weights: NDArray[np.float32]  # [FEATURES, width]
    feature_bias: NDArray[np.float32]  # [width]
    output_weights: NDArray[np.float32]  # [BUCKETS, 2, width]; half 0 is the side to move
    output_bias: NDArray[np.float32]  # [BUCKETS]


@dataclass(frozen=True, eq=False)
class Network:
    """A network as the engine holds it, with the shapes of Weights."""

    feature_weights: NDArray[np.int16]
    feature_bias: NDArray[np.int16]
    output_weights: NDArray[np.int16]
    output_bias: NDArray[np.int32]
    win_model: WinModel

    @property
    def width(self) -> int:
        return len(self.feature_bias)


def quantise(weights: Weights, win_model: WinModel) -> Network:
    if not all(np.isfinite(array).all() for array in weights):
        raise TrainingError("the weights are not finite: training diverged")

    def rounded(array: NDArray[np.float32], scale: int) -> NDArray[np.float64]:
        return np.rint(np.clip(array.astype(np.float64), -WEIGHT_LIMIT, WEIGHT_LIMIT) * scale)

    return Network(
        rounded(weights.feature_weights, FEATURE_SCALE).astype(np.int16),
        rounded(weights.feature_bias, FEATURE_SCALE).astype(np.int16),
        rounded(weights.output_weights, OUTPUT_SCALE).astype(np.int16),
        rounded(weights.output_bias, BIAS_SCALE).astype(np.int32),
        win_model,
    )


def dequantise(network: Network) -> Weights:
    return Weights(
        (network.feature_weights / FEATURE_SCALE).astype(np.float32),
        (network.feature_bias / FEATURE_SCALE).astype(np.float32),
        (network.output_weights / OUTPUT_SCALE).astype(np.float32),
        (network.output_bias / BIAS_SCALE).astype(np.float32),
    )


def checksum(payload: bytes) -> int:
    words = np.frombuffer(payload, "<u2").astype(np.uint64)
    return int((words * np.arange(1, len(words) + 1, dtype=np.uint64)).sum()) % 2**32


def write_network(network: Network, path: Path) -> None:
    """Replaces the file in one step, so that a reader never sees half a network."""
    _check_ranges(network, path)
    words = (network.feature_weights, network.feature_bias, network.output_weights)
    payload = b"".join(array.astype("<i2").tobytes() for array in words)
    payload += network.output_bias.astype("<i4").tobytes()
    header = HEADER.pack(
        MAGIC, VERSION, network.width, BUCKETS, checksum(payload), *astuple(network.win_model)
    )
    partial = path.with_name(path.name + ".partial")
    partial.write_bytes(header + payload)
    partial.replace(path)


def read_network(path: Path) -> Network:
    content = path.read_bytes()
    if not content.startswith(MAGIC):
        raise TrainingError(f"{path}: not a Glissade network")
    if len(content) < HEADER.size:
        raise TrainingError(f"{path}: truncated inside the header")
    _, version, width, buckets, expected_checksum, *win_model = HEADER.unpack_from(content)
    if version != VERSION:
        raise TrainingError(f"{path}: network version {version}; only {VERSION} is supported")
    if width not in WIDTHS or buckets != BUCKETS:
        raise TrainingError(f"{path}: unsupported shape (width {width}, {buckets} buckets)")
    payload = content[HEADER.size :]
    layout = _payload_layout(width)
    if len(payload) != layout.itemsize:
        problem = "truncated" if len(payload) < layout.itemsize else "too long"
        size = HEADER.size + layout.itemsize
        raise TrainingError(f"{path}: {problem}: {len(content)} bytes instead of {size}")
    if checksum(payload) != expected_checksum:
        raise TrainingError(f"{path}: damaged: the checksum does not match")
    fields = np.frombuffer(payload, layout)[0]
    network = Network(
        fields["feature_weights"],
        fields["feature_bias"],
        fields["output_weights"],
        fields["output_bias"],
        WinModel(*win_model),
    )
    _check_ranges(network, path)
    return network


def _payload_layout(width: int) -> np.dtype[np.void]:
    return np.dtype(
        [
            ("feature_weights", "<i2", (FEATURES, width)),
            ("feature_bias", "<i2", (width,)),
            ("output_weights", "<i2", (BUCKETS, 2, width)),
            ("output_bias", "<i4", (BUCKETS,)),
        ]
    )


def _check_ranges(network: Network, path: Path) -> None:
    if network.width not in WIDTHS:
        raise TrainingError(f"{path}: the width is {network.width}, not one of {WIDTHS}")
    if np.abs(network.output_weights.astype(np.int32)).max() > OUTPUT_WEIGHT_LIMIT:
        raise TrainingError(f"{path}: an output weight is beyond {OUTPUT_WEIGHT_LIMIT}")
    if not all(WIN_MODEL_MIN <= value <= WIN_MODEL_MAX for value in astuple(network.win_model)):
        raise TrainingError(f"{path}: the win model is outside {WIN_MODEL_MIN}..{WIN_MODEL_MAX}")

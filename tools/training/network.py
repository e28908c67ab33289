"""The network file: its layout, and the step between float and integer weights."""

import struct
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from outputs import write_output
from training import TrainingError

MAGIC = b"GLSDNNUE"
KING_BUCKETS_OF_FORMAT = {1: 1, 2: 4}
HEADER = struct.Struct("<8s4I4i24x")

PIECE_SQUARES = 768
KING_BUCKETS = max(KING_BUCKETS_OF_FORMAT.values())
BUCKETS = 8
PIECES_PER_BUCKET = 4
WIDTHS = (256, 512, 768, 1024)

# What stands for 1 at each stage.
ACTIVATION_MAX = 255
WEIGHT_SCALE = 64
SCORE_SCALE = 400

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
    """A network as real numbers."""

    inputs: NDArray[np.float32]  # [king buckets, PIECE_SQUARES, width]
    bias: NDArray[np.float32]  # [width]
    output_weights: NDArray[np.float32]  # [BUCKETS, 2, width]
    output_bias: NDArray[np.float32]  # [BUCKETS]

    @property
    def width(self) -> int:
        return len(self.bias)


class Storage(NamedTuple):
    scale: int
    limit: int


# The bias and 32 pieces fit 16 bits, and so does a neuron times its output weight.
STORAGE = {
    "inputs": Storage(ACTIVATION_MAX, 2 * ACTIVATION_MAX),
    "bias": Storage(ACTIVATION_MAX, 2 * ACTIVATION_MAX),
    "output_weights": Storage(WEIGHT_SCALE, 127),
    "output_bias": Storage(ACTIVATION_MAX * WEIGHT_SCALE, 1 << 24),
}


@dataclass(frozen=True, eq=False)
class Network:
    """A network as its file holds it."""

    payload: NDArray[np.void]  # with no dimensions
    win_model: WinModel

    @property
    def width(self) -> int:
        return len(self["bias"])

    @property
    def king_buckets(self) -> int:
        return len(self["inputs"])

    def __getitem__(self, name: str) -> NDArray[np.int64]:
        """A view of one array of integers, named and arranged as in Weights."""
        integers: NDArray[np.int64] = self.payload[name]
        return integers


def blank_network(king_buckets: int, width: int, win_model: WinModel) -> Network:
    return Network(np.zeros((), _payload_layout(king_buckets, width)), win_model)


def quantise(weights: Weights, win_model: WinModel) -> Network:
    if not all(np.isfinite(array).all() for array in weights):
        raise TrainingError("the weights are not finite: training diverged")
    network = blank_network(len(weights.inputs), weights.width, win_model)
    for name, array in weights._asdict().items():
        scale, limit = STORAGE[name]
        network[name][...] = np.rint(array * scale).clip(-limit, limit)
    return network


def dequantise(network: Network) -> Weights:
    arrays = (network[name] / storage.scale for name, storage in STORAGE.items())
    return Weights(*(array.astype(np.float32) for array in arrays))


def checksum(payload: bytes) -> int:
    words = np.frombuffer(payload, "<u2").astype(np.uint32)
    return int((words * np.arange(1, len(words) + 1, dtype=np.uint32)).sum(dtype=np.uint32))


def write_network(network: Network, path: Path) -> None:
    _check_ranges(network, path)
    payload = network.payload.tobytes()
    [version] = (v for v, count in KING_BUCKETS_OF_FORMAT.items() if count == network.king_buckets)
    shape = (version, network.width, BUCKETS)
    header = HEADER.pack(MAGIC, *shape, checksum(payload), *astuple(network.win_model))
    write_output(path, header + payload)


def read_network(path: Path) -> Network:
    content = path.read_bytes()
    if not content.startswith(MAGIC):
        raise TrainingError(f"{path}: not a Glissade network")
    if len(content) < HEADER.size:
        raise TrainingError(f"{path}: truncated inside the header")
    _, version, width, buckets, expected_checksum, *win_model = HEADER.unpack_from(content)
    if version not in KING_BUCKETS_OF_FORMAT:
        raise TrainingError(f"{path}: network version {version}; only 1 and 2 are supported")
    if width not in WIDTHS or buckets != BUCKETS:
        raise TrainingError(f"{path}: unsupported shape (width {width}, {buckets} buckets)")
    payload = content[HEADER.size :]
    layout = _payload_layout(KING_BUCKETS_OF_FORMAT[version], width)
    if len(payload) != layout.itemsize:
        problem = "truncated" if len(payload) < layout.itemsize else "too long"
        size = HEADER.size + layout.itemsize
        raise TrainingError(f"{path}: {problem}: {len(content)} bytes instead of {size}")
    if checksum(payload) != expected_checksum:
        raise TrainingError(f"{path}: damaged: the checksum does not match")
    network = Network(np.frombuffer(payload, layout).reshape(()), WinModel(*win_model))
    _check_ranges(network, path)
    return network


def _payload_layout(king_buckets: int, width: int) -> np.dtype[np.void]:
    return np.dtype(
        [
            ("inputs", "<i2", (king_buckets, PIECE_SQUARES, width)),
            ("bias", "<i2", (width,)),
            ("output_weights", "<i2", (BUCKETS, 2, width)),
            ("output_bias", "<i4", (BUCKETS,)),
        ]
    )


def _check_ranges(network: Network, path: Path) -> None:
    if not all(WIN_MODEL_MIN <= value <= WIN_MODEL_MAX for value in astuple(network.win_model)):
        raise TrainingError(f"{path}: the win model is outside {WIN_MODEL_MIN}..{WIN_MODEL_MAX}")

"""The trainer, with python-chess as the independent reference for positions and features."""

import json
import os
import random
from dataclasses import astuple, replace
from pathlib import Path

import chess
import numpy as np
import pytest

pytest.importorskip("torch")

import torch

import train
from training import TrainingError, reference, zero
from training.budget import Costs, play_seconds_within
from training.dataset import Dataset, pack, split_off_validation
from training.descent import shuffled_batches
from training.engine import Engine, Games
from training.inputs import active_inputs
from training.model import Model
from training.network import Weights, WinModel, dequantise, quantise, read_network, write_network
from training.neurons import enlarge, fresh_weights
from training.records import ENDS_GAME, IS_EXACT, RECORD, read_records, to_fens
from training.settings import Recipe
from training.targets import look_ahead
from training.trainer import Trainer
from training.win_model import fit_win_model

ROOT = Path(__file__).resolve().parent.parent
ENGINE = Path(os.environ.get("GLISSADE", ROOT / "glissade"))
DATA_HEADER = b"GLSDDATA" + bytes([1, 0, 0, 0, 32, 0, 0, 0]) + bytes(16)
CPU = torch.device("cpu")
needs_engine = pytest.mark.skipif(not ENGINE.is_file(), reason="the engine is not built")


def formula(board):
    """Generation zero's function, straight from the board."""
    middle_game_share = (len(board.piece_map()) - 1) // 4 / 7
    total = zero.TEMPO
    for square, piece in board.piece_map().items():
        placed = piece.piece_type - 1, square if piece.color else chess.square_mirror(square)
        value = zero.middle_game_value(*placed) * middle_game_share
        value += zero.ending_value(*placed) * (1 - middle_game_share)
        total += value if piece.color == board.turn else -value
    return total


def features(board, colour):
    if colour == chess.BLACK:
        board = board.mirror()
    if chess.square_file(board.king(chess.WHITE)) >= 4:
        board = board.transform(chess.flip_horizontal)
    rank, file = divmod(board.king(chess.WHITE), 8)
    bucket = 3 if rank > 3 else 2 if rank > 1 else file > 1
    pieces = board.piece_map().items()
    return sorted(768 * bucket + piece_input(piece, square) for square, piece in pieces)


def piece_input(piece, square):
    return (piece.piece_type - 1) * 128 + (not piece.color) * 64 + square


def encode(board):
    pieces = sorted(board.piece_map().items())
    codes = [(not piece.color) * 8 + piece.piece_type for _, piece in pieces]
    nibbles = sum(code << 4 * slot for slot, code in enumerate(codes)).to_bytes(16, "little")
    score = round(formula(board))
    result = 1 + (score > 200) - (score < -200)
    labels = score.to_bytes(2, "little", signed=True) + bytes([result, not board.turn, 0, 0])
    ply = board.ply().to_bytes(2, "little")
    return board.occupied.to_bytes(8, "little") + nibbles + labels + ply


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    """Tensors this small gain nothing from threads, and lose much on a busy machine."""
    torch.set_num_threads(1)


@pytest.fixture(scope="module")
def boards():
    """Random games with many captures, so that every bucket occurs."""
    chooser = random.Random(1)
    positions = []
    for _ in range(60):
        board = chess.Board()
        while board.ply() < 120 and (moves := list(board.legal_moves)):
            board.push(max(chooser.choices(moves, k=8), key=board.is_capture))
            if chooser.random() < 0.5:
                positions.append(board.copy(stack=False))
    return positions


@pytest.fixture(scope="module")
def data(boards, tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "games.data"
    path.write_bytes(DATA_HEADER + b"".join(map(encode, boards)))
    return path


@pytest.fixture(scope="module")
def records(data):
    return read_records(data)


@pytest.fixture
def trainer(data, records):
    trainer = Trainer(len(records), "cpu")
    trainer.load(data)
    return trainer


@pytest.fixture(scope="module")
def network():
    """Every weight differs, and there are neurons below, between and above the bounds."""
    random = np.random.default_rng(1)
    deviations = (0.1, 0.1, 0.1, 0.1)
    alike = enlarge(fresh_weights(256, random), 256, random)
    arrays = (
        (array + random.normal(0, deviation, array.shape)).astype(np.float32)
        for array, deviation in zip(alike, deviations, strict=True)
    )
    return quantise(Weights(*arrays), WinModel(110, 220, 70, 140))


def test_network_file_round_trip(network, tmp_path):
    write_network(network, tmp_path / "net")
    loaded = read_network(tmp_path / "net")
    again = quantise(dequantise(loaded), loaded.win_model)
    assert again.payload.tobytes() == network.payload.tobytes()
    assert again.win_model == network.win_model


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda content: b"", "not a Glissade network"),
        (lambda content: DATA_HEADER + content, "not a Glissade network"),
        (lambda content: content[:40], "truncated"),
        (lambda content: content[:-1], "truncated"),
        (lambda content: content + b"\0", "too long"),
        (lambda content: content[:8] + b"\3" + content[9:], "version 3"),
        (lambda content: content[:12] + b"\1" + content[13:], "width 257"),
        (lambda content: content[:24] + b"\0" + content[25:], "win model"),
        (lambda content: content[:-1] + b"\x55", "checksum"),
    ],
)
def test_bad_network_is_refused_by_name(network, tmp_path, damage, message):
    path = tmp_path / "bad.nnue"
    write_network(network, path)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(TrainingError, match=rf"bad\.nnue: .*{message}"):
        read_network(path)


@pytest.mark.parametrize(
    "content", [b"1. e4 e5", DATA_HEADER[:20], b"GLSDDATA" + bytes(24), DATA_HEADER + bytes(32)]
)
def test_bad_data_is_refused_by_name(tmp_path, content):
    (tmp_path / "bad.data").write_bytes(content)
    with pytest.raises(TrainingError, match=r"bad\.data"):
        read_records(tmp_path / "bad.data")


def test_partial_last_record_is_ignored(data, records, tmp_path):
    (tmp_path / "cut.data").write_bytes(data.read_bytes()[:-5])
    assert np.array_equal(read_records(tmp_path / "cut.data"), records[:-1])


@pytest.mark.parametrize("td_lambda", [0.5, 0.9, 1.0])
def test_looking_ahead_equals_the_plain_recurrence(td_lambda):
    random = np.random.default_rng(5)
    games, expected = [], []
    for length in (1, 2, 400, 37, 1, 90):
        game = np.zeros(length, RECORD)
        game["ply"] = 8 + np.cumsum([0, *random.integers(1, 4, length - 1)])
        game["side"] = game["ply"] % 2
        game["score"] = random.integers(-900, 900, length)
        white_result = random.integers(3)
        game["result"] = np.where(game["side"], 2 - white_result, white_result)
        chance, later_ply, chances = white_result / 2, int(game["ply"][-1]) + 2, []
        for ply, side, score in game[["ply", "side", "score"]][::-1].tolist():
            searched = 1 / (1 + np.exp((score if side else -score) / 400))
            chance = searched + (chance - searched) * td_lambda ** (later_ply - ply)
            later_ply = ply
            chances.insert(0, 1 - chance if side else chance)
        games.append(game)
        expected += chances
    records = np.concatenate(games)
    look_ahead(pack(records), td_lambda)
    assert np.allclose(1 / (1 + np.exp(-records["score"] / 400)), expected, atol=1e-3)


def test_fens_match_python_chess(boards, records):
    expected = [f"{board.board_fen()} {'w' if board.turn else 'b'} - - 0 1" for board in boards]
    assert to_fens(records[::7]) == expected[::7]


def test_looking_ahead_stops_at_an_exact_score_and_at_the_end_of_a_game():
    records = np.zeros(5, RECORD)
    records["ply"], records["result"] = [0, 2, 4, 6, 8], 1
    records["score"] = [0, 1500, 0, 900, 900]
    records["flags"] = [0, IS_EXACT, ENDS_GAME, 0, 0]
    look_ahead(pack(records), 0.9)
    assert records["score"][0] > 500
    assert records["score"][1:3].tolist() == [1500, 0]


def test_inputs_match_python_chess(boards, records):
    owners, rows = active_inputs(records[::5], 4)
    for index, board in enumerate(boards[::5]):
        assert sorted(rows[owners == 2 * index]) == features(board, board.turn)
        assert sorted(rows[owners == 2 * index + 1]) == features(board, not board.turn)


@needs_engine
def test_generation_zero_computes_its_formula(records, tmp_path):
    write_network(zero.generation_zero(), tmp_path / "zero")
    scores = Engine(ENGINE).evaluate(tmp_path / "zero", to_fens(records[::3]))
    errors = scores - records["score"][::3]
    assert np.abs(errors).mean() < 4
    assert np.abs(errors).max() < 20


@needs_engine
def test_engine_matches_integer_reference(network, records, tmp_path):
    write_network(network, tmp_path / "net")
    scores = Engine(ENGINE).evaluate(tmp_path / "net", to_fens(records[::9]))
    assert scores == reference.evaluate(network, records[::9]).tolist()
    assert np.std(scores) > 50


def test_float_model_matches_integer_reference(network, trainer, records):
    floats = trainer.evaluate(dequantise(network), records[::9])
    assert np.abs(floats - reference.evaluate(network, records[::9])).max() < 2


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
@pytest.mark.parametrize("width", [256, 768])
def test_kernels_give_the_cpus_values_and_gradients(network, records, width):
    weights = enlarge(dequantise(network), width, np.random.default_rng(2))
    found = []
    for device in (CPU, torch.device("cuda")):
        model, batch = Model(weights, device), pack(records[:1001]).to(device)
        model.loss(batch, 0.3).backward()
        parameters = model.shared_parameters + model.bucket_parameters
        found.append([model.evaluate(batch), *(each.grad for each in parameters)])
    for on_cpu, on_gpu in zip(*found, strict=True):
        assert (on_cpu - on_gpu.cpu()).norm() < 0.02 * on_cpu.norm()


def test_validation_is_whole_games(records):
    training, validation = split_off_validation(records)
    assert len(training) + len(validation) == len(records)
    assert 0 < len(validation) < len(records) / 10
    assert validation["ply"][0] < training["ply"][-1]


def test_dataset_keeps_the_newest_records(records):
    dataset = Dataset(1000, CPU)
    added = []
    for file in np.split(records, [700, 1400, 1400, 2700]):
        training = split_off_validation(file)[0]
        dataset.add(pack(file), len(training))
        added += pack(training).tolist()
        assert sorted(dataset.training.tolist()) == sorted(added[-1000:])


def test_training_lowers_the_validation_loss(trainer):
    training = trainer.train(None, Recipe(width=256, epochs=2, batch_size=256, learning_rate=4e-3))
    assert training.validation_loss < training.validation_loss_before * 0.7


def test_enlarging_keeps_the_function(network, records):
    for small in (network, zero.generation_zero()):
        large = quantise(enlarge(dequantise(small), 512, np.random.default_rng(1)), WinModel())
        assert large["inputs"].shape == (4, 768, 512)
        assert large["inputs"][..., 256:].any(axis=1).all()
        before, after = (reference.evaluate(each, records[::30]) for each in (small, large))
        assert np.array_equal(before, after)


@pytest.mark.parametrize("count", [7, 1000, 1024])
def test_an_epoch_visits_each_record_once(count):
    batches = shuffled_batches(count, 1, CPU, seed=1)
    epochs = [[int(next(batches)) for _ in range(count)] for _ in range(2)]
    assert sorted(epochs[0]) == sorted(epochs[1]) == list(range(count))
    assert epochs[0] != epochs[1]


def test_win_model_fit_recovers_known_parameters():
    generator = np.random.default_rng(1)
    count = 300_000
    pieces, scores = generator.integers(2, 33, count), generator.normal(0, 300, count).round()
    midpoint, spread = np.interp(pieces, (2, 32), (250, 120)), np.interp(pieces, (2, 32), (60, 150))
    luck = scores + generator.logistic(0, spread)
    records = np.zeros(count, RECORD)
    records["occupancy"], records["score"] = 2**pieces - 1, scores
    records["result"] = 1 + (luck > midpoint) - (luck < -midpoint)
    assert astuple(fit_win_model(records)) == pytest.approx((250, 120, 60, 150), abs=4)


def test_elo():
    elo, error = Games(games=1000, wins=440, draws=400, losses=160).elo()
    assert (elo, error) == pytest.approx((100, 17), abs=0.5)


@pytest.mark.parametrize(("left", "play"), [(500, 30), (53, 36), (25, 15), (10, None)])
def test_last_generation_fits_the_time_left(left, play):
    assert play_seconds_within(left, Costs(play=30, training=10, overhead=5)) == play


def test_fit_and_wdl_commands(data, tmp_path, capsys):
    first, second, third = (str(tmp_path / name) for name in ("0.nnue", "1.nnue", "2.nnue"))
    fit = ["fit", str(data), "--epochs", "0.2", "--batch", "256", "--engine", str(ENGINE)]
    assert train.main(["zero", "-o", first]) == 0
    assert train.main([*fit, "--start", first, "--width", "512", "-o", second]) == 0
    write_network(replace(read_network(Path(second)), win_model=WinModel()), Path(second))
    assert train.main(["wdl", str(data), "--network", second, "-o", third]) == 0
    assert read_network(Path(third)).win_model.midpoint_many == pytest.approx(200, abs=20)
    assert train.main(["zero", "-o", third]) == 1
    assert "--overwrite" in capsys.readouterr().err
    assert train.main([*fit, "--start", third, "--width", "256", "-o", first, "--overwrite"]) == 1
    assert "cannot be narrowed" in capsys.readouterr().err


@needs_engine
def test_run_plays_trains_tests_and_continues(tmp_path):
    seconds = 6
    command = (
        f"run --minutes {seconds / 60} --play-seconds 0.5 --nodes 100 --window 3000 --epochs 1"
        " --finish-minutes 0.01 --batch 256 --test-games 4 --test-nodes 100"
        " --backend cpu --device cpu --threads 1"
    )
    write_network(zero.generation_zero(), tmp_path / "gen-004.nnue")  # left by an earlier run
    assert train.main([*command.split(), "--out", str(tmp_path), "--engine", str(ENGINE)]) == 0

    log = [json.loads(line) for line in (tmp_path / "log.jsonl").read_text().splitlines()]
    assert [entry["generation"] for entry in log] == list(range(5, 5 + len(log)))
    assert log[0]["test_games"] == 4
    assert log[-1]["total_positions"] == sum(entry["positions"] for entry in log)
    best = max([4] + [entry["generation"] for entry in log if entry["accepted"]])
    assert (tmp_path / "best.nnue").read_bytes() == (tmp_path / f"gen-{best:03}.nnue").read_bytes()


def test_a_growing_file_is_loaded_once_and_whole(data, records, tmp_path):
    growing, content = tmp_path / "growing.data", data.read_bytes()
    whole, in_parts = (Trainer(len(records), "cpu", td_lambda=0.8) for _ in range(2))
    loaded = in_parts.load_so_far(growing, 0)
    for size in (10, len(content) // 3, len(content) // 2):
        growing.write_bytes(content[:size])
        loaded = in_parts.load_so_far(growing, loaded)
    assert 0 < loaded < len(records) // 2
    in_parts.load(data, loaded)
    whole.load(data)
    count = min(len(whole.dataset.training), len(in_parts.dataset.training))
    assert count > loaded
    assert torch.equal(in_parts.dataset.training[:count], whole.dataset.training[:count])

"""The back ends on a real card, also when it fails. Skipped where there is none."""

import os
import random
import re

import chess
import pytest

from uci_client import MIDDLEGAME, ROOT, Client, cornered_king

FAULTY_PROGRAM = os.environ.get("GLISSADE_FAULTY", ROOT / "build/tests/glissade-faulty")

pytestmark = pytest.mark.usefixtures("gpu")


def gpu_reports(lines):
    return [line for line in lines if line.startswith("info string GPU")]


def set_up(client, **options):
    commands = (f"setoption name {name} value {value}" for name, value in options.items())
    return gpu_reports(client.sync(*commands))


def mates_of(answer):
    return {
        line.pv[0]: line.score
        for line in answer.final_lines
        if line.unit == "mate" and 0 < line.score <= 5
    }


def search_until(client, pattern):
    """Searches until a line matches, and returns the reports on the GPU up to the answer."""
    client.send(f"position fen {MIDDLEGAME}", "go infinite")
    lines = client.read_until(pattern)
    answer = client.answer("stop").check(chess.Board(MIDDLEGAME))
    return gpu_reports(lines + answer.lines)


@pytest.mark.parametrize("backend", ["gpu", "hybrid"])
def test_a_kernel_fault_in_mid_search_costs_no_move(backend):
    with Client("fault", program=FAULTY_PROGRAM) as client:
        set_up(client, Backend=backend)
        [report] = gpu_reports(client.search(MIDDLEGAME, "movetime 1000").lines)
        assert "has failed" in report and "CUDA error 700" in report
        later = client.search(chess.STARTING_FEN, "depth 8")
        assert later.best_line.depth == 8 and not gpu_reports(later.lines)


def test_a_kernel_that_does_not_end_costs_no_move():
    with Client("stall", program=FAULTY_PROGRAM) as client:
        set_up(client, Backend="gpu")
        [report] = search_until(client, "info string GPU")
        assert "has failed" in report
        assert client.search(chess.STARTING_FEN, "depth 8").best_line.depth == 8


def test_short_memory_gives_a_smaller_table():
    with Client("1500", program=FAULTY_PROGRAM) as client:
        [report] = set_up(client, GpuHash=4096, Backend="gpu")
        assert "all that its free memory allows" in report
        assert int(re.search(r"table of (\d+) MB", report)[1]) < 1500
        assert not gpu_reports(client.search(MIDDLEGAME, "depth 12").lines)


def test_no_memory_gives_the_cpu():
    with Client("100", program=FAULTY_PROGRAM) as client:
        [report] = set_up(client, Backend="gpu")
        assert "is not used" in report and "memory" in report
        assert client.search(MIDDLEGAME, "depth 8").best_line.depth == 8


@pytest.mark.parametrize("backend", ["gpu", "hybrid"])
def test_one_card_named_twice_searches_as_two(backend):
    with Client() as client:
        reports = set_up(client, GpuDevices="0,0", Backend=backend)
        assert len(reports) == 2 and all("warps" in report for report in reports)
        answer = client.search(MIDDLEGAME, "depth 13")
        assert answer.best_line.depth == 13
        assert not any("failed" in report for report in gpu_reports(answer.lines))


def test_a_shared_card_is_reported_once():
    with Client("--backend", "gpu") as first, Client("--backend", "gpu") as second:
        first.sync()
        second.sync("go infinite")
        lines = [line for _ in range(4) for line in first.search(MIDDLEGAME, "movetime 300").lines]
        second.answer("stop")
        [report] = gpu_reports(lines + first.sync())
        assert "shared with another process" in report


def test_the_warps_score_every_legal_move():
    board = chess.Board(MIDDLEGAME)
    with Client("--backend", "gpu") as client:
        set_up(client, MultiPV=256)
        answer = client.search(MIDDLEGAME, "depth 9")
        assert {info.pv[0] for info in answer.final_lines} == {m.uci() for m in board.legal_moves}
        assert not gpu_reports(answer.lines)


def test_a_card_proves_the_mates_that_a_thread_does():
    rng, lengths = random.Random(1), set()
    with Client() as on_card, Client() as on_thread:
        set_up(on_card, GpuHash=16, Backend="gpu", MultiPV=100)
        set_up(on_thread, Backend="cpu", MultiPV=100)
        for _ in range(6):
            fen = cornered_king(rng).fen()
            found, expected = (each.search(fen, "mate 5") for each in (on_card, on_thread))
            assert found.notices == expected.notices and mates_of(found) == mates_of(expected)
            lengths |= set(mates_of(found).values())
    assert 5 in lengths


def test_a_card_can_be_used_in_part():
    with Client() as client:
        [report] = set_up(client, GpuHash=16, GpuProcessors=2, GpuWarps=5, Backend="gpu")
        assert f" {5 * 3 + 1} warps" in report  # with their helpers, and the IO warp
        assert client.search(MIDDLEGAME, "depth 6").best_line.depth == 6

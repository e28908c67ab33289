"""All of gpu/, kernels included, on the stand-in for NVIDIA's driver in tests/gpu/emulated."""

import itertools
import json
import subprocess

import chess
import pytest

import test_gpu
from analysis_samples import CLASSICS, SCHOLAR
from test_gpu import gpu_reports, set_up
from uci_client import MATE_IN_ONE, MIDDLEGAME, PROGRAM, Client, error_of, output_of, run_program

MORE_CALLS_THAN_ANY_RUN = 1000

pytestmark = pytest.mark.usefixtures("emulated_card")

test_a_kernel_fault = test_gpu.test_a_kernel_fault_in_mid_search_costs_no_move
test_a_kernel_that_does_not_end = test_gpu.test_a_kernel_that_does_not_end_costs_no_move
test_short_memory = test_gpu.test_short_memory_gives_a_smaller_table
test_mate_proofs = test_gpu.test_a_card_proves_the_mates_that_a_thread_does
test_a_part_of_a_card = test_gpu.test_a_card_can_be_used_in_part


def on_both(*arguments, stdin=""):
    return [output_of(*arguments, "--backend", name, stdin=stdin) for name in ("gpu", "cpu")]


@pytest.mark.parametrize("limit", [("--depth", 3), ("--nodes", 300, "--multipv", 2)])
def test_warps_annotate_as_threads_do(limit):
    on_gpu, on_cpu = on_both("analyse", CLASSICS, *limit)
    assert on_gpu == on_cpu


def test_a_small_card_gets_a_small_table_and_shorter_stacks():
    with Client() as client:
        [report] = set_up(client, Backend="gpu", GpuWarps=8)
    assert report.endswith(f" {2 * 8 * 3 + 1} warps, a table of {2048 // 16} MB")


def test_perft():
    [line] = output_of("perft", "--depth", 5, "--backend", "gpu")
    assert line.startswith("4865609 nodes")


def test_the_nearest_positions_are_the_same(tmp_path):
    output_of("index", CLASSICS, "--cache", tmp_path / "cache")
    on_gpu, on_cpu = on_both("similar", "--cache", tmp_path / "cache", "--fen", MIDDLEGAME)
    assert on_gpu == on_cpu and len(on_gpu) > 2


def test_selftest_up_to_its_millions_of_boards():
    command = ["stdbuf", "-oL", PROGRAM, "selftest", "--backend", "gpu", "--depth", "2"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        text = "".join(itertools.takewhile(lambda line: "nearest" not in line, process.stdout))
        is_running = process.poll() is None
        process.kill()
    assert is_running and "a warp plays the same games" in text and "FAILED" not in text


def test_teams_solve_few_positions():
    limit = ("--time", 0.5, "--backend", "gpu", "--format", "jsonl")
    [line] = output_of("analyse", "-", *limit, stdin=MATE_IN_ONE)
    assert json.loads(line)["bestmove"] == "g1g8"


def test_a_review_on_the_card_marks_a_blunder():
    assert "Nf6 $4" in " ".join(
        output_of("analyse", "-", "--time", 1, "--backend", "gpu", stdin=SCHOLAR)
    )


@pytest.mark.parametrize("backend", ["gpu", "hybrid"])
def test_two_cards_search(monkeypatch, backend):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0,1")
    with Client() as client:
        reports = set_up(client, GpuHash=16, GpuDevices="all", Backend=backend)
        assert len(reports) == 2 and all("warps" in report for report in reports)
        answer = client.search(MIDDLEGAME, "depth 8")
        assert answer.best_line.depth == 8 and not gpu_reports(answer.lines)


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [
        ("EMULATED_CUDA_VERSION", "10020", "too old: it runs CUDA 10.2"),
        ("CUDA_VISIBLE_DEVICES", "", "CUDA error 100"),
    ],
)
def test_a_driver_that_cannot_serve_is_explained(monkeypatch, variable, value, cause):
    monkeypatch.setenv(variable, value)
    assert cause in "".join(output_of("devices"))
    assert cause in error_of("perft", "--depth", 1, "--backend", "gpu")


@pytest.mark.parametrize(
    "command", [("analyse", "-", "--depth", 2), ("perft", "--depth", 4)], ids=lambda words: words[0]
)
def test_a_command_fails_cleanly_at_each_call_of_the_driver(monkeypatch, command):
    for calls in range(MORE_CALLS_THAN_ANY_RUN):
        monkeypatch.setenv("EMULATED_CALLS", str(calls))
        result = run_program(*command, "--backend", "gpu", stdin=SCHOLAR)
        if result.returncode == 0:
            break
        assert "CUDA error 700" in result.stderr
    assert calls > 5 and ("Qxf7#" in result.stdout or result.stdout.startswith("197281 "))


@pytest.mark.parametrize("calls", range(0, 40, 3))
def test_a_card_that_is_lost_at_any_call_costs_no_move(monkeypatch, calls):
    monkeypatch.setenv("EMULATED_CALLS", str(calls))
    with Client() as client:
        set_up(client, Hash=1, GpuHash=16, Backend="gpu")
        assert client.search(chess.STARTING_FEN, "depth 5").best_line.depth == 5

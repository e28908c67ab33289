"""Outside test data, which is not part of the repository: UCI cases and perft suites."""

import json
import re
import subprocess
import sys
from itertools import accumulate

import pytest

from uci_client import BACKEND, PROGRAM, SANITIZED, SHARED, output_of

CASES = SHARED / "uci" / "cases.jsonl"
PERFT_FILES = sorted((SHARED / "data" / "perft").glob("*.epd"))
CASES_PATIENCE_SECONDS = 900
# Each file is checked from its smallest counts up, to about this many nodes in all.
CPU_NODE_BUDGET = 3_000_000 if SANITIZED else 30_000_000
GPU_NODE_BUDGET = 1_000_000_000

pytestmark = pytest.mark.skipif(not SHARED.is_dir(), reason=f"there is no {SHARED}")


def test_uci_cases(tmp_path):
    # A sanitizer cannot run in the small address space that this case sets.
    left_out = {"hash-too-large"} if SANITIZED else set()
    lines = [line for line in CASES.read_text().splitlines() if line.strip()]
    chosen = [line for line in lines if json.loads(line)["name"] not in left_out]
    path = tmp_path / "cases.jsonl"
    path.write_text("\n".join(chosen))
    result = subprocess.run(
        [sys.executable, CASES.with_name("run_cases.py"), path, PROGRAM, "--backend", BACKEND],
        capture_output=True,
        text=True,
        timeout=CASES_PATIENCE_SECONDS,
    )
    assert result.stdout == f"{len(chosen)} passed, 0 failed\n", result.stdout + result.stderr


def check_perft_file(path, backend, budget):
    counts = sorted(int(count) for count in re.findall(r"; *D\d+ +(\d+)", path.read_text()))
    max_nodes = next(
        (count for count, total in zip(counts, accumulate(counts), strict=True) if total > budget),
        counts[-1],
    )
    variant = ["--chess960"] if "960" in path.name else []
    lines = output_of("perft", path, "--backend", backend, "--max-nodes", max_nodes, *variant)
    assert lines == [f"{sum(count <= max_nodes for count in counts)} passed, 0 failed"]


@pytest.mark.parametrize("path", PERFT_FILES, ids=lambda path: path.name)
def test_perft_file_on_the_cpu(path):
    check_perft_file(path, "cpu", CPU_NODE_BUDGET)


@pytest.mark.parametrize("path", PERFT_FILES, ids=lambda path: path.name)
def test_perft_file_on_the_gpu(gpu, path):
    check_perft_file(path, "gpu", GPU_NODE_BUDGET)

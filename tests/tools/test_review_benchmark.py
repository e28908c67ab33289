"""tools/review_benchmark.py, with Glissade as the other engine."""

import json
import subprocess
import sys

import pytest

from analysis_samples import SCHOLAR, games_in
from uci_client import PROGRAM, ROOT, SANITIZED, TIMEOUT_SECONDS

pytestmark = pytest.mark.skipif(SANITIZED, reason="a tool would show a sanitizer nothing more")

ENGINE = ("--engine", PROGRAM, "--processes", 1, "--nodes", 3000)


def benchmark(*arguments):
    command = [sys.executable, ROOT / "tools" / "review_benchmark.py", *map(str, arguments)]
    return subprocess.check_output(command, text=True, timeout=TIMEOUT_SECONDS).splitlines()


def test_a_reference_has_a_score_for_each_position_that_has_a_move(tmp_path):
    games, reference = tmp_path / "games.pgn", tmp_path / "reference.pgn"
    games.write_text(SCHOLAR)
    benchmark("reference", games, "-o", reference, "--games", 1, *ENGINE)
    [game] = games_in(reference.read_bytes())
    *_, before_mate, mated = nodes = [game, *game.mainline()]
    assert [node for node in nodes if node.eval() is None] == [mated]
    assert before_mate.eval().white().mate() == 1


def test_marks_are_counted_against_the_reference(tmp_path):
    reference, analysis = tmp_path / "reference.pgn", tmp_path / "marks.jsonl"
    # The moves lose about 0, 18, 18 and 4.6 points.
    scores = "{[%eval 0]} 1. a3 {[%eval 0]} a6 {[%eval 2]} 2. b3 {[%eval 0]} b6 {[%eval 0.5]} *"
    reference.write_text(scores)
    lines = [{"game": 1, "ply": ply} for ply in range(5)]
    for ply in (0, 1, 3):
        lines[ply]["judgement"] = "mistake"
    analysis.write_text("\n".join(map(json.dumps, lines)))
    confirmed, found = benchmark("marks", reference, analysis)
    assert confirmed.endswith("2 of 3 (67%)") and found.endswith("1 of 2 (50%)")
    confirmed, found = benchmark("marks", reference, reference)
    assert confirmed.endswith("2 of 2 (100%)") and found.endswith("2 of 2 (100%)")


def test_a_puzzle_needs_the_same_move_and_a_lead(tmp_path):
    one_way, two_ways = "4k3/8/8/3q4/4P3/8/8/R3K3 w - -", "6k1/5ppp/8/8/8/8/8/RR4K1 w - -"
    puzzles = [f"{one_way} bm exd5;", f"{one_way} bm e5;"]
    puzzles += [f"{two_ways} bm {mate};" for mate in ("Ra8#", "Rb8#")]
    (tmp_path / "puzzles.epd").write_text("\n".join(puzzles))
    same, clear = benchmark("puzzles", tmp_path / "puzzles.epd", *ENGINE)
    assert same.endswith("2 of 4 (50%)") and clear.endswith("1 of 4 (25%)")

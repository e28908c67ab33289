"""The tools that test play: tools/suite.py and tools/endings.py."""

import random
import shlex
import sys

import chess
import chess.syzygy
import pytest

import ending_scores
import endings
import suite
from uci_client import PROGRAM, ROOT

GLISSADE = shlex.join([PROGRAM, "--backend", "cpu"])
FAKE = shlex.join([sys.executable, "-S", str(ROOT / "tests" / "tools" / "fake_engine.py")])
BACK_RANK = "6k1/5ppp/8/8/8/8/8/R3K3 w - -"
START = chess.Board().epd()


@pytest.fixture
def run_suite(tmp_path, capsys):
    def run(text, *flags, engine=GLISSADE):
        path = tmp_path / "suite.epd"
        path.write_bytes(text.encode())
        status = suite.main([engine, str(path), "--nodes", "1000", *flags])
        return status, capsys.readouterr()

    return run


@pytest.mark.parametrize("tool", [suite, endings])
def test_help(tool, capsys):
    with pytest.raises(SystemExit, match="0"):
        tool.main(["--help"])
    assert "docs/suites.md" in capsys.readouterr().out


# ---- suite.py


def test_go_mate_takes_only_the_short_mates_and_ends_with_them(tmp_path, capsys):
    path = tmp_path / "suite.epd"
    path.write_text(f"{BACK_RANK} dm 1;\n{START} dm 9;\n{START} bm e4;\n{START} dm 2;\n")
    assert suite.main([GLISSADE, str(path), "--movetime", "3600000", "--go-mate", "2"]) == 0
    assert capsys.readouterr().out.startswith("1 of 2 mates found")


@pytest.mark.parametrize("concurrency", ["1", "2"])
def test_moves_and_mates_are_counted(run_suite, concurrency):
    operations = ["bm Ra8#;", "am Ra8#;", "am Ra7;", "dm 1;", 'dm 2; id "wrong";']
    text = "".join(f"{BACK_RANK} {each}\n" for each in operations)
    status, output = run_suite(text, "--unsolved", "--concurrency", concurrency)
    unsolved, fault, *summary = output.out.splitlines()
    assert (status, unsolved) == (1, "line 2: not solved")
    assert fault.startswith("wrong: claims a mate shorter than the known 2")
    assert summary == [
        "2 of 3 solved",
        "2 of 2 mates found, 1 at the known length",
        "1 of 5 positions with faults",
    ]


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_suite_is_read_as_people_save_it(run_suite, newline):
    lines = [f"\ufeff{BACK_RANK} bm Ra8#;", "", "  # note", f" {BACK_RANK} 3 40 bm Ra7 Ra8 ", "\t"]
    status, output = run_suite(newline.join([*lines, f"{BACK_RANK} 0 1; bm a1a8;"]))
    assert (status, output.out) == (0, "3 of 3 solved\n0 of 3 positions with faults\n")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "holds no positions"),
        ("1. e4", "line 2: expected placement"),
        (BACK_RANK, "line 2: there is no bm, am or dm"),
        (f"{BACK_RANK} bm Rb8;", "line 2: illegal san: 'Rb8'"),
        (f"{BACK_RANK} dm soon;", "line 2: "),
        (f"{BACK_RANK} dm 0;", "line 2: dm needs a whole number"),
        ("8/8/8/8/8/8/8/R3K3 w - - dm 1;", "line 2: impossible position: missing king"),
    ],
)
def test_a_bad_suite_is_refused_with_its_line(run_suite, line, cause):
    status, output = run_suite(f"\n{line}\n")
    assert (status, output.out) == (1, "")
    assert output.err.startswith("suite.py: error: ") and cause in output.err


def test_an_engine_that_does_not_start_is_an_error(run_suite, tmp_path):
    status, output = run_suite(f"{BACK_RANK} dm 1;", engine=str(tmp_path / "absent"))
    assert status == 1 and "cannot start" in output.err


@pytest.mark.parametrize("fault", ["crash", "move", "pv"])
def test_a_fault_is_reported_and_the_suite_goes_on(run_suite, fault):
    status, output = run_suite(f"{START} bm Nf3;\n" * 2, f"--option=Fault={fault}", engine=FAKE)
    assert status == 1 and output.out.endswith("2 of 2 positions with faults\n")


@pytest.mark.parametrize(
    ("claim", "is_false"),
    [
        ("mate 1 pv a1a8", False),
        ("mate 1 pv a1a7", True),
        ("mate 2 pv a1a8", True),
        ("mate 1 pv a1b8", True),
        ("mate -3 pv a1a7", True),
        ("mate 1 upperbound pv a1a7", False),
        ("mate 3 lowerbound pv a1a7", False),
        ("cp 500 pv a1a7", False),
    ],
)
def test_claims_of_mate_are_checked(claim, is_false):
    fault = suite.false_claim(chess.Board(BACK_RANK), 1, f"info depth 1 score {claim}")
    assert (fault is not None) == is_false


# ---- endings.py


def test_random_positions_cover_every_ending():
    generator = random.Random(1)
    boards = [endings.random_position(generator) for _ in range(300)]
    assert all(board.is_valid() and board.legal_moves for board in boards)
    names = {chess.syzygy.normalize_tablename(chess.syzygy.calc_key(board)) for board in boards}
    assert names == set(endings.ENDINGS)


def play_endings(attacker, folder, *flags):
    counts = ["--endings", "2", "--movetime", "1"]
    return endings.main([attacker, GLISSADE, "--syzygy", str(folder), *counts, *flags])


def test_conversions_are_counted(syzygy, capsys):
    assert play_endings(GLISSADE, syzygy, f"--option1=SyzygyPath={syzygy}") == 0
    assert capsys.readouterr().out == "2 of 2 endings converted\n"


def test_a_failure_to_convert_is_shown(syzygy, capsys):
    assert play_endings(FAKE, syzygy, "--option1=Fault=crash") == 1
    output = capsys.readouterr().out
    assert output.count("not converted (crash): ") == 2 and "[FEN " in output
    assert output.endswith("0 of 2 endings converted\n")


def test_missing_tables_are_an_error(tmp_path, capsys):
    assert play_endings(GLISSADE, tmp_path) == 1
    assert "must hold all the tables" in capsys.readouterr().err
    assert play_endings(GLISSADE, tmp_path / "absent") == 1
    assert "absent: No such file or directory" in capsys.readouterr().err


# ---- ending_scores.py


@pytest.mark.parametrize(
    ("score", "wdl", "right"),
    [
        (200, 2, True),
        (199, 2, False),
        (-200, -2, True),
        (900, -2, False),
        (75, 1, True),
        (-76, 0, False),
    ],
)
def test_a_score_is_right_in_the_band_of_its_outcome(score, wdl, right):
    assert ending_scores.is_right(score, wdl) == right


def test_most_endings_are_judged_right(syzygy, capsys):
    flags = ["--syzygy", str(syzygy), "--positions", "40", "--option", "Hash=1"]
    assert ending_scores.main([GLISSADE, *flags]) == 0
    assert int(capsys.readouterr().out.split()[0]) >= 36

"""`uci` and `setoption`: every option but the tablebases'."""

import re

import chess
import pytest

from uci_client import (
    MATE_IN_ONE,
    MIDDLEGAME,
    ROOT,
    Client,
    legal_moves,
    needs_plain_build,
    output_of,
)

NETWORK = ROOT / "engine" / "eval" / "default.nnue"
MANY_MOVES = "3Q4/1Q4Q1/4Q3/2Q4R/Q4Q2/3Q4/1Q4Rp/1K1BBNNk w - - 0 1"
OPTION = re.compile(r"option name (.+) type (\w+)(?: default (\S+))?(?: min (\d+) max (\d+))?.*")
OPTION_TYPES = {
    "combo": {"Backend"},
    "button": {"Clear Hash"},
    "check": {"Ponder", "UCI_Chess960", "UCI_ShowWDL", "UCI_LimitStrength", "Syzygy50MoveRule"},
    "string": {"GpuDevices", "SyzygyPath", "EvalFile", "CacheFile", "Debug Log File"},
    "spin": {"GpuHash", "GpuWarps", "GpuProcessors", "Threads", "Hash", "MultiPV", "Move Overhead"}
    | {"UCI_Elo"}
    | {"Skill Level", "SyzygyProbeLimit", "CacheLimit"},
}


def announced_options(engine):
    lines = engine.sync("uci")
    assert lines[0] == f"id name {output_of('--version')[0]}" and lines[-1] == "uciok"
    return [OPTION.fullmatch(line).groups() for line in lines if line.startswith("option")]


def evaluation(engine):
    return engine.sync(f"position fen {MIDDLEGAME}", "eval")[-1]


def test_every_option_is_announced_and_takes_its_default(engine):
    options = announced_options(engine)
    for kind, names in OPTION_TYPES.items():
        assert names <= {name for name, announced, *_ in options if announced == kind}
    for name, kind, default, least, most in options:
        assert kind != "spin" or int(least) <= int(default) <= int(most)
        value = f" value {default}" if default else ""
        assert engine.notices(f"setoption name {name}{value}") == ""
    engine.search(MIDDLEGAME, "depth 3")


def test_flags_preset_the_defaults():
    with Client("uci", "--backend", "CPU", "--threads", "3") as engine:
        defaults = {name: default for name, _, default, *_ in announced_options(engine)}
    assert (defaults["Backend"], defaults["Threads"]) == ("cpu", "3")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "there is no option"),
        ("name Contempt value 10", "there is no option 'Contempt'"),
        ("name Hash", "Hash needs a number"),
        ("name Hash value 16MB", "needs a number, not '16MB'; it stays 4"),
        ("name Hash value 33000000", "the table keeps its size"),
        ("name Threads value -2", "Threads runs from 1 to 1024; it is now 1"),
        ("name MultiPV value 0", "MultiPV runs from 1 to 256; it is now 1"),
        ("name Ponder value perhaps", "needs 'true' or 'false'"),
        ("name Backend value cuda", "auto, cpu, gpu or hybrid"),
        ("name GpuDevices value first", "the same GPUs stay"),
        pytest.param(f"name EvalFile value {'x' * 5000}", "limited to", id="long path"),
    ],
)
def test_a_bad_setting_is_named_and_play_goes_on(lasting_engine, text, complaint):
    assert complaint in lasting_engine.notices(f"setoption {text}")
    lasting_engine.search(MIDDLEGAME, "depth 2")


def test_names_ignore_case_and_spacing(engine):
    assert (
        engine.notices("SetOption NAME  multi pv\tVALUE 2 ", "setoption name MoveOverhead value 5")
        == ""
    )
    assert len(engine.search(MIDDLEGAME, "depth 2").final_lines) == 2


@pytest.mark.parametrize(("fen", "lines"), [(MIDDLEGAME, 3), (MIDDLEGAME, 256), (MANY_MOVES, 256)])
def test_multipv_ranks_different_moves(engine, fen, lines):
    engine.set_option("MultiPV", lines)
    final = engine.search(fen, "depth 3").final_lines
    expected = min(lines, len(legal_moves(chess.Board(fen))))
    assert [line.rank for line in final] == list(range(1, expected + 1))
    assert len({line.pv[0] for line in final}) == expected
    scores = [line.score for line in final if line.unit == "cp" and line.depth == final[0].depth]
    assert scores == sorted(scores, reverse=True)


def test_wdl_is_shown_only_on_request_and_adds_up(engine):
    assert engine.search(MIDDLEGAME, "depth 3").best_line.wdl == []
    engine.set_option("UCI_ShowWDL", "true")
    assert {sum(info.wdl) for info in engine.search(MIDDLEGAME, "depth 3").infos} == {1000}
    assert engine.search(MATE_IN_ONE, "depth 3").best_line.wdl == [1000, 0, 0]


@pytest.mark.parametrize("forget", ["ucinewgame", "setoption name Clear Hash"])
def test_forgetting_makes_a_cpu_search_repeat_itself(engine, forget):
    engine.set_option("Backend", "cpu")
    first = engine.search(MIDDLEGAME, "depth 7").best_line
    assert engine.search(MIDDLEGAME, "depth 7").best_line.nodes != first.nodes
    engine.sync(forget)
    again = engine.search(MIDDLEGAME, "depth 7").best_line
    assert (again.nodes, again.score, again.pv) == (first.nodes, first.score, first.pv)


def test_move_overhead_comes_off_the_clock(engine):
    """Were the overhead ignored, most of the five seconds would go into this last move."""
    engine.set_option("Move Overhead", 5000)
    assert engine.search(MIDDLEGAME, "wtime 5000 btime 5000 movestogo 1").best_line.time < 1500


@pytest.mark.parametrize("threads", [4, pytest.param(1024, marks=needs_plain_build)])
def test_threads_can_be_added_and_taken_away(engine, threads):
    for count in (threads, 1):
        engine.set_option("Threads", count)
        assert engine.search(MIDDLEGAME, "movetime 20").notices == ""


def test_gpu_settings_can_change_between_searches(engine):
    for name, value in [("GpuWarps", 8), ("GpuHash", 16), ("GpuDevices", "all")]:
        engine.set_option(name, value)
        assert engine.search(MIDDLEGAME, "depth 5").notices == ""


@pytest.mark.parametrize(
    "settings",
    [
        {"Skill Level": 0},
        {"Skill Level": 10, "MultiPV": 2},
        {"UCI_LimitStrength": "true", "UCI_Elo": 1000},
    ],
)
def test_weaker_play_is_legal(engine, settings):
    for name, value in settings.items():
        engine.set_option(name, value)
    board = chess.Board(MIDDLEGAME)
    while board.ply() < 40 and not board.is_game_over():
        answer = engine.search(board.fen(), "depth 4")
        assert len(answer.final_lines) <= settings.get("MultiPV", 1)
        board.push_uci(answer.move)


def test_the_debug_log_has_both_sides_until_it_is_closed(engine, tmp_path):
    log = tmp_path / "value of a log.txt"
    log.write_text("earlier\n")
    engine.set_option("Debug Log File", f'"{log}"')
    refusal = engine.notices(f"setoption name Debug Log File value {tmp_path}/no/log")
    assert "cannot write the log" in refusal
    answer = engine.search(MIDDLEGAME, "depth 1")
    engine.set_option("Debug Log File", "<empty>")
    engine.sync("d")
    lines = log.read_text().splitlines()
    assert {"earlier", ">> go depth 1", f"<< {answer.lines[-1]}"} <= set(lines)
    assert ">> d" not in lines


def with_other_output_bias(network):
    """The last 32-bit word is an output's bias; the checksum weighs each 16-bit word by place."""
    header_bytes, checksum_at = 64, 20
    changed = bytearray(network)
    changed[-3] ^= 0x40
    words = memoryview(changed)[header_bytes:].cast("H")
    checksum = sum(place * word for place, word in enumerate(words, 1)) % 2**32
    changed[checksum_at : checksum_at + 4] = checksum.to_bytes(4, "little")
    return changed


def test_a_refused_network_leaves_the_current_one(engine, tmp_path):
    network, built_in = NETWORK.read_bytes(), evaluation(engine)
    (tmp_path / "other.nnue").write_bytes(with_other_output_bias(network))
    engine.set_option("EvalFile", tmp_path / "other.nnue")
    current = evaluation(engine)
    assert current != built_in
    damaged = {
        "not a Glissade network": b"another engine's network",
        "truncated": network[:-100],
        "too long": network + b"\n",
        "checksum": network[:1000] + bytes([network[1000] ^ 1]) + network[1001:],
    }
    for index, contents in enumerate(damaged.values()):
        (tmp_path / str(index)).write_bytes(contents)
    for name, cause in [*enumerate(damaged), ("missing", "No such file"), ("", "Is a directory")]:
        notice = engine.notices(f"setoption name EvalFile value {tmp_path}/{name}")
        assert cause in notice and "the current network stays" in notice
        assert evaluation(engine) == current
    engine.search(MIDDLEGAME, "depth 3")
    engine.set_option("EvalFile", "")
    assert evaluation(engine) == built_in


def test_a_network_that_is_named_again_is_read_again(engine, tmp_path):
    path, built_in = tmp_path / "best.nnue", evaluation(engine)
    path.write_bytes(with_other_output_bias(NETWORK.read_bytes()))
    engine.set_option("EvalFile", path)
    path.write_bytes(NETWORK.read_bytes())
    engine.set_option("Hash", 2)
    assert evaluation(engine) != built_in
    engine.set_option("EvalFile", path)
    assert evaluation(engine) == built_in


def test_eval_agrees_with_the_subcommand(lasting_engine):
    pattern = r".*: cp -?\d+ wdl (\d+) (\d+) (\d+) network (-?\d+)"
    *chances, raw = re.fullmatch(pattern, evaluation(lasting_engine)).groups()
    assert sum(map(int, chances)) == 1000
    assert output_of("eval", "-", stdin=MIDDLEGAME) == [raw]


@pytest.mark.parametrize(("backend", "count"), [("cpu", 0), ("auto", 1), ("gpu", 1), ("hybrid", 1)])
def test_a_missing_gpu_is_explained_once(no_gpu, backend, count):
    with Client() as engine:
        lines = engine.sync("uci", f"setoption name Backend value {backend}")
        for _ in range(2):
            lines += engine.sync("ucinewgame") + engine.search(MIDDLEGAME, "depth 4").lines
    notices = [line for line in lines if line.startswith("info string")]
    assert len(notices) == count
    assert all(re.fullmatch("info string GPU 0 is not used: .+", line) for line in notices)

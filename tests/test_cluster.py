"""Real mpirun jobs on this machine. GLISSADE_CLUSTER_PROGRAM names the program.

They use the first mpirun on the PATH, which must belong to the program's Open MPI.
"""

import contextlib
import json
import os
import re
import shutil
import signal
import socket
import struct
import subprocess
import threading
import time
from pathlib import Path

import chess
import pytest

from uci_client import (
    MATE_IN_ONE,
    MATED,
    MIDDLEGAME,
    ROOT,
    SANITIZED,
    TIMEOUT_SECONDS,
    Answer,
    Client,
    await_condition,
    legal_moves,
    output_of,
)
from uci_client import PROGRAM as ENGINE

PROGRAM = Path(os.environ.get("GLISSADE_CLUSTER_PROGRAM", ROOT / "glissade-cluster")).resolve()
MPIRUN = ("mpirun", "--oversubscribe", "--allow-run-as-root", "--mca", "plm_rsh_agent", "false")
RECOVERING_MPIRUN = (*MPIRUN, "--enable-recovery", "--mca", "odls_base_sigkill_timeout", "0")

KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"
MATES = {
    "r1b2k1r/ppp1bppp/8/1B1Q4/5q2/2P5/PPP2PPP/R3R1K1 w - - 1 1": ("d5d8", 2),
    "r5rk/5p1p/5R2/4B3/8/8/7P/7K w - - 0 1": ("f6a6", 3),
}
GAMES = "".join(
    f'[Event "{number}"]\n\n1. e4 e5 2. Nf3 {reply} 3. d4 exd4 4. Nxd4 Nf6 5. Nc3 Be7 *\n\n'
    for number, reply in enumerate(["d6", "Nc6", "a6", "h6", "c6", "g6"])
)
ANALYSE = ("analyse", "--format", "jsonl", "--backend", "cpu", "--threads", "1")
NETWORK = (ROOT / "engine/eval/default.nnue").read_bytes()
UNREAD_POSITIONS = 2000  # their lines fill several pipes
LAUNCHER_TIMEOUT_SECONDS = 9  # by which it has given up on a silent mpirun

slow_under_sanitizers = pytest.mark.skipif(SANITIZED, reason="it would show a sanitizer no more")
pytestmark = pytest.mark.skipif(not PROGRAM.is_file(), reason="this build has no MPI")


def children_of(pid):
    found = []
    for task in Path(f"/proc/{pid}/task").glob("*"):
        with contextlib.suppress(OSError):
            found += map(int, (task / "children").read_text().split())
    return found + [grandchild for child in found for grandchild in children_of(child)]


def ranks_below(pid):
    """The processes of the job that `pid` has started, by rank."""
    ranks = {}
    for child in children_of(pid):
        with contextlib.suppress(OSError):
            environment = Path(f"/proc/{child}/environ").read_bytes()
            if rank := re.search(rb"OMPI_COMM_WORLD_RANK=(\d+)", environment):
                ranks[int(rank[1])] = child
    return ranks


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(") ", 1)[1][0] != "Z"
    except OSError:
        return False


def await_end_of(pids):
    await_condition(lambda: not any(map(is_alive, pids)))


@contextlib.contextmanager
def cluster(*arguments, program=PROGRAM, backend="cpu"):
    """A ready engine. No process may outlive it."""
    with Client(*map(str, arguments), "--backend", backend, program=program) as client:
        client.started = client.sync("setoption name Hash value 4")
        client.ranks = ranks_below(client.process.pid)
        family = children_of(client.process.pid)
        yield client
    await_end_of(family)


def assert_quits_with_failure(engine):
    engine.send("quit")
    assert engine.process.wait(TIMEOUT_SECONDS) == 1
    engine.process.returncode = 0  # which the client requires at its end


def run(*arguments, program=PROGRAM, **options):
    command = [program, *map(str, arguments)]
    if "stdin" not in options:
        options.setdefault("input", "")
    return subprocess.run(
        command, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, **options
    )


@contextlib.contextmanager
def started(*arguments, stdout=subprocess.PIPE):
    """A job in a process group of its own, which is ended if a test fails or hangs."""
    pipes = {"stdin": subprocess.PIPE, "stdout": stdout, "stderr": subprocess.PIPE}
    command = [PROGRAM, *map(str, arguments)]
    with subprocess.Popen(command, text=True, start_new_session=True, **pipes) as process:
        watchdog = threading.Timer(5 * TIMEOUT_SECONDS, process.kill)
        watchdog.start()
        try:
            yield process
        finally:
            watchdog.cancel()
            process.kill()


def another_network():
    changed, checksum_at, weights_at = bytearray(NETWORK), 20, 64
    (checksum,) = struct.unpack_from("<I", NETWORK, checksum_at)
    changed[weights_at] ^= 1
    step = changed[weights_at] - NETWORK[weights_at]
    struct.pack_into("<I", changed, checksum_at, (checksum + step) % 2**32)
    return changed


def assert_finds_mates(engine):
    """At depth 10, the histories of an earlier search can still hide the queen sacrifice."""
    for fen, (move, length) in MATES.items():
        answer = engine.search(fen, "depth 14")
        assert (answer.move, answer.best_line.unit, answer.best_line.score) == (
            move,
            "mate",
            length,
        )


@pytest.fixture(scope="module", autouse=True)
def environment(tmp_path_factory):
    """A job survives a rank that a sanitizer has ended, so their reports are gathered in files."""
    reports = tmp_path_factory.mktemp("sanitizers")
    log = f"log_path='{reports / 'report'}'"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OMPI_MCA_pml", "ob1")  # the search for other fabrics doubles a job's start
        # Open MPI leaks, and takes its own locks in either order.
        patch.setenv("ASAN_OPTIONS", f"{log}:detect_leaks=0")
        patch.setenv("TSAN_OPTIONS", f"{log}:detect_deadlocks=0")
        patch.setenv("UBSAN_OPTIONS", log)
        yield
    assert [report.read_text() for report in reports.iterdir()] == []


@pytest.fixture(scope="module", autouse=True)
def unread_analysis(environment, tmp_path_factory):
    """Starts before all tests, so that they pass the time for which nobody reads its output."""
    positions = tmp_path_factory.mktemp("unread") / "positions.fen"
    positions.write_text(f"{MATE_IN_ONE}\n" * UNREAD_POSITIONS)
    with started(*ANALYSE, positions, "--depth", 1) as process:
        yield process, time.monotonic()


@pytest.fixture(scope="module")
def three():
    with cluster("-n", 3) as engine:
        yield engine


@pytest.mark.parametrize("ranks", [1, 2, 3, 4, pytest.param(8, marks=slow_under_sanitizers)])
def test_a_distributed_perft_is_exact(ranks):
    counts = f"{KIWIPETE} ;D1 48 ;D4 4085603\n{chess.STARTING_FEN} ;D5 4865609\n{MATED} ;D5 0\n"
    result = run("-n", ranks, "perft", "-", "--traffic", input=counts)
    assert (result.returncode, result.stdout) == (0, "4 passed, 0 failed\n"), result.stderr
    assert len(re.findall(r"rank \d+ on \S+ sent", result.stderr)) == ranks


@pytest.mark.parametrize(
    ("ranks", "topology"),
    [
        (1, "hypercube"),
        (2, "hypercube"),
        (4, "twisted"),
        pytest.param(8, "hypercube", marks=slow_under_sanitizers),
        pytest.param(8, "twisted", marks=slow_under_sanitizers),
    ],
)
def test_mates_are_found(ranks, topology):
    with cluster("-n", ranks, "--topology", topology) as engine:
        assert sorted(engine.ranks) == list(range(ranks))
        assert_finds_mates(engine)
        assert engine.search(MIDDLEGAME, "depth 10").best_line.depth == 10


def test_topology_and_threads_change_between_searches(three):
    for topology, threads in (("twisted", 2), ("hypercube", 1)):
        three.set_option("Threads", threads)
        three.set_option("ClusterTopology", topology)
        three.sync("ucinewgame")
        assert_finds_mates(three)
        assert three.search(MIDDLEGAME, "depth 10").best_line.depth == 10


def test_several_lines_are_distinct_exact_and_in_order(three):
    three.set_option("MultiPV", 5)
    lines = three.search(KIWIPETE, "depth 9").final_lines
    three.set_option("MultiPV", 1)
    assert len({line.pv[0] for line in lines}) == 5
    assert {(line.depth, line.bound) for line in lines} == {(9, None)}
    assert [line.score for line in lines] == sorted((line.score for line in lines), reverse=True)


def test_searchmoves_clocks_nodes_and_pondering(three):
    assert three.search(MIDDLEGAME, "depth 9 searchmoves a2a3 h2h4").move in ("a2a3", "h2h4")
    assert three.search(MIDDLEGAME, "wtime 300 btime 300").infos
    assert three.search(KIWIPETE, "nodes 50000").best_line.nodes >= 50000
    three.search(MATED, "depth 9")
    three.send(f"position fen {MIDDLEGAME}", "go ponder wtime 300 btime 300")
    three.read_until_depth(11)
    assert three.answer("ponderhit").move in legal_moves(chess.Board(MIDDLEGAME))


def test_a_cache_file_belongs_to_rank_0_and_resumes(three, tmp_path):
    if "SQLite" in three.notices(f"setoption name CacheFile value {tmp_path / 'cache'}"):
        pytest.skip("this build has no SQLite")
    three.search(MIDDLEGAME, "depth 11")
    three.sync("ucinewgame")
    holders = {
        rank
        for rank, pid in three.ranks.items()
        if any(tmp_path in link.resolve().parents for link in Path(f"/proc/{pid}/fd").iterdir())
    }
    resumed = three.search(MIDDLEGAME, "depth 12")
    three.set_option("CacheFile", "<empty>")
    assert holders == {0}
    assert resumed.infos[0].depth >= 11 and resumed.best_line.depth == 12


def await_silent_ranks(engine, expected):
    """Reads until the notices name just these ranks. A starved rank may be named for a while."""
    silent, lines = set(), []
    while silent != expected:
        lines += engine.read_until("info string rank ")
        rank, news = re.fullmatch(r"info string rank (\d+) on \S+: it (.*)", lines[-1]).groups()
        (silent.discard if news == "answers again" else silent.add)(int(rank))
    return lines


def test_a_killed_and_a_stopped_rank_are_survived():
    """They are all the neighbours of rank 0 and of rank 3, which must find another way."""
    with cluster("-n", 4) as engine:
        engine.send(f"position fen {MIDDLEGAME}", "go infinite")
        engine.read_until_depth(9)
        os.kill(engine.ranks[1], signal.SIGKILL)
        os.kill(engine.ranks[2], signal.SIGSTOP)
        lines = await_silent_ranks(engine, {1, 2})
        Answer(lines + engine.answer("stop").lines).check(chess.Board(MIDDLEGAME))
        assert_finds_mates(engine)
        assert engine.search(KIWIPETE, "wtime 1000 btime 1000").infos
        os.kill(engine.ranks[2], signal.SIGCONT)
        woken = f"rank 2 on {socket.gethostname()}: it answers again"
        await_condition(lambda: woken in engine.notices())
        os.kill(engine.ranks[2], signal.SIGSTOP)
        assert engine.search(KIWIPETE, "depth 9").best_line.depth == 9
        assert_quits_with_failure(engine)


def test_every_rank_rereads_a_network_though_other_options_follow(three, tmp_path):
    path = tmp_path / "my network"
    path.write_bytes(NETWORK)
    three.set_option("EvalFile", path)
    (tmp_path / "new").write_bytes(another_network())
    (tmp_path / "new").replace(path)
    os.kill(three.ranks[1], signal.SIGSTOP)
    three.send(f"setoption name EvalFile value {path}", "setoption name Hash value 2", "uci")
    three.read_until("uciok")
    os.kill(three.ranks[1], signal.SIGCONT)
    notices = three.notices() + three.search(MIDDLEGAME, "depth 8").notices
    three.sync("setoption name EvalFile value <empty>")
    assert "network" not in notices


@pytest.mark.parametrize("ending", ["end of input", "killed launcher"])
def test_no_process_is_left_behind(ending):
    with started("-n", 3, "--backend", "cpu") as process:
        process.stdin.write("go infinite\n")
        process.stdin.flush()
        assert process.stdout.readline().startswith("info")
        family = children_of(process.pid)
        if ending == "killed launcher":
            process.kill()
        else:
            assert "bestmove" in process.communicate(timeout=TIMEOUT_SECONDS)[0]
            assert process.returncode == 0
        assert len(family) == 4
        await_end_of(family)


def test_analysis_equals_that_of_one_process_though_ranks_are_lost():
    words = [*ANALYSE, "-", "--nodes", "2000"]
    with started("-n", 4, *words) as process:
        process.stdin.write(GAMES)
        process.stdin.flush()
        first = process.stdout.readline()
        ranks = ranks_below(process.pid)
        os.kill(ranks[1], signal.SIGKILL)
        os.kill(ranks[3], signal.SIGSTOP)
        process.stdin.write(GAMES)
        process.stdin.close()
        lines = (first + process.stdout.read()).splitlines()
        assert process.wait(TIMEOUT_SECONDS) == 1
        assert re.search(r"rank 1 on \S+ was lost; the others", process.stderr.read())
    assert lines == output_of(*words, stdin=2 * GAMES)
    assert [json.loads(line)["game"] for line in lines[::11]] == list(range(1, 13))


def test_signals_to_the_whole_group_interrupt_an_analysis_in_good_order(tmp_path):
    games, output = tmp_path / "games.pgn", tmp_path / "out"
    games.write_text(200 * GAMES)
    with started("-n", 2, *ANALYSE, games, "--nodes", 4000, "-o", output) as process:
        await_condition(lambda: output.exists() and output.stat().st_size)
        family = children_of(process.pid)
        for _ in range(2):
            os.killpg(process.pid, signal.SIGTERM)
            time.sleep(0.1)  # or they would count as one
        errors = process.communicate(timeout=TIMEOUT_SECONDS)[1]
    assert process.returncode == 1 and "interrupted" in errors
    assert "--resume goes on" in errors and "signal" not in errors
    await_end_of(family)


def test_output_that_cannot_be_written_is_an_error():
    with open("/dev/full", "w") as full, started("perft", "--depth", 1, stdout=full) as process:
        errors = process.communicate(timeout=TIMEOUT_SECONDS)[1]
    assert process.returncode == 1 and "cannot write the output: No space" in errors


def test_notices_do_not_mix_with_long_output(tmp_path):
    games = tmp_path / "games.pgn"
    games.write_text(
        20 * f'[Event "long"]\n\n1. e4 {{{"word " * 9000}}} *\n\n[Event "bad"]\n\n1. e5 *\n\n'
    )
    words = ("analyse", games, "--depth", 1, "--backend", "cpu", "--threads", 1)
    alone, result = run(*words, program=ENGINE), run("-n", 2, *words)
    assert result.returncode == alone.returncode == 1
    assert result.stdout == alone.stdout


@pytest.mark.parametrize("starter", [(PROGRAM, "-n", 2), (*RECOVERING_MPIRUN, "-n", 2, PROGRAM)])
def test_a_redirected_input_is_never_overwritten(starter, tmp_path):
    games = tmp_path / "in.pgn"
    games.write_text(GAMES)
    with games.open() as stdin:
        words = (*starter[1:], "analyse", "-", "-o", "in.pgn", "--overwrite")
        result = run(*words, program=starter[0], stdin=stdin, cwd=tmp_path)
    assert result.returncode != 0
    assert "in.pgn is also the input, which is never overwritten" in result.stderr
    assert games.read_text() == GAMES


def test_several_files_replace_an_output_only_if_asked(tmp_path):
    games, output = tmp_path / "games.pgn", tmp_path / "out.jsonl"
    games.write_text(GAMES)
    output.write_text("earlier")
    words = (*ANALYSE, games, "-", "--depth", 1, "-o", output)
    refusal = run(*words, input=GAMES)
    assert refusal.returncode == 1 and "--overwrite" in refusal.stderr
    assert output.read_text() == "earlier"
    assert run(*words, "--overwrite", input=GAMES).returncode == 0
    assert output.read_text().count('"fen"') == 2 * 66


def test_output_is_never_appended_to_the_input(tmp_path):
    games = tmp_path / "in.pgn"
    games.write_text(GAMES)
    with games.open("a") as stdout, started("analyse", games, stdout=stdout) as process:
        assert "standard output is also the input" in process.communicate()[1]
    assert process.returncode == 1 and games.read_text() == GAMES


@pytest.mark.parametrize(("last_game", "fails"), [("", False), ('[Event "?"]\n\n1. e5 *\n', True)])
def test_a_recovering_mpirun_fails_if_a_game_is_skipped(last_game, fails):
    words = (*RECOVERING_MPIRUN[1:], "-n", 2, PROGRAM, *ANALYSE, "-", "--depth", 1)
    result = run(*words, program="mpirun", input=GAMES + last_game)
    assert (result.returncode != 0, result.stdout.count('"fen"')) == (fails, 66)


@pytest.mark.parametrize(
    "starter",
    [
        ("env", "PMI_RANK=0", "PMIX_RANK=0", "OMPI_COMM_WORLD_SIZE=3"),
        (*MPIRUN, "-n", 1),
        (*MPIRUN, "-n", 3),
    ],
)
def test_three_ranks_are_three_whatever_is_inherited(starter):
    words = (*starter[1:], PROGRAM, "-n", 3, "perft", "--depth", 1, "--traffic")
    result = run(*words, program=starter[0])
    assert result.returncode == 0, result.stderr
    assert re.findall(r"rank (\d+) on \S+ sent", result.stderr) == ["0", "1", "2"]


def test_a_commands_words_are_not_taken_for_the_clusters(tmp_path):
    (tmp_path / "-n2").write_text(MIDDLEGAME)
    result = run(*ANALYSE, "--depth", 1, "-o", "-new -h", "--", "-n2", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert json.loads((tmp_path / "-new -h").read_text())["fen"] == MIDDLEGAME
    assert run("uci", "--vers").stdout.startswith("Glissade ")
    assert "--hostfile" in run("-n2", "--hel").stdout


def test_flags_come_from_the_environment_or_the_users_own_mpirun(tmp_path, monkeypatch):
    hosts = tmp_path / "my hosts"
    hosts.write_text("localhost slots=2\n")
    monkeypatch.setenv("GLISSADE_CLUSTER", f"--hostfile '{hosts}' --threads 2")
    with cluster() as engine:
        assert len(engine.ranks) == 2
        engine.send("uci")
        assert any("Threads type spin default 2 " in line for line in engine.read_until("uciok"))
    monkeypatch.delenv("OMPI_MCA_pml")
    with cluster(*MPIRUN[1:], "-n", 3, PROGRAM, program="mpirun") as engine:
        assert len(engine.ranks) == 3
        assert_finds_mates(engine)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-n", "0"], "--ranks needs a whole number"),
        (["--hostfile", "absent"], "cannot read absent"),
        (["--hostfile", "."], "Is a directory"),
        (["perft", "--depth", "1", "--dev", "1"], "CUDA_VISIBLE_DEVICES"),
        (["perft", "--depth", "1", "--backend", "-h"], "--FLAG=VALUE"),
        (["--topology", "ring"], "hypercube or twisted"),
        (["-n", "2", "analyse", ":"], "cannot read :"),
    ],
)
def test_a_bad_start_names_its_cause(arguments, cause):
    result = run(*arguments)
    assert result.returncode == 1 and cause in result.stderr


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda program: program.replace(b"%s %s (protocol", b"%s %s+(protocol"), "is Glissade"),
        (
            lambda program: program.replace(NETWORK, another_network()),
            "has another built-in network",
        ),
    ],
)
def test_a_different_rank_is_refused_by_its_host(tmp_path, change, cause):
    other = tmp_path / "other"
    other.write_bytes(change(PROGRAM.read_bytes()))
    other.chmod(0o755)
    at_once = ("--mca", "odls_base_sigkill_timeout", 0)
    result = run(*MPIRUN[1:], *at_once, "-n", 1, PROGRAM, ":", "-n", 1, other, program="mpirun")
    assert result.returncode != 0
    assert f"rank 1 on {socket.gethostname()} {cause}" in result.stderr


def test_two_ranks_on_a_gpu_agree(gpu):
    with cluster("-n", 2, backend="gpu") as engine:
        assert sum("GPU 0: " in line for line in engine.started) == 2
        assert_finds_mates(engine)
        answer = engine.search(KIWIPETE, "depth 16")
        assert answer.move in ("e2a6", "d5e6") and "no longer used" not in "".join(answer.lines)
    words = ["analyse", "-", "--nodes", "4000", "--format", "jsonl", "--backend"]
    result = run("-n", 2, *words, "gpu", input=GAMES)
    assert result.stdout.splitlines() == output_of(*words, "cpu", stdin=GAMES)


@slow_under_sanitizers
def test_hosts_in_separate_network_namespaces():
    if not shutil.which("ip") or run("-n", "-m", "-u", "true", program="unshare").returncode:
        pytest.skip("network namespaces cannot be made here")
    script = ROOT / "tests" / "namespaces.sh"
    with cluster(3, PROGRAM, program=script) as engine:
        networks = {os.readlink(f"/proc/{pid}/ns/net") for pid in engine.ranks.values()}
        assert len(networks) == 3
        assert_finds_mates(engine)
        assert engine.search(MIDDLEGAME, "depth 11").best_line.depth == 11
        os.kill(engine.ranks[2], signal.SIGKILL)
        engine.send("go infinite")
        engine.read_until("info string rank 2 on host3: it does not answer")
        engine.answer("stop")
        assert_quits_with_failure(engine)


def test_a_slow_reader_gets_all_the_output(unread_analysis):
    process, began = unread_analysis
    time.sleep(max(began + LAUNCHER_TIMEOUT_SECONDS - time.monotonic(), 0))
    output = process.communicate(timeout=TIMEOUT_SECONDS)[0]
    assert (process.returncode, len(output.splitlines())) == (0, UNREAD_POSITIONS)


@slow_under_sanitizers
def test_the_second_pass_is_the_same_as_on_one_machine():
    game = "1. f3 e5 2. g4 Qh4# 0-1\n"
    result = run("-n", 2, *ANALYSE, "-", input=game)
    assert result.returncode == 0 and "blunder" in result.stdout
    assert result.stdout.splitlines() == output_of(*ANALYSE, "-", stdin=game)

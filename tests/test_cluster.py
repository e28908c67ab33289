"""Real mpirun jobs on this machine. GLISSADE_CLUSTER_PROGRAM names the program."""

import contextlib
import json
import os
import re
import shutil
import signal
import socket
import struct
import subprocess
import time
from pathlib import Path

import chess
import pytest

from uci_client import (
    MATED,
    MIDDLEGAME,
    PATIENCE_SECONDS,
    ROOT,
    Answer,
    Client,
    legal_moves,
    output_of,
)

PROGRAM = Path(os.environ.get("GLISSADE_CLUSTER_PROGRAM", ROOT / "glissade-cluster")).resolve()
MPIRUN = ("mpirun", "--oversubscribe", "--allow-run-as-root", "--mca", "plm_rsh_agent", "false")

KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"
MATES = {
    "r1b2k1r/ppp1bppp/8/1B1Q4/5q2/2P5/PPP2PPP/R3R1K1 w - - 1 1": ("d5d8", 2),
    "r5rk/5p1p/5R2/4B3/8/8/7P/7K w - - 0 1": ("f6a6", 3),
}
GAMES = "".join(
    f'[Event "{number}"]\n\n1. e4 e5 2. Nf3 {reply} 3. d4 exd4 4. Nxd4 Nf6 5. Nc3 Be7 *\n\n'
    for number, reply in enumerate(["d6", "Nc6", "a6", "h6", "c6", "g6"])
)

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


def await_condition(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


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


def run(*arguments, program=PROGRAM, **options):
    command = [program, *map(str, arguments)]
    options.setdefault("input", "")
    return subprocess.run(
        command, capture_output=True, text=True, timeout=PATIENCE_SECONDS, **options
    )


def assert_finds_mates(engine):
    for fen, (move, length) in MATES.items():
        answer = engine.search(fen, "depth 10")
        assert (answer.move, answer.principal.unit, answer.principal.score) == (move, "mate", length)


@pytest.fixture(scope="module")
def three():
    with cluster("-n", 3) as engine:
        yield engine


@pytest.mark.parametrize("ranks", [1, 2, 3, 4, 8])
def test_a_distributed_perft_is_exact(ranks):
    counts = f"{KIWIPETE} ;D1 48 ;D4 4085603\n{chess.STARTING_FEN} ;D5 4865609\n{MATED} ;D5 0\n"
    result = run("-n", ranks, "perft", "-", "--traffic", input=counts)
    assert (result.returncode, result.stdout) == (0, "4 passed, 0 failed\n"), result.stderr
    assert len(re.findall(r"rank \d+ on \S+ sent", result.stderr)) == ranks


@pytest.mark.parametrize(
    ("ranks", "topology"),
    [(1, "hypercube"), (2, "hypercube"), (4, "twisted"), (8, "hypercube"), (8, "twisted")],
)
def test_mates_are_found(ranks, topology):
    with cluster("-n", ranks, "--topology", topology) as engine:
        assert sorted(engine.ranks) == list(range(ranks))
        assert_finds_mates(engine)
        assert engine.search(MIDDLEGAME, "depth 10").principal.depth == 10


def test_three_ranks_find_mates_on_either_topology(three):
    for topology in ("twisted", "hypercube"):
        three.set_option("ClusterTopology", topology)
        three.sync("ucinewgame")
        assert_finds_mates(three)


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
    assert three.search(KIWIPETE, "nodes 50000").principal.nodes >= 50000
    three.search(MATED, "depth 9")
    three.send(f"position fen {MIDDLEGAME}", "go ponder wtime 300 btime 300")
    three.read_until("info depth 11 ")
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
    assert resumed.infos[0].depth >= 11 and resumed.principal.depth == 12


@pytest.mark.parametrize(
    ("ranks", "victim", "fault"), [(4, 1, signal.SIGKILL), (4, 2, signal.SIGSTOP)]
)
def test_a_lost_rank_is_survived(ranks, victim, fault):
    with cluster("-n", ranks) as engine:
        engine.send(f"position fen {MIDDLEGAME}", "go infinite")
        engine.read_until("info depth 9 ")
        os.kill(engine.ranks[victim], fault)
        lines = engine.read_until(f"info string rank {victim} on .* does not answer")
        assert sum("does not answer" in line for line in lines) == 1
        Answer(lines + engine.answer("stop").lines).check(chess.Board(MIDDLEGAME))
        assert_finds_mates(engine)
        if fault == signal.SIGSTOP:
            os.kill(engine.ranks[victim], signal.SIGCONT)
            engine.send("position startpos", "go infinite")
            engine.read_until(f"info string rank {victim} on .* answers again")
            os.kill(engine.ranks[victim], signal.SIGSTOP)
            assert engine.answer("stop").move in legal_moves(chess.Board())


@pytest.mark.parametrize("ending", ["end of input", "killed launcher"])
def test_no_process_is_left_behind(ending):
    with subprocess.Popen(
        [PROGRAM, "-n", "3", "--backend", "cpu"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        process.stdin.write(b"go infinite\n")
        process.stdin.flush()
        assert process.stdout.readline().startswith(b"info")
        family = children_of(process.pid)
        if ending == "killed launcher":
            process.kill()
        else:
            assert b"bestmove" in process.communicate(timeout=PATIENCE_SECONDS)[0]
            assert process.returncode == 0
        assert len(family) == 4
        await_end_of(family)


def test_analysis_equals_that_of_one_process_though_a_rank_dies(tmp_path):
    (tmp_path / "games.pgn").write_text(GAMES)
    words = ["analyse", tmp_path / "games.pgn", "--nodes", "4000", "--format", "jsonl"]
    words += ["--backend", "cpu", "--threads", "1"]
    with subprocess.Popen(
        [PROGRAM, *words, "-n", "4"], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True
    ) as process:
        first = process.stdout.readline()
        os.kill(ranks_below(process.pid)[1], signal.SIGKILL)
        lines = (first + process.stdout.read()).splitlines()
        assert process.wait(PATIENCE_SECONDS) == 0
    assert lines == output_of(*words)
    assert [json.loads(line)["game"] for line in lines[::11]] == [1, 2, 3, 4, 5, 6]


def test_flags_come_from_the_environment_or_the_users_own_mpirun(tmp_path, monkeypatch):
    hosts = tmp_path / "my hosts"
    hosts.write_text("localhost slots=2\n")
    monkeypatch.setenv("GLISSADE_CLUSTER", f"--hostfile '{hosts}' --threads 2")
    with cluster() as engine:
        assert len(engine.ranks) == 2
        engine.send("uci")
        assert any("Threads type spin default 2 " in line for line in engine.read_until("uciok"))
    with cluster(*MPIRUN[1:], "-n", 3, PROGRAM, program="mpirun") as engine:
        assert len(engine.ranks) == 3
        assert_finds_mates(engine)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-n", "0"], "--ranks needs a whole number"),
        (["--hostfile", "absent"], "cannot read absent"),
        (["--topology", "ring"], "hypercube or twisted"),
        (["-n", "2", "analyse", ":"], "cannot read :"),
    ],
)
def test_a_bad_start_names_its_cause(arguments, cause):
    result = run(*arguments)
    assert result.returncode == 1 and cause in result.stderr


def with_another_network(program):
    network = bytearray((ROOT / "engine/eval/default.nnue").read_bytes())
    changed, checksum_at, weights_at = network.copy(), 20, 64
    (checksum,) = struct.unpack_from("<I", network, checksum_at)
    changed[weights_at] ^= 1
    step = changed[weights_at] - network[weights_at]
    struct.pack_into("<I", changed, checksum_at, (checksum + step) % 2**32)
    return program.replace(network, changed)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda program: program.replace(b"%s %s (protocol", b"%s %s+(protocol"), "is Glissade"),
        (with_another_network, "has another built-in network"),
    ],
)
def test_a_different_rank_is_refused_by_its_host(tmp_path, change, cause):
    other = tmp_path / "other"
    other.write_bytes(change(PROGRAM.read_bytes()))
    other.chmod(0o755)
    result = run(*MPIRUN[1:], "-n", 1, PROGRAM, ":", "-n", 1, other, program="mpirun")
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


def test_hosts_in_separate_network_namespaces():
    if not shutil.which("ip") or run("-n", "-m", "-u", "true", program="unshare").returncode:
        pytest.skip("network namespaces cannot be made here")
    script = ROOT / "tests" / "namespaces.sh"
    with cluster(3, PROGRAM, program=script) as engine:
        networks = {os.readlink(f"/proc/{pid}/ns/net") for pid in engine.ranks.values()}
        assert len(networks) == 3
        assert_finds_mates(engine)
        assert engine.search(MIDDLEGAME, "depth 11").principal.depth == 11
        os.kill(engine.ranks[2], signal.SIGKILL)
        engine.send("go infinite")
        engine.read_until("info string rank 2 on host3: it does not answer")
        engine.answer("stop")

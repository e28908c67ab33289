"""How a run of `glissade analyse` treats its files: streaming, interruption and resuming."""

import contextlib
import os
import pty
import re
import resource
import select
import signal
import subprocess

import pytest

from analysis_samples import (
    CLASSICS,
    COMMAND,
    FORMATS,
    SCHOLAR,
    SUITE,
    analyse,
    has_cache,
    json_lines,
)
from uci_client import PATIENCE_SECONDS, ROOT

GAMES = (
    SCHOLAR
    + SCHOLAR.replace('"A"', '"C"').replace("Nc6", "Nc6 {a\n\nb}")
    + "1. d4 {[%eval 0.2]} d5 {[%clk 0:01:00] [%eval 0.3]} *\n"
)


@contextlib.contextmanager
def running(*arguments, **streams):
    streams = {name: streams.get(name, subprocess.PIPE) for name in ("stdin", "stdout", "stderr")}
    with subprocess.Popen([*COMMAND, *map(str, arguments)], bufsize=0, **streams) as process:
        try:
            yield process
        finally:
            process.kill()


def read_until(descriptor, ending):
    text = b""
    while ending not in text:
        assert select.select([descriptor], [], [], PATIENCE_SECONDS)[0], text
        more = os.read(descriptor, 1 << 16)
        assert more, text
        text += more
    return text


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_a_stalled_pipe_holds_up_neither_output_nor_signals(ending):
    with running("-", "--nodes", 20) as process:
        process.stdin.write((SCHOLAR + SCHOLAR[:-20] + " {cut").encode())
        assert read_until(process.stdout.fileno(), b"1-0\n\n").endswith(b"1-0\n\n")
        process.send_signal(ending)
        assert process.wait(PATIENCE_SECONDS) == 1
        assert process.stdout.read() == b""
        said = process.stderr.read()
        assert b"interrupted" in said and b"game 2" not in said


def test_a_terminal_shows_progress_and_ctrl_c_ends_a_search(tmp_path):
    path, output = tmp_path / "in.epd", tmp_path / "out.epd"
    path.write_text(SUITE.splitlines()[-1] + "\n4k3/pppp4/8/8/8/8/4PPPP/4K3 w\n")
    screen, terminal = pty.openpty()
    with running(path, "-o", output, "--depth", 100, stderr=terminal) as process:
        assert b"[###" in read_until(screen, b" left")
        process.send_signal(signal.SIGINT)
        read_until(screen, b"--resume goes on")
    os.close(screen)
    os.close(terminal)
    assert len(output.read_text().splitlines()) == 1


def test_a_game_may_be_longer_than_the_queue():
    lines = json_lines('[Event "long"] ' + "Nf3 Nf6 Ng1 Ng8 " * 300, limit=("--nodes", 1))
    assert [line["ply"] for line in lines] == list(range(1201))


def test_threads_do_not_change_the_output():
    assert analyse(CLASSICS, "--threads", 3).stdout == analyse(CLASSICS).stdout


@pytest.mark.parametrize("from_pipe", [False, True])
def test_a_total_time_reaches_every_position(tmp_path, from_pipe):
    path = tmp_path / "in.pgn"
    path.write_bytes((GAMES + "\n1. e5 *").replace("\n", "\r\n").encode())
    result = analyse(
        "-" if from_pipe else path, stdin=path.read_bytes(), limit=("--time", 0.05), status=1
    )
    assert "3 games, 19 positions" in result.stderr and result.stderr.count("game 4") == 1


@pytest.mark.parametrize("text", [GAMES, SUITE], ids=["games", "suite"])
@pytest.mark.parametrize("kind", FORMATS)
def test_resuming_gives_the_same_output(tmp_path, kind, text):
    output = tmp_path / f"out.{kind}"
    first = analyse("-", "-o", output, "--resume", stdin=text)
    whole = output.read_bytes()
    for length in (5, len(whole) - 300, len(whole) - 1, len(whole)):
        output.write_bytes(whole[:length])
        result = analyse("-", "-o", output, "--resume", stdin=text)
        assert output.read_bytes() == whole
        assert result.stderr.partition("solved")[2] == first.stderr.partition("solved")[2]
    assert "resumed after" in result.stderr and " 0 nodes" in result.stderr


def test_new_limits_hold_for_what_is_left_to_resume(tmp_path):
    output = tmp_path / "out.epd"
    analyse("-", "-o", output, stdin=SUITE.splitlines()[0], limit=("--depth", 1))
    result = analyse("-", "-o", output, "--resume", stdin=SUITE, limit=("--depth", 2))
    assert "resumed after 1 position, left at the limits of the earlier run" in result.stderr
    assert re.findall(r"acd (\d)", output.read_text()) == ["1", "2", "2", "0"]


@pytest.mark.parametrize("kind", FORMATS)
def test_resuming_refuses_another_output(tmp_path, kind):
    output = tmp_path / f"out.{kind}"
    whole = analyse("-", "--format", kind, stdin=GAMES).stdout
    for earlier, text in [
        (whole, GAMES.replace("d5", "e6")),
        (whole, SCHOLAR),
        (SCHOLAR.encode(), GAMES),
        (whole.replace(b"\n", b"\r\n"), GAMES),
    ]:
        output.write_bytes(earlier)
        assert (
            "cannot resume" in analyse("-", "-o", output, "--resume", stdin=text, status=1).stderr
        )
        assert output.read_bytes() == earlier


def test_the_input_and_the_network_are_never_overwritten(tmp_path):
    path, link, network = tmp_path / "in.pgn", tmp_path / "link.pgn", tmp_path / "net"
    path.write_text(SCHOLAR)
    os.link(path, link)
    network.write_bytes((ROOT / "engine" / "eval" / "default.nnue").read_bytes())
    assert "also the input" in analyse(path, "-o", link, status=1).stderr
    with path.open("ab") as appended:
        assert "also the input" in analyse(path, stdout=appended, status=1).stderr
    with path.open("rb") as source, running("-", "-o", link, stdin=source) as process:
        assert b"also the input" in process.stderr.read()
    assert path.read_text() == SCHOLAR
    assert "also the network" in analyse(path, "--network", network, "-o", network, status=1).stderr


def test_an_early_failure_spares_the_output(tmp_path):
    output = tmp_path / "out.pgn"
    output.write_text("precious")
    analyse("-", "-o", output, stdin="1. e5 *", status=1)
    analyse("-", "-o", output, "--backend", "abacus", stdin=SCHOLAR, status=1)
    assert output.read_text() == "precious"


def test_a_write_error_leaves_whole_games(tmp_path):
    one, output = analyse("-", stdin=SCHOLAR).stdout, tmp_path / "out.pgn"

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(one) + 50, len(one) + 50))

    result = analyse("-", "-o", output, stdin=GAMES, status=1, preexec_fn=limit_file_size)
    assert "File too large" in result.stderr and output.read_bytes() == one
    assert "No space left" in analyse("-", "-o", "/dev/full", stdin=GAMES, status=1).stderr
    reader, writer = os.pipe()
    os.close(reader)
    assert "Broken pipe" in analyse("-", stdin=GAMES, stdout=writer, status=1).stderr
    os.close(writer)


@pytest.fixture
def cache(tmp_path):
    if not has_cache():
        pytest.skip("this build has no SQLite")
    return tmp_path / "cache"


def test_the_cache_spares_the_search_what_it_knows_well_enough(cache):
    def run(text, depth):
        return analyse(
            "-", "--cache", cache, "--format", "jsonl", stdin=text, limit=("--depth", depth)
        )

    first, again = run(SCHOLAR, 3), run(SCHOLAR, 2)
    assert "knew 0 of" in first.stderr and "knew 7 of" in again.stderr
    assert " 0 nodes" in again.stderr and again.stdout == first.stdout
    mixed = "1. d4 *\n" + SCHOLAR.replace("Qh5 Nc6 3. Bc4", "Bc4 Nc6 3. Qh5")
    result = run(mixed, 3)
    assert "knew 6 of" in result.stderr
    assert (
        result.stdout == analyse("-", "--format", "jsonl", stdin=mixed, limit=("--depth", 3)).stdout
    )
    assert "knew 0 of" in run(SCHOLAR, 4).stderr


def test_a_cache_is_neither_overwritten_nor_made_of_another_file(cache):
    assert "also the cache" in analyse(CLASSICS, "--cache", cache, "-o", cache, status=1).stderr
    cache.write_text(SCHOLAR)
    assert str(cache) in analyse(CLASSICS, "--cache", cache, status=1).stderr
    assert cache.read_text() == SCHOLAR

"""The subcommands, run as from a shell."""

import json
import re
import signal
import subprocess
import time

import chess
import pytest

from training.records import HEADER, RECORD, read_records, to_fens
from uci_client import MIDDLEGAME, PROGRAM, ROOT, TIMEOUT_SECONDS, error_of, output_of, run_program

COMMANDS = ["bench", "devices", "eval", "perft", "selfplay", "selftest", "speedtest"]
ON_CPU = ("--backend", "cpu", "--threads", "1")
QUICK_GAMES = ("selfplay", *ON_CPU, "--nodes", "30")
PERFT_FILE = (
    f"{chess.STARTING_FEN} ;D1 20 ;D2 400 ;D3 8902\n4k3/8/8/8/8/8/8/4K2R w K - ;D1 15 ;D2 66\n"
)


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_is_listed_and_has_help(command):
    assert any(line.startswith(f"  {command} ") for line in output_of("--help"))
    assert output_of(command, "--help")[0].startswith(f"Usage: glissade {command}")
    assert "'--nonsense' is not a known flag" in error_of(command, "--nonsense")


def test_version():
    assert re.fullmatch(r"Glissade \d\S*( \S+)?", *output_of("--version"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("prft", "unexpected argument 'prft'"),
        ("perft --fen 4k3/8/8/8/8/8/8/4K3 w - - 0 1", "needs quotes"),
        ("similar --cache c --fen 4k3/8/8/8/8/8/8/4K3 w - - 0 1", "needs quotes"),
        ("explore --cache c --fen 4k3/8/8/8/8/8/8/4K3 w - - 0 1", "needs quotes"),
        ("--backend cuda", "not 'cuda'"),
        ("--threads 1025", "from 1 to 1024"),
        ("bench --depth", "'--depth' needs a value"),
        ("bench -depth 3", "two dashes"),
        ("bench --depth three", "not 'three'"),
        ("bench --network none.nnue", "cannot read none.nnue"),
        ("eval", "name a file"),
        ("eval none.epd", "No such file"),
        ("eval .", "Is a directory"),
        ("eval -", "standard input holds no position"),
        ("perft", "either a file or --depth"),
        ("perft - --depth 1", "either a file or --depth"),
        ("perft - --fen startpos", "--fen goes with --depth"),
        ("perft - --chess960=yes", "takes none"),
        ("perft --depth 1 --backend cpu --fen 8/8", "2 ranks"),
        ("selfplay", "either -o or --opponent"),
        ("selfplay --backend cpu -o none/games", "cannot create none/games"),
        ("speedtest --seconds 0", "positive number of seconds"),
        ("speedtest --openings 0", "--openings needs a whole number"),
        ("speedtest --shape 1,2", "--shape needs"),
    ],
)
def test_a_mistake_fails_with_its_cause(arguments, cause):
    assert cause in error_of(*arguments.split())


def test_output_that_cannot_be_written_is_a_failure():
    with open("/dev/full", "w") as full:
        result = subprocess.run(
            [PROGRAM, "perft", "--depth", "1", *ON_CPU], stdout=full, stderr=subprocess.PIPE
        )
    assert result.returncode == 1 and b"cannot write the output" in result.stderr


def test_bench_repeats_itself_and_ends_with_its_figures():
    first, second = (output_of("bench", "--depth", "3") for _ in range(2))
    assert re.fullmatch(r"[1-9]\d* nodes \d+ nps", first[-1])
    assert first[:-1] == second[:-1] and first[-1].split()[0] == second[-1].split()[0]


@pytest.mark.parametrize(
    ("flags", "nodes"),
    [
        (["--depth", "0"], 1),
        (["--depth", "5", "--threads", "2"], 4865609),
        (["--depth", "1", "--fen", MIDDLEGAME], chess.Board(MIDDLEGAME).legal_moves.count()),
        (["--depth", "1", "--fen", "startpos moves e2e4 e7e5"], 29),
        (["--depth", "1", "--chess960", "--fen", "7k/8/8/8/8/8/P7/RK6 w Q -"], 6),
    ],
)
def test_perft_counts_one_position(flags, nodes):
    assert output_of("perft", "--backend", "cpu", *flags)[-1].startswith(f"{nodes} nodes in ")


def test_perft_names_a_wrong_count_and_fails():
    result = run_program("perft", "-", *ON_CPU, stdin=PERFT_FILE.replace("66", "67"))
    assert result.returncode == 1
    assert result.stdout == "line 2, depth 2: counted 66, expected 67\n4 passed, 1 failed\n"


def test_perft_says_what_max_nodes_left_out():
    result = run_program("perft", "-", "--max-nodes", "66", *ON_CPU, stdin=PERFT_FILE)
    assert (result.returncode, result.stdout) == (0, "3 passed, 0 failed\n")
    assert "2 counts above --max-nodes" in result.stderr


SAVED_FORMS = {
    "crlf": PERFT_FILE.replace("\n", "\r\n"),
    "cr": PERFT_FILE.replace("\n", "\r"),
    "byte order mark": "\ufeff" + PERFT_FILE,
    "no last line ending": PERFT_FILE.rstrip(),
    "blank lines and comments": "\n" + PERFT_FILE.replace("\n", "\n \t\n# a/b/c/d/e\n"),
    "title": "Counts of 1/2/2020\n=====\n\n" + PERFT_FILE,
    "web address": "From https://example.org/a/b/c.epd\n" + PERFT_FILE,
    "letter case": PERFT_FILE.replace(";D", ";d").replace(" w ", " W "),
    "tabs": PERFT_FILE.replace(" ", "\t"),
    "semicolons behind": PERFT_FILE.replace(" ;D1", " D1").replace(" ;", "; ").replace("\n", ";\n"),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_a_file_as_people_save_it_gives_the_same_result(form, tmp_path):
    (tmp_path / "saved.epd").write_bytes(SAVED_FORMS[form].encode())
    assert output_of("perft", "saved.epd", *ON_CPU) == ["5 passed, 0 failed"]
    assert output_of("eval", "saved.epd") == output_of("eval", "-", stdin=PERFT_FILE)


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (PERFT_FILE.encode("utf-16-le"), "no byte order mark; save it as UTF-8"),
        (b'[Event "?"]\n\n1. e4 e5 1/2-1/2\n', "holds no position"),
        (PERFT_FILE.replace("/8/8/8/8/P", "/8/8/8/P").encode(), "line 1: the board has 7 ranks"),
        (PERFT_FILE.replace("8902", "8,902").encode(), "line 1: 'D3 8,902' is not"),
        (f"{PERFT_FILE}The end\n".encode(), "line 3: 'The' is not a board"),
        (chess.STARTING_FEN.encode(), "line 1: there is no count"),
    ],
    ids=["utf-16", "pgn", "short board", "comma", "footer", "no count"],
)
def test_a_file_that_cannot_be_read_says_why(contents, cause, tmp_path):
    (tmp_path / "bad.epd").write_bytes(contents)
    assert cause in error_of("perft", "bad.epd", *ON_CPU)


def test_eval_is_the_same_with_the_colours_swapped():
    board = chess.Board(MIDDLEGAME)
    white, black = output_of("eval", "-", stdin=f"{board.fen()}\n{board.mirror().fen()}\n")
    assert int(white) == int(black)


def test_devices_says_whether_each_is_used():
    cpu, *gpus = output_of("devices")
    assert re.fullmatch(r"CPU: \d+ cores, [\w-]+ vector code: used", cpu)
    assert gpus and all(re.match(r"GPU.*: (used|not used: .+)", line) for line in gpus)


def test_selftest_on_the_cpu_reports_the_gpu_checks_as_skipped():
    last = output_of("selftest", *ON_CPU, "--depth", "3")[-1]
    assert re.fullmatch(r"\d+ passed, 0 failed, [1-9]\d* skipped", last)


def test_speedtest_measures_rate_and_time_to_depth():
    report = "\n".join(output_of("speedtest", *ON_CPU, "--depth", "3", "--openings", "1"))
    assert re.search(r"1 CPU threads +[\d.]+ M nodes/s", report)
    assert re.search(r"cpu +1 CPU threads +[\d.]+ s +1.00 times sooner", report)


@pytest.mark.parametrize("command", ["perft --depth 1", "selftest", "speedtest", "selfplay -o x"])
def test_asking_for_a_missing_gpu_is_an_error(no_gpu, command, tmp_path):
    assert "the GPU cannot be used: " in error_of(*command.split(), "--backend", "gpu")
    assert not any(tmp_path.iterdir())


def test_selftest_on_the_gpu(gpu):
    last = output_of("selftest", "--backend", "gpu", "--depth", "6")[-1]
    assert re.fullmatch(r"[1-9]\d* passed, 0 failed", last)


def test_perft_on_the_gpu(gpu):
    deep = f"{chess.STARTING_FEN} ;D6 119060324\n"
    lines = output_of("perft", "-", "--backend", "gpu", stdin=PERFT_FILE + deep)
    assert lines == ["6 passed, 0 failed"]


def require_summarised_positions(path, summary):
    records = read_records(path)
    assert path.stat().st_size == HEADER.size + len(records) * RECORD.itemsize
    assert len(records) == json.loads(summary)["positions"] > 0
    # A shuffled back rank may put both bishops on one colour.
    for fen in to_fens(records[:200]):
        assert chess.Board(fen).status() in (chess.STATUS_VALID, chess.STATUS_TOO_MUCH_MATERIAL)


def test_selfplay_follows_its_seed(tmp_path):
    for name, seed in [("first", 7), ("same", 7), ("other", 8)]:
        summary = output_of(*QUICK_GAMES, "--games", 3, "--seed", seed, "-o", name)[-1]
        require_summarised_positions(tmp_path / name, summary)
    first, same, other = ((tmp_path / name).read_bytes() for name in ("first", "same", "other"))
    assert first == same != other


def test_selfplay_never_overwrites(tmp_path):
    (tmp_path / "games").write_text("hours of games")
    assert "File exists" in error_of(*QUICK_GAMES, "--games", 1, "-o", "games")
    assert (tmp_path / "games").read_text() == "hours of games"


def test_selfplay_leaves_a_readable_file_after_ctrl_c(tmp_path):
    path, deadline = tmp_path / "games", time.monotonic() + TIMEOUT_SECONDS
    command = [PROGRAM, *QUICK_GAMES, "--seconds", str(2 * TIMEOUT_SECONDS), "-o", path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            while not path.exists() or path.stat().st_size <= HEADER.size:
                assert process.poll() is None and time.monotonic() < deadline
                time.sleep(0.01)
            process.send_signal(signal.SIGINT)
            summary, _ = process.communicate(timeout=TIMEOUT_SECONDS)
        finally:
            process.kill()
    assert process.returncode == 0
    require_summarised_positions(path, summary)


def test_a_network_scores_evenly_against_itself():
    network = ROOT / "engine" / "eval" / "default.nnue"
    players = ("--network", network, "--opponent", network)
    summary = json.loads(output_of(*QUICK_GAMES, "--games", 4, *players)[-1])
    assert summary["games"] == 4 and summary["wins"] == summary["losses"]

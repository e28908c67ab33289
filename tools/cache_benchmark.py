#!/usr/bin/env python3
"""Measures the similarity cache: resuming, neighbours, games, size, and survival of kills."""

import argparse
import json
import math
import os
import random
import re
import resource
import shlex
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import chess

from matchplay.openings import random_openings, read_openings, shuffled_openings
from matchplay.process import EngineProcess
from matchplay.settings import MatchError

TIMEOUT_SECONDS = 3600
LONGEST_LIFE_SECONDS = 0.05
SEARCHES_PER_LIFE = 200
EXACT_LINE = re.compile(r"info depth (\d+) .* score \w+ -?\d+ nodes (\d+) .* time (\d+) pv (.*)")


@dataclass(frozen=True)
class Result:
    """A search's deepest finished iteration, when it was first shown."""

    depth: int
    nodes: int
    milliseconds: int
    line: list[str]


@contextmanager
def started(command: Sequence[str], cache: Path) -> Iterator[EngineProcess]:
    cancel, never_closed = os.pipe()
    engine = EngineProcess(command, cancel)
    try:
        engine.send(f"setoption name CacheFile value {cache}", "isready")
        for line in engine.read_until("readyok", TIMEOUT_SECONDS) or []:
            if "the cache" in line:
                raise MatchError(line)
        yield engine
    finally:
        with suppress(ValueError):  # it has been killed
            engine.close()
        os.close(cancel)
        os.close(never_closed)


def search(command: Sequence[str], cache: Path, fen: str, limit: str) -> Result:
    """Searches in a new process, so that only the file can carry anything over."""
    with started(command, cache) as engine:
        engine.send(f"position fen {fen}", f"go {limit}")
        lines = engine.read_until("bestmove", TIMEOUT_SECONDS) or []
    # A line of no nodes is the stored one, which is shown before the search starts.
    matches = [match for match in map(EXACT_LINE.match, lines) if match and int(match[2]) > 0]
    results = [Result(int(m[1]), int(m[2]), max(int(m[3]), 1), m[4].split()) for m in matches]
    if not results:
        raise MatchError(f"no iteration was finished for {fen}")
    return max(results, key=lambda result: result.depth)


def positions(arguments: argparse.Namespace) -> Iterator[chess.Board]:
    if arguments.openings:
        openings = shuffled_openings(read_openings(arguments.openings, False), arguments.seed)
    else:
        openings = random_openings(arguments.seed, False)
    return (opening.board(False) for opening in openings)


def compare(
    arguments: argparse.Namespace, trial: Callable[[int, chess.Board], tuple[Result, Result]]
) -> None:
    """Runs trials that each give a cold search and one with the cache, and prints the ratios."""
    with ThreadPoolExecutor(arguments.concurrency) as pool:
        pairs = list(pool.map(trial, range(arguments.positions), positions(arguments)))
    print(f"{len(pairs)} positions, mean depth {statistics.mean(c.depth for c, _ in pairs):.1f}")
    for unit in ("milliseconds", "nodes"):
        cold, warm = ([getattr(pair[side], unit) for pair in pairs] for side in (0, 1))
        logs = [math.log(a / b) for a, b in zip(cold, warm, strict=True)]
        mean, error = statistics.mean(logs), 1.96 * statistics.pstdev(logs) / math.sqrt(len(logs))
        print(
            f"{unit}: {sum(cold)} cold, {sum(warm)} with the cache: {sum(cold) / sum(warm):.2f} "
            f"times sooner; geometric mean {math.exp(mean):.2f} ({math.exp(mean - error):.2f} to "
            f"{math.exp(mean + error):.2f}), worst {math.exp(min(logs)):.2f}"
        )
    print(f"same move: {sum(cold.line[0] == warm.line[0] for cold, warm in pairs)}")


def measure_resume(arguments: argparse.Namespace, folder: Path) -> None:
    def trial(number: int, board: chess.Board) -> tuple[Result, Result]:
        run = partial(search, arguments.engine, folder / f"{number}.cache", board.fen())
        cold = run(arguments.go)
        return cold, run(f"depth {cold.depth}")

    compare(arguments, trial)


def after_quiet_moves(board: chess.Board, line: list[str], generator: random.Random) -> chess.Board:
    """A move a side that is not on the line, takes nothing, and goes to an unattacked square."""
    board = board.copy()
    for _ in chess.COLORS:
        quiet = [
            move
            for move in board.legal_moves
            if not (board.is_capture(move) or board.gives_check(move) or move.uci() in line)
            and not board.is_attacked_by(not board.turn, move.to_square)
        ]
        board.push(generator.choice(sorted(quiet or board.legal_moves, key=chess.Move.uci)))
    return board


def measure_near(arguments: argparse.Namespace, folder: Path) -> None:
    def trial(number: int, board: chess.Board) -> tuple[Result, Result]:
        run, cache = partial(search, arguments.engine), folder / f"{number}.cache"
        analysed = run(cache, board.fen(), arguments.go)
        near = after_quiet_moves(board, analysed.line, random.Random(number)).fen()
        limit = f"depth {analysed.depth}"
        return run(folder / f"{number}.empty", near, limit), run(cache, near, limit)

    compare(arguments, trial)


def measure_games(arguments: argparse.Namespace, folder: Path) -> None:
    """The measured games only read the cache, so that none of them helps a later one."""
    cache, summary, engine = folder / "games.cache", folder / "json", shlex.join(arguments.engine)
    match = [sys.executable, str(Path(__file__).with_name("match.py")), engine, engine]
    match += [f"--games={arguments.games}", f"--seed={arguments.seed}"]
    match += [f"--concurrency={arguments.concurrency}", f"--option1=CacheFile={cache}"]
    match += [f"--openings={arguments.openings}"] if arguments.openings else []
    filling = [*match, *shlex.split(arguments.fill), f"--option2=CacheFile={cache}"]
    subprocess.run(filling, check=True, capture_output=True)
    cache.chmod(0o444)
    measured = ["--name1=Cache", "--name2=None", f"--json={summary}"]
    subprocess.run([*match, *measured, *shlex.split(arguments.play)], check=True)
    engine_stats = json.loads(summary.read_text())["engines"][0]
    for kind, words in (("exact", "this position's"), ("near", "at distance")):
        uses = sum(count for text, count in engine_stats["info_strings"].items() if words in text)
        print(f"{kind} entries: {uses} of {engine_stats['moves']} moves")


def timed(command: Sequence[str | Path]) -> tuple[float, float]:
    """Seconds on the wall and on the processors."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.monotonic() - start, sum(after[:2]) - sum(before[:2])


def measure_size(arguments: argparse.Namespace, folder: Path) -> None:
    """The games are copied under new event names until there are enough positions."""

    def count_positions(cache: Path) -> int:
        output = subprocess.check_output(
            [arguments.engine[0], "cache", "--cache", cache], text=True
        )
        return int(re.findall(r"games: \d+, with (\d+) positions", output)[0])

    sample, cache, copies = folder / "sample.cache", folder / "large.cache", folder / "games.pgn"
    timed([arguments.engine[0], "index", arguments.pgn, "--cache", sample])
    games = arguments.pgn.read_bytes()
    with copies.open("wb") as output:
        for copy in range(math.ceil(arguments.positions / count_positions(sample))):
            output.write(games.replace(b'[Event "', b'[Event "%d ' % copy) + b"\n")
    wall, processor = timed([arguments.engine[0], "index", copies, "--cache", cache])
    count = count_positions(cache)
    print(f"indexed {count} positions: {count / wall:.0f} a second, {processor:.1f} s of CPU")
    print(f"{cache.stat().st_size / count:.1f} bytes a position")
    query = ["similar", "--cache", str(cache), "--fen", chess.STARTING_FEN, "--threads", "1"]
    wall, processor = timed([arguments.engine[0], *query])
    print(f"open, load and one query: {wall:.2f} s, {processor:.2f} s of CPU")


def committed_keys(cache: Path) -> set[int]:
    with closing(sqlite3.connect(f"{cache.as_uri()}?mode=ro", uri=True)) as database:
        return {key for (key,) in database.execute("SELECT key FROM analysis")}


def measure_kills(arguments: argparse.Namespace, folder: Path) -> None:
    """What another process has seen is committed, and must still be there after the kill."""
    cache, generator = folder / "killed.cache", random.Random(arguments.seed)
    boards = positions(arguments)
    seen: set[int] = set()
    for kill in range(1, arguments.kills + 1):
        with started(arguments.engine, cache) as engine:
            engine.send("setoption name Hash value 1")
            deadline = time.monotonic() + generator.uniform(0, LONGEST_LIFE_SECONDS)
            for board in islice(boards, SEARCHES_PER_LIFE):
                seen |= committed_keys(cache)
                engine.send(f"position fen {board.fen()}", "go depth 4")
                engine.read_until("bestmove", TIMEOUT_SECONDS)
                if time.monotonic() >= deadline:
                    break
            time.sleep(generator.uniform(0, LONGEST_LIFE_SECONDS / 100))  # the write follows
            engine.kill()
        timed([arguments.engine[0], "cache", "--cache", cache])
        if lost := seen - committed_keys(cache):
            raise MatchError(f"kill {kill} lost {len(lost)} entries")
    print(f"{arguments.kills} kills: the file opened each time, with all of {len(seen)} entries")


def parse_arguments() -> argparse.Namespace:
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument("--engine", type=shlex.split, default="./glissade", help="its command")
    common.add_argument("--openings", type=Path, help="EPD or PGN; by default random moves")
    common.add_argument("--concurrency", type=int, default=1)
    common.add_argument("--seed", type=int, default=1)
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)

    def add(
        measure: Callable[[argparse.Namespace, Path], None], summary: str, **defaults: int | str
    ) -> argparse.ArgumentParser:
        name = measure.__name__.removeprefix("measure_")
        command = commands.add_parser(name, parents=[common], help=summary, description=summary)
        command.set_defaults(measure=measure)
        for flag, value in defaults.items():
            command.add_argument(f"--{flag}", type=type(value), default=value, help=f"({value})")
        return command

    add(measure_resume, "time to regain a depth after a restart", positions=20, go="movetime 10000")
    add(measure_near, "time to depth near an analysed position", positions=200, go="depth 18")
    games = "a match against no cache, after games from the same openings have filled one"
    add(measure_games, games, games=400, fill="--nodes 12000", play="--nodes 10000")
    size = add(measure_size, "rate of indexing, size, and time to open", positions=10_000_000)
    size.add_argument("pgn", type=Path)
    add(measure_kills, "whether the file survives kills while it is written", kills=200)
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    try:
        with tempfile.TemporaryDirectory() as folder:
            arguments.measure(arguments, Path(folder))
    except (MatchError, OSError, subprocess.CalledProcessError) as error:
        print(f"cache_benchmark: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())

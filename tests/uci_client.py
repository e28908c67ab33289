"""Talks to the real program through its pipes, and checks its answers with python-chess."""

import os
import queue
import re
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path

import chess
import pytest

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = str(Path(os.environ.get("GLISSADE", ROOT / "glissade")).resolve())
BACKEND = os.environ.get("GLISSADE_BACKEND", "cpu")
SANITIZED = os.environ.get("GLISSADE_SANITIZED") == "1"
SHARED = Path(os.environ.get("GLISSADE_SHARED", ROOT.parent / "shared"))

# Only a guard against hanging: no test measures speed.
TIMEOUT_SECONDS = 120

MIDDLEGAME = "r1bq1rk1/pp2bppp/2n1pn2/2pp4/2PP4/1PN1PN2/P3BPPP/R1BQ1RK1 w - - 1 9"
MATE_IN_ONE = "k7/8/1K6/8/8/8/8/6R1 w - - 0 1"
MATED = "k5R1/8/1K6/8/8/8/8/8 b - - 1 1"
STALEMATE = "7k/5Q2/8/8/8/8/8/K7 b - - 0 1"

INFO_LINE = re.compile(
    r"info depth (?P<depth>\d+) seldepth \d+ multipv (?P<rank>\d+)"
    r" score (?P<unit>cp|mate) (?P<score>-?\d+)(?: (?P<bound>lower|upper)bound)?"
    r"(?: wdl (?P<wdl>\d+ \d+ \d+))? nodes (?P<nodes>\d+) nps \d+ hashfull (?P<hashfull>\d+)"
    r" tbhits (?P<tbhits>\d+) time (?P<time>\d+) pv (?P<pv>.+)"
)

needs_plain_build = pytest.mark.skipif(SANITIZED, reason="too much memory under a sanitizer")


@dataclass
class Info:
    depth: int
    rank: int
    unit: str
    score: int
    bound: str | None
    wdl: list[int]
    nodes: int
    hashfull: int
    tbhits: int
    time: int
    pv: list[str]

    @classmethod
    def parse(cls, line):
        match = INFO_LINE.fullmatch(line)
        assert match, f"malformed: {line}"
        numbers = ("depth", "rank", "score", "nodes", "hashfull", "tbhits", "time")
        return cls(
            unit=match["unit"],
            bound=match["bound"],
            wdl=[int(share) for share in (match["wdl"] or "").split()],
            pv=match["pv"].split(),
            **{name: int(match[name]) for name in numbers},
        )


def play_line(board, moves):
    """The board after `moves`, each of which must be legal and spelt as the variant requires."""
    board = board.copy(stack=False)
    for text in moves:
        move = board.parse_uci(text)
        assert move and board.uci(move) == text, f"{text} in {board.fen()}"
        board.push(move)
    return board


def legal_moves(board):
    return {board.uci(move) for move in board.legal_moves}


def notices_in(lines):
    """The info strings, without the reports on a GPU and on the cache."""
    texts = [line.removeprefix("info string ") for line in lines if line.startswith("info string")]
    return "\n".join(text for text in texts if not text.startswith(("GPU ", "cache: ")))


class Answer:
    """What the engine printed up to and including a bestmove."""

    def __init__(self, lines):
        self.lines = lines
        self.infos = [Info.parse(line) for line in lines if re.match(r"info depth.* pv ", line)]
        self.notices = notices_in(lines)
        match = re.fullmatch(r"bestmove (\S+)(?: ponder (\S+))?", lines[-1])
        assert match, f"malformed: {lines[-1]}"
        self.move, self.ponder = match.groups()

    @property
    def final_lines(self):
        """The last report of every line, best first."""
        start = max(index for index, info in enumerate(self.infos) if info.rank == 1)
        return self.infos[start:]

    @property
    def best_line(self):
        return self.final_lines[0]

    def check(self, board):
        """Asserts what holds of every search of `board`; None stands for a refused position."""
        if board is None or not any(board.legal_moves):
            assert (self.move, self.ponder, self.infos) == ("0000", None, [])
            return self
        play_line(board, [self.move, self.ponder] if self.ponder else [self.move])
        for info in self.infos:
            play_line(board, info.pv)
        assert not self.infos or self.best_line.pv[0] == self.move
        return self


class Client:
    """One running engine. Leaving the `with` block requires a clean exit and no spare bestmove."""

    def __init__(self, *arguments, program=PROGRAM):
        self.process = subprocess.Popen(
            [program, *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self._lines = queue.SimpleQueue()
        self._reader = threading.Thread(target=self._read_output, daemon=True)
        self._reader.start()

    def __enter__(self):
        return self

    def __exit__(self, error_type, *_):
        try:
            if error_type is None:
                self._require_clean_exit()
        finally:
            self.process.kill()
            self.process.wait()
            self._reader.join()
            self.process.stdout.close()
            self.process.stdin.raw.close()

    def _require_clean_exit(self):
        if self.process.poll() is None:
            self.sync()
            self.send("quit")
        assert self.process.wait(TIMEOUT_SECONDS) == 0
        spare = list(iter(self._lines.get, None))
        assert not any(line.startswith(b"bestmove") for line in spare)

    def _read_output(self):
        for line in self.process.stdout:
            self._lines.put(line)
        self._lines.put(None)

    def send_bytes(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def send(self, *commands):
        self.send_bytes("".join(f"{command}\n" for command in commands).encode())

    def read_until(self, pattern, *, allow_bestmove=False):
        """The lines up to one that matches. A bestmove on the way is an error unless allowed."""
        deadline, lines = time.monotonic() + TIMEOUT_SECONDS, []
        while True:
            try:
                raw = self._lines.get(timeout=max(deadline - time.monotonic(), 0))
            except queue.Empty:
                pytest.fail(f"no '{pattern}' came; the last lines were {lines[-5:]}")
            assert raw is not None, f"the engine ended after {lines[-5:]}"
            lines.append(raw.decode("ascii").removesuffix("\n"))
            if re.match(pattern, lines[-1]):
                return lines
            assert allow_bestmove or not lines[-1].startswith("bestmove"), "unexpected bestmove"

    def read_until_depth(self, depth):
        """Iterations that end close together are reported as one, so any depth may be left out."""
        reached = 0
        while reached < depth:
            reached = Info.parse(self.read_until("info depth .* pv ")[-1]).depth

    def sync(self, *commands):
        """Sends the commands, and returns all that is printed before the `readyok` behind them."""
        self.send(*commands, "isready")
        return self.read_until("readyok")[:-1]

    def notices(self, *commands):
        return notices_in(self.sync(*commands))

    def set_option(self, name, value):
        assert self.notices(f"setoption name {name} value {value}") == ""

    def answer(self, *commands):
        self.send(*commands)
        return Answer(self.read_until("bestmove"))

    def search(self, position, limits, *, chess960=False):
        """Searches a FEN, and checks the answer."""
        answer = self.answer(f"position fen {position}", f"go {limits}")
        return answer.check(chess.Board(position, chess960=chess960))

    def fen(self):
        self.send("d")
        return self.read_until("Key: ")[-2].removeprefix("Fen: ")

    def divide(self, depth):
        """The counts that `go perft` gives for each move, which must add up to its total."""
        self.send(f"go perft {depth}")
        lines = self.read_until("Nodes searched: ")
        pairs = [line.split(": ") for line in lines if re.fullmatch(r"\w{4,5}: \d+", line)]
        counts = {move: int(count) for move, count in pairs}
        assert lines[-1] == f"Nodes searched: {sum(counts.values())}"
        return counts


def await_condition(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def run_program(*arguments, stdin=""):
    """Runs the program to its end. A signal or a sanitizer's report is never a fair failure."""
    result = subprocess.run(
        [PROGRAM, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=TIMEOUT_SECONDS,
    )
    assert result.returncode in (0, 1), result.stderr
    assert "Sanitizer" not in result.stderr and "runtime error" not in result.stderr, result.stderr
    return result


def output_of(*arguments, stdin=""):
    """The lines printed by a run that must succeed."""
    result = run_program(*arguments, stdin=stdin)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout.splitlines()


def error_of(*arguments, stdin=""):
    """The message of a run that must fail."""
    result = run_program(*arguments, stdin=stdin)
    assert result.returncode == 1, result.stdout
    return result.stderr


def cornered_king(rng):
    while True:
        board = chess.Board(None)
        squares = rng.sample([square for square in chess.SQUARES if square >= chess.A4], 6)
        squares[0] = rng.choice([chess.A8, chess.H8, chess.D8])
        for square, symbol in zip(
            squares, "kK" + rng.choice(["QNpb", "RRnp", "RBPp"]), strict=True
        ):
            board.set_piece_at(square, chess.Piece.from_symbol(symbol))
        if board.is_valid() and not board.is_game_over():
            return board

"""Games for the tests of `glissade analyse`, and ways to run it."""

import io
import json
import os
import random
import subprocess

import chess
import chess.pgn

from uci_client import PATIENCE_SECONDS, PROGRAM, ROOT, run_program

CLASSICS = ROOT / "tests" / "data" / "classics.pgn"
FORMATS = ["pgn", "epd", "jsonl", "html"]
COMMAND = [PROGRAM, "analyse", "--backend", "cpu", "--threads", "1"]

# 3... Nf6 allows mate in one, which the smallest search sees.
SCHOLAR = '[White "A"]\n[Black "B"]\n\n1. e4 e5 2. Qh5 Nc6 3. Bc4 Nf6 4. Qxf7# 1-0\n\n'
SUITE = (
    'k7/8/1K6/8/8/8/8/6R1 w - - bm Rg8#; id "mate";\n'
    'k7/8/1K6/8/8/8/8/6R1 w - - BM Rg7 Rg6; c0 "a; b";\n'
    "k7/8/1K6/8/8/8/8/6R1 w - - am Rg7; dm 1; hmvc 7; fmvn 30;\n"
    "k5R1/8/1K6/8/8/8/8/8 b - - 1 1\n"
)
COMMENTS = ["(a) [b] $1 ; 1-0", "[%clk 0:01:00]", "two\nlines", "é {"]


def analyse(*arguments, stdin=b"", status=0, limit=("--nodes", 20), **options):
    """Runs the command. Its output stays bytes, since a user's bytes must pass unchanged."""
    result = subprocess.run(
        [*COMMAND, *map(str, (*limit, *arguments))],
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        stdout=options.pop("stdout", subprocess.PIPE),
        stderr=subprocess.PIPE,
        timeout=PATIENCE_SECONDS,
        **options,
    )
    result.stderr = result.stderr.decode(errors="replace")
    assert result.returncode == status, result.stderr
    assert "Sanitizer" not in result.stderr and "runtime error" not in result.stderr, result.stderr
    return result


def json_lines(text, *arguments, **options):
    output = analyse("-", "--format", "jsonl", *arguments, stdin=text, **options).stdout
    return [json.loads(line) for line in output.decode().splitlines()]


def has_cache():
    return "no SQLite" not in run_program("cache", "--cache", os.devnull).stderr


def games_in(data):
    stream = io.StringIO(data.removeprefix(b"\xef\xbb\xbf").decode("latin-1"), newline=None)
    games = list(iter(lambda: chess.pgn.read_game(stream), None))
    assert not [game.errors for game in games if game.errors]
    return games


def grow(node, plies, depth, rng):
    for _ in range(plies):
        board = node.board()
        moves = list(board.legal_moves)
        if not moves:
            return
        rare = [m for m in moves if m.promotion or board.is_castling(m) or board.is_en_passant(m)]
        passes = rng.random() < 0.02 and not board.is_check()
        child = node.add_variation(chess.Move.null() if passes else rng.choice(rare or moves))
        if rng.random() < 0.2:
            child.comments = rng.sample(COMMENTS, rng.randint(1, 2))
        if rng.random() < 0.15:
            child.nags.add(rng.choice([1, 2, 5, 14, 146]))
        if depth < 3 and rng.random() < 0.15:
            grow(node, rng.randint(1, 4), depth + 1, rng)
        node = child


def random_games(count, seed):
    """Annotated games as PGN: every other one is Chess960, and some start near promotion."""
    rng, texts = random.Random(seed), []
    for number in range(count):
        game = chess.pgn.Game({"Event": f"Game {number}", "Result": "*"})
        if number % 2:
            game.setup(chess.Board.from_chess960_pos(rng.randrange(960)))
        elif number % 4:
            game.setup("r3k2r/1P4P1/8/8/3p4/8/1p2P1p1/R3K2R b KQkq - 0 20")
        game.comments = ["Before the moves."] if number % 3 == 0 else []
        grow(game, 30, 0, rng)
        texts.append(f"{game}\n\n")
    return "".join(texts).encode()

#!/usr/bin/env python3
"""Measures Glissade's marks and puzzles against a deep search by another UCI engine.

reference  samples games, and writes them with that engine's evaluation of every position
marks      compares the marks in Glissade's JSON Lines for those games with the evaluations; or,
           given a .pgn that `reference` wrote with fewer nodes, the marks that those would give
puzzles    has that engine check the first moves of the EPD from `glissade puzzles`

Losses are in points of winning chances on Lichess's scale, whatever scale the marks came from.
"""

import argparse
import json
import math
import os
import random
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import chess
import chess.engine
import chess.pgn

from analysis_benchmark import REFERENCE_HASH_MEGABYTES, BenchmarkError, Engine, share_out
from matchplay.arguments import parse_count
from outputs import add_overwrite_flag, check_output, write_output
from peer import DEFAULT_PEER

LICHESS_LOGITS_A_CENTIPAWN = 0.00368208
CONFIRMING_LOSS = 3  # a mark on a move that loses less is false
MARKED_LOSS = 6  # as in Glissade
SERIOUS_LOSS = 10  # a move that loses this much must have a mark
ENGINES_CHOICE = chess.pgn.NAG_GOOD_MOVE
SCORE = re.compile(rb" score (cp|mate) (-?\d+) (?!lowerbound|upperbound)")
RANKED_LINE = re.compile(rb" multipv (\d+) score (cp|mate) (-?\d+) (?!lower|upper).* pv (\S+)")
MATE_CENTIPAWNS = 100_000
CLEAR_LEAD = 100  # centipawns


def read_games(path: Path) -> Iterator[chess.pgn.Game]:
    with path.open(encoding="latin-1") as stream:
        yield from iter(lambda: chess.pgn.read_game(stream), None)


def sample_games(path: Path, count: int, seed: int) -> list[chess.pgn.Game]:
    with path.open(encoding="latin-1") as stream:
        offsets = [0]
        while chess.pgn.skip_game(stream):
            offsets.append(stream.tell())
        offsets.pop()
        if len(offsets) < count:
            raise BenchmarkError(f"{path} has only {len(offsets)} games")
        games = []
        for offset in random.Random(seed).sample(offsets, count):
            stream.seek(offset)
            games.append(chess.pgn.read_game(stream))
    return [game for game in games if game]


def score_of(kind: bytes, value: bytes) -> chess.engine.Score:
    return (chess.engine.Cp if kind == b"cp" else chess.engine.Mate)(int(value))


def evaluate(engine: Engine, node: chess.pgn.GameNode, nodes: int) -> None:
    """Gives the node its last exact score, and marks the next move if it is the best."""
    board = node.board()
    moves = " ".join(move.uci() for move in board.move_stack)
    command = f"position fen {board.root().fen()} moves {moves}\ngo nodes {nodes}\n"
    answer = engine.transcript(command.encode(), b"bestmove")
    node.set_eval(chess.engine.PovScore(score_of(*SCORE.findall(answer)[-1]), board.turn))
    following = node.next()
    if following and answer.split(b"bestmove")[-1].split()[0].decode() == following.uci():
        following.nags.add(ENGINES_CHOICE)


def reference(options: argparse.Namespace) -> None:
    def search(engine: Engine, game: chess.pgn.Game) -> str:
        plain = chess.pgn.Game.from_board(game.end().board())
        plain.headers.update(game.headers)
        fresh = f"setoption name Hash value {REFERENCE_HASH_MEGABYTES}\nucinewgame\nisready\n"
        engine.ask(fresh.encode(), b"readyok")
        for node in [plain, *plain.mainline()]:
            if any(node.board().legal_moves):
                evaluate(engine, node, options.nodes)
        return f"{plain}\n\n"

    check_output(options.output, options.overwrite, inputs=[options.file])
    games = sample_games(options.file, options.games, options.seed)
    texts, seconds = share_out(options, games, search)
    write_output(options.output, "".join(texts).encode("latin-1"))
    print(f"{len(games)} games in {seconds:.0f} s")


def chances(node: chess.pgn.GameNode, side: chess.Color) -> float:
    score = node.eval()
    if score is None:  # the game is over
        return 100 if node.board().is_checkmate() else 50
    centipawns = score.pov(side).score(mate_score=MATE_CENTIPAWNS)
    return 100 / (1 + math.exp(-LICHESS_LOGITS_A_CENTIPAWN * centipawns))


def reference_loss(node: chess.pgn.ChildNode) -> float:
    side = node.parent.turn()
    if ENGINES_CHOICE in node.nags:
        return 0
    return chances(node.parent, side) - chances(node, side)


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({100 * part / max(whole, 1):.0f}%)"


def read_marks(path: Path) -> dict[tuple[int, int], bool]:
    """By the game's number and the ply."""
    if path.suffix == ".pgn":
        return {
            (number, ply): reference_loss(node) >= MARKED_LOSS
            for number, game in enumerate(read_games(path), 1)
            for ply, node in enumerate(game.mainline())
        }
    lines = map(json.loads, path.read_text().splitlines())
    return {(line["game"], line["ply"]): "judgement" in line for line in lines}


def marks(options: argparse.Namespace) -> None:
    is_marked = read_marks(options.analysis)
    marked, serious = list[float](), list[bool]()
    for number, game in enumerate(read_games(options.file), 1):
        for ply, node in enumerate(game.mainline()):
            if (number, ply) not in is_marked:
                raise BenchmarkError(f"{options.analysis} lacks ply {ply} of game {number}")
            loss = reference_loss(node)
            if is_marked[number, ply]:
                marked.append(loss)
            if loss >= SERIOUS_LOSS:
                serious.append(is_marked[number, ply])
    confirmed = sum(loss >= CONFIRMING_LOSS for loss in marked)
    print(f"marks that lose {CONFIRMING_LOSS} points or more: {share(confirmed, len(marked))}")
    print(f"losses of {SERIOUS_LOSS} or more that are marked: {share(sum(serious), len(serious))}")


def puzzles(options: argparse.Namespace) -> None:
    def check(engine: Engine, puzzle: str) -> tuple[bool, bool]:
        board = chess.Board()
        solution = board.set_epd(puzzle)["bm"]
        engine.ask(b"setoption name MultiPV value 2\nucinewgame\nisready\n", b"readyok")
        command = f"position fen {board.fen()}\ngo nodes {options.nodes}\n"
        found = RANKED_LINE.findall(engine.transcript(command.encode(), b"bestmove"))
        scores = {rank: score_of(kind, value) for rank, kind, value, _ in found}
        best, second = (scores[rank].score(mate_score=MATE_CENTIPAWNS) for rank in (b"1", b"2"))
        move = [move for rank, *_, move in found if rank == b"1"][-1]
        agrees = solution == [board.parse_uci(move.decode())]
        return agrees, agrees and best - second >= CLEAR_LEAD

    sample = options.file.read_text().splitlines()[: options.puzzles]
    verdicts, _ = share_out(options, sample, check)
    print(f"the same first move: {share(sum(same for same, _ in verdicts), len(sample))}")
    print(f"and a pawn or more ahead: {share(sum(clear for _, clear in verdicts), len(sample))}")


def add_engine_flags(command: argparse.ArgumentParser, nodes: int) -> None:
    command.add_argument("--engine", default=DEFAULT_PEER, help="a UCI program (%(default)s)")
    command.add_argument("--processes", type=parse_count, default=len(os.sched_getaffinity(0)))
    command.add_argument("--nodes", type=parse_count, default=nodes)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("reference")
    command.set_defaults(run=reference)
    command.add_argument("file", type=Path, metavar="PGN")
    command.add_argument("-o", "--output", type=Path, required=True, metavar="REFERENCE")
    add_overwrite_flag(command.add_argument)
    add_engine_flags(command, nodes=1_000_000)
    command.add_argument("--games", type=parse_count, default=30)
    command.add_argument("--seed", type=int, default=1)
    command = commands.add_parser("marks")
    command.set_defaults(run=marks)
    command.add_argument("file", type=Path, metavar="REFERENCE")
    command.add_argument("analysis", type=Path, metavar="ANALYSIS")
    command = commands.add_parser("puzzles")
    command.set_defaults(run=puzzles)
    command.add_argument("file", type=Path, metavar="EPD")
    add_engine_flags(command, nodes=2_000_000)
    command.add_argument("--puzzles", type=parse_count, default=200)
    return parser.parse_args()


def main() -> None:
    options = parse_arguments()
    try:
        options.run(options)
    except (BenchmarkError, OSError, ValueError, subprocess.CalledProcessError) as error:
        sys.exit(f"review_benchmark: {error}")


if __name__ == "__main__":
    main()

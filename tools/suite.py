#!/usr/bin/env python3
"""Run a UCI engine over an EPD suite of best moves (bm), moves to avoid (am) or mates (dm).

Exits with status 1 if the engine makes a false claim of mate, plays illegally, crashes or hangs.
"""

import os
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from queue import SimpleQueue

import chess

from matchplay.arguments import add_option_flag, parse_command, parse_count
from matchplay.cli import exit_status_of
from matchplay.game import GameClock
from matchplay.openings import epd_lines, opening_of_line, read_chess_file
from matchplay.pgn import printable
from matchplay.player import Forfeit, Player
from matchplay.search_output import SearchOutput, legal_move, parse_search
from matchplay.settings import EngineSpec, MatchError, MoveTime, Nodes, Settings

MOVE_COUNTERS = re.compile(r"^((?:\S+\s+){4})\d+\s+\d+\b[\s;]*")


@dataclass(frozen=True)
class Puzzle:
    name: str
    board: chess.Board
    best_moves: list[chess.Move]
    avoided_moves: list[chess.Move]
    mate: int | None
    asks_for_mate: bool = False


@dataclass
class Attempt:
    puzzle: Puzzle
    solved: bool = False
    mate: int | None = None  # as last claimed
    faults: list[str] = field(default_factory=list)


class Solver(Player):
    """A player that keeps each line of its last search."""

    lines: Sequence[str] = ()

    def _check_output(self, board: chess.Board, lines: list[str]) -> SearchOutput:
        self.lines = lines
        return super()._check_output(board, lines)


def parse_operations(line: str) -> Mapping[str, object]:
    # Many suites give the move counters of a FEN, which EPD does not have.
    return chess.Board.from_epd(MOVE_COUNTERS.sub(r"\1", line))[1]


def parse_puzzle(line: str, default_name: str) -> Puzzle:
    board = opening_of_line(line, chess960=False).board(chess960=False)
    operations = parse_operations(line)
    best, avoided, mate = operations.get("bm", []), operations.get("am", []), operations.get("dm")
    if not isinstance(best, list) or not isinstance(avoided, list):
        raise ValueError("bm and am need moves")
    if mate is not None and not (isinstance(mate, int) and mate > 0):
        raise ValueError("dm needs a whole number above 0")
    if not (best or avoided or mate):
        raise ValueError("there is no bm, am or dm")
    return Puzzle(printable(str(operations.get("id", default_name))), board, best, avoided, mate)


def read_puzzles(path: Path) -> Iterator[Puzzle]:
    for number, line in epd_lines(read_chess_file(path)):
        try:
            yield parse_puzzle(line, f"line {number}")
        except ValueError as error:
            raise MatchError(f"{path}, line {number}: {error}") from None


def mates_in(board: chess.Board, pv: Sequence[str], moves: int) -> bool:
    board = board.copy()
    for text in pv:
        if (move := legal_move(board, text)) is None:
            return False
        board.push(move)
    return board.is_checkmate() and len(pv) == 2 * moves - 1


def false_claim(board: chess.Board, known_mate: int, line: str) -> str | None:
    """What is wrong with the mate that an info line claims, if anything."""
    claim = parse_search([line])
    if claim.mate is None or ("upperbound" if claim.mate > 0 else "lowerbound") in line:
        return None  # such a bound claims nothing
    if claim.mate <= 0:
        return f"claims to be mated: {line}"
    if claim.mate < known_mate:
        return f"claims a mate shorter than the known {known_mate}: {line}"
    has_full_line = claim.pvs and "lowerbound" not in line
    if has_full_line and not mates_in(board, claim.pvs[0], claim.mate):
        return f"its PV does not mate in {claim.mate}: {line}"
    return None


def judge(puzzle: Puzzle, lines: Sequence[str]) -> Attempt:
    output = parse_search(lines)
    move = legal_move(puzzle.board, output.best_move)
    if move is None:
        return Attempt(puzzle, faults=[f"illegal move {output.best_move!r}"])
    if puzzle.mate is None:
        wanted = move in puzzle.best_moves or not puzzle.best_moves
        return Attempt(puzzle, solved=wanted and move not in puzzle.avoided_moves)
    faults = [fault for line in lines if (fault := false_claim(puzzle.board, puzzle.mate, line))]
    return Attempt(puzzle, (output.mate or 0) > 0, output.mate, faults)


def attempt(solver: Solver, puzzle: Puzzle, limits: GameClock) -> Attempt:
    board = puzzle.board
    solver.ensure_running()
    try:
        solver.new_game()
        seconds = limits.seconds_until_forfeit(board.turn)
        go = limits.go_arguments() + f" mate {puzzle.mate}" * puzzle.asks_for_mate
        solver.think(board, f"position fen {board.fen()}", go, seconds, solver)
        result = judge(puzzle, solver.lines)
    except Forfeit:
        result = Attempt(puzzle)
    engine_stats = solver.take_stats()
    result.faults += [f"{kind.value}: {text}" for kind, text in engine_stats.first_faults.items()]
    return result


def attempt_all(puzzles: Sequence[Puzzle], settings: Settings, concurrency: int) -> list[Attempt]:
    cancel_fd, running_fd = os.pipe()
    idle: SimpleQueue[Solver] = SimpleQueue()
    for _ in range(concurrency):
        idle.put(Solver(settings.engines[0], settings, cancel_fd, nullcontext()))

    def attempt_with_idle_solver(puzzle: Puzzle) -> Attempt:
        solver = idle.get()
        try:
            return attempt(solver, puzzle, GameClock(settings))
        finally:
            idle.put(solver)

    try:
        # Closing the pipe ends the searches that are under way after an error or Ctrl-C.
        with ThreadPoolExecutor(concurrency) as pool, closing(os.fdopen(running_fd, "w")):
            return list(pool.map(attempt_with_idle_solver, puzzles))
    finally:
        while not idle.empty():
            idle.get().close()
        os.close(cancel_fd)


def report(attempts: Sequence[Attempt], list_unsolved: bool) -> None:
    for each in attempts:
        if each.faults:
            print(f"{each.puzzle.name}: {each.faults[0]}")
        elif list_unsolved and not each.solved:
            print(f"{each.puzzle.name}: not solved")
    if moves := [each for each in attempts if each.puzzle.mate is None]:
        print(f"{sum(each.solved for each in moves)} of {len(moves)} solved")
    if mates := [each for each in attempts if each.puzzle.mate is not None]:
        found = sum(each.solved for each in mates)
        shortest = sum(each.mate == each.puzzle.mate for each in mates)
        print(f"{found} of {len(mates)} mates found, {shortest} at the known length")
    print(f"{sum(bool(each.faults) for each in attempts)} of {len(attempts)} positions with faults")


def parse_arguments(words: Sequence[str] | None) -> Namespace:
    parser = ArgumentParser(description=__doc__, epilog="The manual is docs/suites.md.")
    add = parser.add_argument
    add("command", metavar="CMD", type=parse_command, help="the engine")
    add("suite", metavar="FILE.epd", type=Path, help="one position a line")
    limit = parser.add_mutually_exclusive_group(required=True).add_argument
    limit("--nodes", metavar="N", type=parse_count, help="for each position")
    limit("--movetime", metavar="MS", type=parse_count, help="for each position")
    add("--go-mate", metavar="N", type=parse_count, help="ask for the dm of each, up to N")
    add_option_flag(add, "--option", "the engine")
    add("--concurrency", metavar="N", type=parse_count, default=1, help="engines (default: 1)")
    add("--limit", metavar="N", type=parse_count, help="only the first N positions")
    add("--unsolved", action="store_true", help="list the positions that were not solved")
    return parser.parse_args(words)


def run(arguments: Namespace) -> bool:
    longest = arguments.go_mate
    wanted = (
        replace(each, asks_for_mate=bool(longest))
        for each in read_puzzles(arguments.suite)
        if not longest or (each.mate and each.mate <= longest)
    )
    puzzles = list(islice(wanted, arguments.limit))
    if not puzzles:
        raise MatchError(f"{arguments.suite} holds no positions{' with such a dm' * bool(longest)}")
    engine = EngineSpec(arguments.command, tuple(arguments.option), None)
    limit = Nodes(arguments.nodes) if arguments.nodes else MoveTime(arguments.movetime)
    settings = Settings((engine, engine), limit)
    attempts = attempt_all(puzzles, settings, arguments.concurrency)
    report(attempts, arguments.unsolved)
    return not any(each.faults for each in attempts)


def main(words: Sequence[str] | None = None) -> int:
    return exit_status_of("suite.py", lambda: run(parse_arguments(words)))


if __name__ == "__main__":
    sys.exit(main())

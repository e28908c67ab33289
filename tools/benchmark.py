#!/usr/bin/env python3
"""Measures this machine's speed figures in one run, and saves the curves for plot_speedup.py."""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean

from outputs import add_overwrite_flag, check_output, write_output
from peer import DEFAULT_PEER, describe_peer

KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"
PERFT_DEPTHS = {"gpu": (9, 7), "cpu": (6, 5)}  # of the start position and of Kiwipete
WARPS_PER_PROCESSOR = (2, 4, 8)  # no more fit a block
PLOTTED_ITERATIONS = 11
SHALLOWER_FOR_WARPS = 2  # plies; it keeps the whole run to about six minutes
SUITE_NODES = 100_000
SUITE_TOOL = Path(__file__).with_name("suite.py")

ITERATION = re.compile(r"\s+opening (\d+) depth (\d+): ([\d.]+) s")
SETUP = re.compile(r"\s+(cpu|gpu|hybrid) +(\d+) CPU threads .* times sooner")
PEER_SPEED = re.compile(r"Nodes/second *: (\d+)")

# By opening, the second at which each reported depth was finished.
Times = dict[int, dict[int, float]]


def run(*command: str | int | float) -> list[str]:
    return subprocess.check_output(list(map(str, command)), text=True).splitlines()


def run_and_show(*command: str | int | float) -> list[str]:
    """Shows each figure as it comes, so that a run cut short has given those before."""
    lines, words = [], list(map(str, command))
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout or ():
            lines.append(line.rstrip("\n"))
            if not ITERATION.match(line):
                print(lines[-1], flush=True)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, words)
    return lines


def read_times(lines: Sequence[str]) -> dict[str, Times]:
    """The output of `speedtest --every-depth`, where a setup's line follows its iterations."""
    setups: dict[str, Times] = {}
    times: Times = {}
    for line in lines:
        if found := ITERATION.match(line):
            times.setdefault(int(found[1]), {})[int(found[2])] = float(found[3])
        elif found := SETUP.match(line):
            threads = f", {found[2]} thread" + "s" * (found[2] != "1")
            setups[found[1] + (threads if found[1] != "gpu" else "")] = times
            times = {}
    return setups


def mean_time(times: Times, depths: dict[int, int]) -> float:
    """A team may pass over a depth, which then counts as finished with the next."""
    return geometric_mean(
        min(second for reached, second in times[opening].items() if reached >= depth)
        for opening, depth in depths.items()
    )


def depths_before_end(times: Times, plies: int) -> dict[int, int]:
    return {opening: max(max(reached) - plies, 1) for opening, reached in times.items()}


def against_time(setups: dict[str, Times]) -> dict[str, list[tuple[float, float]]]:
    """For each setup but the first, pairs of the first one's time and the speed-up over it."""
    (_, baseline), *others = setups.items()
    steps = [depths_before_end(baseline, plies) for plies in reversed(range(PLOTTED_ITERATIONS))]
    alone = [mean_time(baseline, depths) for depths in steps]
    return {
        name: [(t, t / mean_time(times, depths)) for t, depths in zip(alone, steps, strict=True)]
        for name, times in others
    }


def against_warps(engine: str, baseline: Times) -> tuple[float, list[tuple[int, float]]]:
    """One thread's time, and pairs of the warps on each processor and the speed-up."""
    depth = min(depths_before_end(baseline, SHALLOWER_FOR_WARPS).values())
    depths = dict.fromkeys(baseline, depth)
    alone, curve = mean_time(baseline, depths), []
    for warps in WARPS_PER_PROCESSOR:
        flags = ("--warps", warps, "--depth", depth, "--openings", len(depths), "--every-depth")
        sooner = alone / mean_time(read_times(run(engine, "speedtest", *flags))["gpu"], depths)
        print(
            f"  {warps:2} warps a processor, depth {depth}: {sooner:.2f} times sooner", flush=True
        )
        curve.append((warps, sooner))
    return alone, curve


def peer_speed(peer: str) -> str:
    try:
        name = describe_peer(peer)
    except FileNotFoundError as error:
        if peer != DEFAULT_PEER:
            raise
        return f"No peer: {error}"
    output = subprocess.check_output([peer, "bench"], stderr=subprocess.STDOUT, text=True)
    speeds = PEER_SPEED.findall(output)
    return f"{name} {speeds[-1]} nps" if speeds else f"{name} gave no speed for 'bench'"


def count_perft(engine: str, backend: str) -> None:
    print(f"Perft on the {backend.upper()}, start position and Kiwipete:")
    for depth, position in zip(PERFT_DEPTHS[backend], ((), ("--fen", KIWIPETE)), strict=True):
        run_and_show(engine, "perft", "--backend", backend, "--depth", depth, *position)


def solve_suite(suite: Path, engine: str, peer: str) -> None:
    """Tuning for Elo would trade tactics and mates away unless they were measured."""
    print(f"{suite.name}, {SUITE_NODES} nodes a position:")
    commands = [shlex.join([engine, "--backend", "cpu"])] + [shlex.quote(peer)] * bool(
        shutil.which(peer)
    )
    flags = ["--nodes", str(SUITE_NODES), "--concurrency", str(len(os.sched_getaffinity(0)))]
    for command in commands:
        words = [sys.executable, str(SUITE_TOOL), command, str(suite), *flags]
        # Its status tells of faults, which the last line counts.
        lines = subprocess.run(words, stdout=subprocess.PIPE, text=True, check=False).stdout
        print(f"  {command}: {'; '.join(lines.splitlines()[-2:])}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--seconds", default="5", help="one thread's time for each opening (5)")
    parser.add_argument("--openings", default="24")
    parser.add_argument("--peer", default=DEFAULT_PEER, help="a Stockfish (%(default)s)")
    parser.add_argument(
        "--suite", type=Path, action="append", default=[], help="an EPD file to solve"
    )
    add_overwrite_flag(parser.add_argument)
    options = parser.parse_args()
    options.output.mkdir(parents=True, exist_ok=True)
    saved = options.output / "speedup.json"
    check_output(saved, options.overwrite)

    devices = run_and_show(options.engine, "devices")
    print(f"One thread: Glissade {run(options.engine, 'bench')[-1]}")
    print(f"  {peer_speed(options.peer)}", flush=True)
    flags = ("--seconds", options.seconds, "--openings", options.openings, "--every-depth")
    setups = read_times(run_and_show(options.engine, "speedtest", *flags))
    curves: dict[str, object] = {"devices": devices, "by_time": against_time(setups)}
    write_output(saved, f"{json.dumps(curves)}\n".encode())  # so that a run cut short keeps these
    if "gpu" in setups:
        seconds, curve = against_warps(options.engine, setups["cpu, 1 thread"])
        curves |= {"warp_seconds": seconds, "by_warps": curve}
        write_output(saved, f"{json.dumps(curves)}\n".encode())
    count_perft(options.engine, "gpu" if "gpu" in setups else "cpu")
    for suite in options.suite:
        solve_suite(suite, options.engine, options.peer)


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"benchmark: {error}")

#!/usr/bin/env python3
"""Measures how soon an engine answers `stop`, and what it uses while it is idle (Linux)."""

import argparse
import os
import random
import shutil
import statistics
import subprocess
import time
from pathlib import Path

LONGEST_SEARCH_SECONDS = 0.06  # a few kernel launches, so that `stop` meets every part of one
IDLE_SECONDS = 2.0
USER_AND_SYSTEM_TICKS = slice(11, 13)  # in /proc/PID/stat, after the program's name
GPU_LOAD_QUERY = ("nvidia-smi", "--query-gpu=utilization.gpu", "--format=csv,noheader")

Engine = subprocess.Popen[str]


def ask(engine: Engine, command: str, answer: str) -> None:
    assert engine.stdin and engine.stdout
    print(command, file=engine.stdin, flush=True)
    for line in engine.stdout:
        if line.startswith(answer):
            return
        if line.startswith("info string") and not line.startswith("info string cache: "):
            print(line, end="")
    raise SystemExit(f"the engine ended before it said {answer}")


def stop_milliseconds(engine: Engine) -> float:
    ask(engine, "position startpos\ngo infinite\nisready", "readyok")
    time.sleep(random.uniform(0, LONGEST_SEARCH_SECONDS))
    started = time.perf_counter()
    ask(engine, "stop", "bestmove")
    return (time.perf_counter() - started) * 1000


def cpu_seconds(engine: Engine) -> float:
    fields = Path(f"/proc/{engine.pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[USER_AND_SYSTEM_TICKS])) / os.sysconf("SC_CLK_TCK")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stops", type=int, default=40, help="searches to stop (default 40)")
    parser.add_argument("engine", nargs=argparse.REMAINDER, help="the engine and its arguments")
    options = parser.parse_args()
    if not options.engine or not shutil.which(options.engine[0]) or options.stops < 1:
        parser.error("name an engine that can be run, and at least one stop")
    pipe = subprocess.PIPE
    with subprocess.Popen(options.engine, stdin=pipe, stdout=pipe, text=True) as engine:
        ask(engine, "uci\nisready", "readyok")
        waits = [stop_milliseconds(engine) for _ in range(options.stops)]
        print(f"stop: median {statistics.median(waits):.2f} ms, longest {max(waits):.2f} ms")
        before = cpu_seconds(engine)
        time.sleep(IDLE_SECONDS)
        print(f"idle: {cpu_seconds(engine) - before:.2f} s of CPU time in {IDLE_SECONDS:.0f} s")
        if shutil.which(GPU_LOAD_QUERY[0]):
            print("idle: GPU load", *subprocess.check_output(GPU_LOAD_QUERY, text=True).split())


if __name__ == "__main__":
    main()

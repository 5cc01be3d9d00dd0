#!/usr/bin/env python3
"""Time dray beside the referee, in one run: bench.py DRAY [FOLDER].

FOLDER holds referee/referee.py; without it, the comparison is left out. Needs Linux or macOS, and a
quiet machine. Prints Markdown.
"""

import importlib
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 7

dray = sys.argv[1]
referee_folder = Path(sys.argv[2], "referee") if len(sys.argv) > 2 else None
scratch = tempfile.TemporaryDirectory()


def go_benchmarks(binary: Path) -> dict[str, float]:
    """Milliseconds for each benchmark of a scenario 4 day, on one core."""
    flags = ["-test.run=^$", "-test.bench=Day|Engine", "-test.cpu=1", "-test.benchtime=0.4s"]
    text = subprocess.run([binary, *flags], capture_output=True, text=True, check=True).stdout
    return {name: float(ns) / 1e6 for name, ns in re.findall(r"Benchmark(\S+)\s+\d+\s+([\d.]+) ns/op", text)}


def engine_beside_referee() -> None:
    binary = Path(scratch.name, "sim.test")
    subprocess.run(["go", "test", "-c", "-o", binary, "./sim"], check=True)
    referee, days = None, []
    if referee_folder and referee_folder.is_dir():
        sys.dont_write_bytecode = True
        sys.path.insert(0, str(referee_folder))
        referee = importlib.import_module("referee")
        days = [referee.generate(4, seed) for seed in range(10)]
    times: dict[str, list[float]] = {}
    for _ in range(ROUNDS):
        figures = go_benchmarks(binary)
        if referee:
            began = time.perf_counter()
            for day in days:
                referee.run(day, "earliest-deadline")
            figures["referee/earliest-deadline"] = 1000 * (time.perf_counter() - began) / len(days)
        for name, ms in figures.items():
            times.setdefault(name, []).append(ms)
    print("| Scenario 4 day, one core | Median ms | Range |\n|---|--:|--:|")
    for name, values in times.items():
        print(f"| {name} | {statistics.median(values):.3f} | {min(values):.3f} to {max(values):.3f} |")


def whole_command(rounds: int, *arguments: str | Path) -> str:
    """The median seconds and the peak memory of a command."""
    seconds, megabytes = [], 0.0
    for _ in range(rounds):
        began = time.perf_counter()
        process = subprocess.Popen([dray, *arguments], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds.append(time.perf_counter() - began)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            sys.exit(f"dray {arguments} failed")
        megabytes = max(megabytes, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))
    return f"{statistics.median(seconds):.3f} s, {megabytes:.0f} MB"


def commands() -> None:
    variants = [["--market", "first-free"], ["--market", "auction"], []]
    print("\n| `dray run --json` |", " | ".join(f"`{' '.join(v)}`" if v else "defaults" for v in variants), "|")
    print("|---" + "|--:" * len(variants) + "|")
    day = Path(scratch.name, "day.json")
    for rounds, size in [(ROUNDS, "1"), (5, "4"), (3, "4 --notice 180"), (1, "4 --scale 10")]:
        with day.open("wb") as file:
            subprocess.run([dray, "generate", "--seed", "77", "--scenario", *size.split()], stdout=file, check=True)
        cells = [whole_command(rounds, "run", day, "--json", *variant) for variant in variants]
        print(f"| scenario {size} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    engine_beside_referee()
    commands()

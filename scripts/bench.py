#!/usr/bin/env python3
"""Time dray, as Markdown tables.

FOLDER holds referee/referee.py; without it, the comparison is left out. Needs Linux or macOS, and a
quiet machine.
"""

import argparse
import importlib
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROUNDS = 7
USUAL_DAYS = 20

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("dray", type=Path)
parser.add_argument("folder", type=Path)
parser.add_argument("parts", nargs="*", help="some of the tables (default: all)")
args = parser.parse_args()
referee_folder = args.folder / "referee"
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
    if referee_folder.is_dir():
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


@dataclass
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.{3 if self.seconds < 1 else 1}f} s, {self.megabytes:.0f} MB"


def dray(words: str, output: str = "out", rounds: int = 1) -> Cost:
    """The median seconds and the peak memory of a command, run in the scratch folder."""
    seconds, megabytes = [], 0.0
    for _ in range(rounds):
        with Path(scratch.name, output).open("wb") as file, tempfile.TemporaryFile() as log:
            began = time.perf_counter()
            process = subprocess.Popen([args.dray.resolve(), *words.split()], stdout=file, stderr=log, cwd=scratch.name)
            _, status, usage = os.wait4(process.pid, 0)
            seconds.append(time.perf_counter() - began)
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode:
                log.seek(0)
                sys.exit(f"dray {words} failed: {log.read().decode()}")
        megabytes = max(megabytes, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))
    return Cost(statistics.median(seconds), megabytes)


def table(*titles: str) -> None:
    print("\n|", " | ".join(titles), "|\n|---" + "|--:" * (len(titles) - 1) + "|")


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def markets() -> None:
    names = ["first-free", "auction", "trade"]
    table("`dray run --json`", *(f"`{name}`" for name in names))
    for rounds, size in [(ROUNDS, "1"), (5, "4"), (3, "4 --notice 180")]:
        dray(f"generate --seed 77 --scenario {size}", "day.json")
        row(f"scenario {size}", *(dray(f"run day.json --json --market {name}", rounds=rounds) for name in names))


def commands() -> None:
    """Each command on a small day, a usual one and one of ten times that."""
    sizes = ["1", "4", "4 --scale 10"]
    lines = [
        "generate --seed 78 --scenario {size}",
        "check {day}.json",
        "run {day}.json --market auction",
        "run {day}.json --market auction --hours eu --disrupt noise=0.2,breakdowns=0.05",
        "run {day}.json --market auction --plan {day}.xlsx",
        "run {day}.json --market auction --report out.html",
        "run {day}.json --market auction --events out.jsonl",
        "score {day}.json --market auction --plan {day}.xlsx",
        "explain {day}.json --market auction --order O7",
        "solve {day}.json --rounds 1",
        "solve {day}.json --rounds 1 --replan --disrupt noise=0.2",
        "compare --scenario {size} --days 4 --policy q --market auction",
        "train --scenario {size} --episodes 16 --set evaluation_days=2 --force --out out.safetensors",
    ]
    table("`dray`", *(f"Scenario {size}" for size in sizes))
    for number, size in enumerate(sizes):
        dray(f"generate --seed 78 --scenario {size}", f"day{number}.json")
    for line in lines:
        costs = [dray(line.format(size=size, day=f"day{number}"), rounds=3) for number, size in enumerate(sizes)]
        row(f"`{line.format(size='N', day='day')}`", *costs)


def kernels() -> None:
    """The work that leans most on the kernels, on each path that this processor has."""
    usage = subprocess.check_output([args.dray, "--help"], text=True)
    paths = re.findall(r"force a kernel path \((.*) on this processor", usage)[0].split(", ")
    table("`dray`", *(f"`--kernel {path}`" for path in paths))
    dray("generate --seed 78 --scenario 4", "day.json")
    for line in [
        "run day.json --market auction",
        "run day.json --market first-free --policy attention",
        "train --recipe thesis --scenario 2 --episodes 200 --threads 1 --force --out out.safetensors",
    ]:
        row(f"`{line}`", *(dray(f"{line} --kernel {path}", rounds=3) for path in paths))


def large_fleets(market: str) -> None:
    """Tenfold steps from the usual day, which is a mean over many since one day's lateness is mostly luck."""
    table(f"`dray run --market {market}`", "Orders", "Time and memory", "Of the step before", "Minutes late an order")

    def play(size: str, seeds: int, before: Cost | None) -> Cost:
        costs, lateness, orders = [], 0.0, 0
        for seed in range(2000, 2000 + seeds):
            dray(f"generate --scenario 4 --seed {seed} {size}", "day.json")
            costs.append(dray(f"run day.json --json --market {market}", "plan.json"))
            plan = json.loads(Path(scratch.name, "plan.json").read_text())
            if plan["unserved"]:
                sys.exit(f"{size}, seed {seed}: orders are unserved")
            lateness, orders = lateness + plan["kpis"]["lateness"], orders + len(plan["assignments"])
        cost = Cost(statistics.median(c.seconds for c in costs), max(c.megabytes for c in costs))
        step = f"{cost.seconds / before.seconds:.1f}" if before else ""
        row(f"`{size}`" if size else "The usual day", f"{orders // seeds:,}", cost, step, f"{lateness / orders:.2f}")
        return cost

    usual = play("", USUAL_DAYS, None)
    for way in ["--scale", "--tiles"]:
        play(f"{way} 100", 1, play(f"{way} 10", 2, usual))


def tiles_alone() -> None:
    """The widest day's tiles, each as a day of its own. Those further south are wider, and so harder."""
    dray("generate --scenario 4 --seed 2000 --tiles 100", "day.json")
    day, lateness = json.loads(Path(scratch.name, "day.json").read_text()), 0.0
    for tile in range(100):
        lists = {key: day[key] for key in ["terminals", "trucks", "orders"]}
        part = {key: items[tile * len(items) // 100 :][: len(items) // 100] for key, items in lists.items()}
        Path(scratch.name, "tile.json").write_text(json.dumps(day | part))
        dray("run tile.json --json --market auction", "plan.json")
        lateness += json.loads(Path(scratch.name, "plan.json").read_text())["kpis"]["lateness"]
    print(f"\nThe 100 tiles, each alone under `auction`: {lateness / len(day['orders']):.2f} minutes late an order.")


PARTS = {
    "engine": engine_beside_referee,
    "markets": markets,
    "commands": commands,
    "kernels": kernels,
    "large-auction": lambda: large_fleets("auction"),
    "large-trade": lambda: large_fleets("trade"),
    "tiles-alone": tiles_alone,
}

if __name__ == "__main__":
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}; the parts are {', '.join(PARTS)}")
    for name in args.parts or PARTS:
        PARTS[name]()

#!/usr/bin/env python3
"""Measure dray's plans on the reference days and the real ones, as Markdown tables.

FOLDER holds referee/ and data/dpdp. Every plan must pass the referee's check. The times mean
something only on a quiet machine.
"""

import argparse
import importlib
import json
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]

PARTS = ["bids", "trade", "solve", "real"]
HEURISTICS = ["earliest-deadline", "closest", "latest-departure", "random"]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("dray")
parser.add_argument("folder", type=Path)
parser.add_argument("parts", nargs="*", help=f"some of {PARTS} (default: all)")
parser.add_argument("--peer", help="a Python with OR-Tools, to run it for 60 s on each scenario 4 day")
args = parser.parse_intermixed_args()
sys.dont_write_bytecode = True
sys.path.insert(0, str(args.folder / "referee"))
referee = importlib.import_module("referee")
scratch = tempfile.TemporaryDirectory()


@dataclass
class Result:
    lateness: float
    km: float
    seconds: float


def play(day: Json, *command: str) -> Result:
    """Run a command, in which {} stands for the day's file, and check its plan."""
    path = Path(scratch.name, "day.json")
    path.write_text(json.dumps(day))
    began = time.perf_counter()
    done = subprocess.run([str(path) if word == "{}" else word for word in command], stdout=subprocess.PIPE, check=True)
    seconds = time.perf_counter() - began
    true = referee.check(day, json.loads(done.stdout))
    return Result(true["lateness"], true["distance_km"], seconds)


def dray(day: Json, words: str) -> Result:
    return play(day, args.dray, *words.split(), "{}", "--json")


def reference_table(name: str, listed: Json, commands: list[str], peer: bool) -> None:
    days = [referee.generate(listed["scenario"], d["seed"], notice=listed.get("notice")) for d in listed["days"]]
    rows = {f"`{words}`": [dray(day, words) for day in days] for words in commands}
    if peer:
        script = str(args.folder / "referee/ortools_peer.py")
        rows["OR-Tools, 60 s"] = [play(day, args.peer, "-B", script, "{}", "60") for day in days]
    baseline = [dray(day, "run --market first-free --policy earliest-deadline") for day in days]
    late, km = statistics.mean(r.lateness for r in baseline), statistics.mean(r.km for r in baseline)
    best = statistics.mean(d["best_known"] for d in listed["days"])
    print(f"\n{name}, {len(days)} days: `earliest-deadline` is {late:,.0f} minutes late, the best known {best:,.0f}.\n")
    print("| | Lateness | Of the baseline's | Of the best known | Km, of the baseline's | Longest run, s | Each day |")
    print("|---|--:|--:|--:|--:|--:|---|")
    for title, results in rows.items():
        mean = statistics.mean(r.lateness for r in results)
        distance, longest = statistics.mean(r.km for r in results) / km, max(r.seconds for r in results)
        each = " ".join(f"{r.lateness:.0f}" for r in results[:10])
        ratios = f"{mean / late:.3f} | {mean / best:.3f} | {distance:.2f}"
        print(f"| {title} | {mean:,.0f} | {ratios} | {longest:.2f} | {each} |")
    sys.stdout.flush()


def real_table() -> None:
    commands = [f"run --market first-free --policy {name}" for name in [*HEURISTICS, "q"]]
    commands += ["run --market auction", "run"]
    titles = [*(f"`{name}`" for name in HEURISTICS), "`q`, first-free", "`q`, auction", "Default", "Its seconds"]
    print("\n| Day | Trucks | Orders |", " | ".join(titles), "|\n|---" + "|--:" * (2 + len(titles)) + "|")
    sums = [0.0] * len(commands)
    for instance in sorted((args.folder / "data/dpdp").glob("instance_*"), key=lambda path: int(path.name[9:])):
        day = json.loads(subprocess.check_output([sys.executable, "-B", args.folder / "referee/dpdp_day.py", instance]))
        results = [dray(day, words) for words in commands]
        sums = [total + r.lateness for total, r in zip(sums, results, strict=True)]
        cells = [f"{n:,.0f}" for n in [len(day["trucks"]), len(day["orders"]), *(r.lateness for r in results)]]
        print(f"| {instance.name[9:]} |", " | ".join(cells), f"| {results[-1].seconds:.1f} |", flush=True)
    print("| Sum | | |", " | ".join(f"{total:,.0f}" for total in sums), "| |")


def main() -> None:
    parts = args.parts or PARTS
    commands = {
        "bids": ["run --market first-free", "run --market auction"],
        "trade": ["run"],
        "solve": ["solve --threads 1 --time 1s", "solve --threads 1 --time 10s"],
    }
    for name, listed in json.loads((args.folder / "referee/reference.json").read_text()).items():
        full = name == "scenario4"
        chosen = [words for part in parts if full or part != "solve" for words in commands.get(part, [])]
        if name != "about" and (chosen or (full and args.peer)):
            reference_table(name, listed, chosen, full and bool(args.peer))
    if "real" in parts:
        real_table()


if __name__ == "__main__":
    main()

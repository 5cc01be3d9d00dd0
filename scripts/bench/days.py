"""Playing and solving days: the library, and whole commands."""

import importlib
import statistics
import sys
import time

from .measure import SHARED, dray, go_bench, kernel_paths, row, table

ROUNDS = 7


def engine() -> None:
    """The direct engine, beside the referee's loop if SHARED has it."""
    referee, days = None, []
    if (SHARED / "referee").is_dir():
        sys.path.insert(0, str(SHARED / "referee"))
        referee = importlib.import_module("referee")
        days = [referee.generate(4, seed) for seed in range(10)]
    times: dict[str, list[float]] = {}
    for _ in range(ROUNDS):
        for name, figures in go_bench("sim", "Day|Engine", "-test.benchtime=0.4s").items():
            times.setdefault(name, []).append(figures["ns/op"] / 1e6)
        if referee:
            began = time.perf_counter()
            for day in days:
                referee.run(day, "earliest-deadline")
            times.setdefault("The referee", []).append(1000 * (time.perf_counter() - began) / len(days))
    table("Scenario 4 day, one core", "Median ms", "Range")
    for name, values in times.items():
        row(name, f"{statistics.median(values):.3f}", f"{min(values):.3f} to {max(values):.3f}")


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
    paths = kernel_paths()
    table("`dray`", *(f"`--kernel {path}`" for path in paths))
    dray("generate --seed 78 --scenario 4", "day.json")
    for line in [
        "run day.json --market auction",
        "run day.json --market first-free --policy attention",
        "train --recipe thesis --scenario 2 --episodes 200 --threads 1 --force --out out.safetensors",
    ]:
        row(f"`{line}`", *(dray(f"{line} --kernel {path}", rounds=3) for path in paths))


PARTS = {"engine": engine, "markets": markets, "commands": commands, "kernels": kernels}

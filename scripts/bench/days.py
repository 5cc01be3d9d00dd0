"""Playing and solving days: the library, and whole commands."""

import importlib
import json
import statistics
import subprocess
import sys
import time

from .measure import DRAY, PEER, SCRATCH, SHARED, dray, go_bench, kernel_paths, row, table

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


SIZES = {"13 orders": "--scenario 1", "255 orders": "--scenario 4", "2,550 orders": "--scenario 4 --scale 10"}


def commands() -> None:
    """Whole commands on a small day, a usual one and one of ten times that."""
    table("`dray`", *SIZES)
    row("`generate`", *(dray(f"generate --seed 78 {size}", f"{i}.json", 3) for i, size in enumerate(SIZES.values())))
    for line, rounds in [
        ("run --market first-free", 5),
        ("run --market auction", 3),
        ("run --market auction --hours eu --disrupt noise=0.2,breakdowns=0.05", 3),
        ("run", 1),
        ("run --hours eu", 1),
        ("solve", 1),
        ("solve --replan --disrupt noise=0.2", 1),
    ]:
        row(f"`{line}`", *(dray(f"{line} {i}.json --json", rounds=rounds) for i in range(len(SIZES))))


def library() -> None:
    """The same from Go, on one core."""
    times: dict[str, list[str]] = {}
    for name, figures in go_bench("solve", "Library", "-test.benchtime=0.3s").items():
        times.setdefault(name.split("/")[1], []).append(f"{figures['ns/op'] / 1e6:,.2f}")
    table("Ms, at 180 minutes' notice", *SIZES)
    for name, cells in times.items():
        row(f"`{name}`", *cells)


def peer() -> None:
    """OR-Tools beside dray, on days that are not the reference days."""
    script = SHARED / "referee/ortools_peer.py"
    if not PEER or not script.exists():
        print("\nOR-Tools is left out: it needs PEER and SHARED.")
        return
    commands = {"OR-Tools, 20 s": [PEER, "-B", str(script), "day.json", "20"]}
    for line in ["run", "run --time 200ms", "solve --threads 1 --time 200ms", "solve --threads 1 --time 1s"]:
        commands[f"`dray {line}`"] = [str(DRAY), *line.split(), "day.json", "--json"]
    results: dict[str, list[tuple[float, float]]] = {name: [] for name in commands}
    for seed in range(3000, 3004):
        dray(f"generate --scenario 4 --seed {seed}", "day.json")
        for name, command in commands.items():
            began = time.perf_counter()
            plan = json.loads(subprocess.check_output(command, cwd=SCRATCH))
            results[name].append((time.perf_counter() - began, plan["kpis"]["lateness"]))
    table("Four scenario 4 days", "Seconds", "Minutes late")
    for name, runs in results.items():
        seconds, lateness = map(statistics.mean, zip(*runs, strict=True))
        row(name, f"{seconds:.2f}", f"{lateness:,.0f}")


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


PARTS = {"engine": engine, "commands": commands, "library": library, "peer": peer, "kernels": kernels}

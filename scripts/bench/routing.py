"""Routing deliveries: first answers, the search, the networks, and OR-Tools beside them."""

import os
import random
import subprocess
from pathlib import Path

from .measure import DRAY, PEER, SCRATCH, SHARED, dray, go_bench, kernel_paths, row, table

SIZES = [100, 1000, 10_000, 30_000]
TITLES = [f"{stops:,} stops" for stops in SIZES]
PEER_SECONDS = 5


def generate(stops: int) -> None:
    """Uniform stops, about 20 to a vehicle, as a CVRPLIB file and as a table of degrees."""
    draw = random.Random(stops)
    nodes = [(n, draw.randrange(20_000), draw.randrange(20_000), draw.randint(1, 9)) for n in range(2, stops + 2)]
    nodes.insert(0, (1, 10_000, 10_000, 0))
    lines = [f"DIMENSION: {stops + 1}", "CAPACITY: 100", "EDGE_WEIGHT_TYPE: EUC_2D", "NODE_COORD_SECTION"]
    lines += [f"{n} {x} {y}" for n, x, y, _ in nodes] + ["DEMAND_SECTION"] + [f"{n} {d}" for n, _, _, d in nodes]
    (SCRATCH / f"{stops}.vrp").write_text("\n".join(lines))
    rows = [f"{n},{51 + y / 1e5:.5f},{5 + x / 1e5:.5f},{demand}" for n, x, y, demand in nodes]
    (SCRATCH / f"{stops}.csv").write_text("\n".join(["id,lat,lon,demand", *rows]))


def first_answers() -> None:
    table("First answer", *TITLES)
    for start in ["savings", "sweep", "hierarchy"]:
        row(f"`--start {start}`", *(dray(f"route {n}.vrp --no-search --time 1h --start {start}") for n in SIZES))
    row("`--start flat`", *(dray(f"route {n}.vrp --no-search --start flat") if n <= 5000 else "" for n in SIZES))
    outputs = "--depot 1 --capacity 100 --no-search --plan routes.xlsx --report map.html"
    row("A table, to CSV, XLSX and a map", *(dray(f"route {n}.csv {outputs}") for n in SIZES))
    times = go_bench("districts", "Start", "-test.benchtime=0.2s", cpu=os.cpu_count() or 1)
    for start in ["savings", "sweep", "hierarchy"]:
        row(f"`districts.Solve`, {start}", *(f"{times[f'Start/{start}/{n}']['ns/op'] / 1e6:,.1f} ms" for n in SIZES))


def search() -> None:
    table("Thousands of rounds a second", *TITLES)
    for threads in [1, 2]:
        cells = []
        for stops in SIZES:
            rounds = 400_000 * threads
            first = dray(f"route {stops}.vrp --no-search --threads {threads}")
            whole = dray(f"route {stops}.vrp --rounds {rounds} --threads {threads}")
            cells.append(f"{rounds / (whole.seconds - first.seconds) / 1000:,.0f}, {whole.megabytes:.0f} MB")
        row(f"`--threads {threads}`", *cells)


def networks() -> None:
    table("Ms on one core", "Greedy, 100 stops", "Beam, 100", "Hierarchy, 1,000", "District step", "City step")
    times = go_bench("districts/learned", "Solve", "-test.benchtime=0.3s")
    times |= go_bench("districts/learned/training", "Step", "-test.benchtime=5x")
    for path in kernel_paths():
        row(f"`{path}`", *(f"{times[name]['ns/op'] / 1e6:,.1f}" for name in times if name.endswith(f"/{path}")))


def cost(problem: Path, solution: Path) -> float:
    return float(subprocess.check_output([DRAY, "route", problem, "--score", solution], text=True).split()[1])


def peer() -> None:
    """Both on one core. Dray's time is the first of a doubling series at which it is as short as OR-Tools."""
    folder, found = SHARED / "data/cvrplib/X", SCRATCH / "out"
    if not PEER or not folder.is_dir():
        print("\nOR-Tools is left out: it needs PEER and SHARED.")
        return
    table("Above the best known", f"OR-Tools, {PEER_SECONDS} s", f"dray, {PEER_SECONDS} s", "dray is as short after")
    for name in ["X-n101-k25", "X-n242-k48", "X-n469-k138", "X-n916-k207"]:
        problem = folder / f"{name}.vrp"
        (SCRATCH / "x.vrp").write_bytes(problem.read_bytes())
        found.write_bytes(subprocess.check_output([PEER, "scripts/ortools_route.py", problem, str(PEER_SECONDS)]))
        best, theirs, match = cost(problem, problem.with_suffix(".sol")), cost(problem, found), "never"
        for effort in ["--no-search", *(f"--rounds {1000 << doubling}" for doubling in range(11))]:
            seconds = dray(f"route x.vrp --threads 1 {effort}").seconds
            if cost(problem, found) <= theirs:
                match = f"{seconds:.3f} s"
                break
        dray(f"route x.vrp --threads 1 --time {PEER_SECONDS}s")
        row(name, f"{theirs / best - 1:.2%}", f"{cost(problem, found) / best - 1:.2%}", match)


def routing() -> None:
    for stops in SIZES:
        generate(stops)
    first_answers()
    search()
    networks()
    peer()


PARTS = {"routing": routing}

#!/usr/bin/env python3
"""Measure dray route on CVRPLIB: bench_route.py DRAY FOLDER TABLE [PATTERN...].

FOLDER has the folders X, large and classic, with each .vrp file beside its best known .sol. TABLE is
"scores", or the name of one of those folders; patterns pick some of its files. Needs Linux and a
quiet machine. Prints Markdown. Routes between points are checked here too, apart from dray's checker.
"""

import math
import os
import re
import statistics
import subprocess
import sys
import time
from itertools import pairwise
from pathlib import Path

dray, folder, table, patterns = sys.argv[1], Path(sys.argv[2]), sys.argv[3], sys.argv[4:] or ["*"]


def route(*arguments: str | Path) -> tuple[str, float, float]:
    """What dray route prints, its seconds, and its peak megabytes."""
    began = time.perf_counter()
    with subprocess.Popen([dray, "route", *arguments], stdout=subprocess.PIPE, text=True) as child:
        assert child.stdout
        text = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"dray route {arguments[0]} failed")
    return text, time.perf_counter() - began, usage.ru_maxrss / 1024


def stated(solution: str) -> float:
    return float(solution.split("Cost")[1].split()[0])


def checked(problem: Path, solution: str) -> float:
    """A solution's cost, which is worked out again if the problem has points."""
    text = problem.read_text()
    if "EXPLICIT" in text:
        return stated(solution)
    head, points_text, demands_text, _ = re.split(r"[A-Z_]+_SECTION", text)
    points = [[float(word) for word in line.split()[1:]] for line in points_text.strip().splitlines()]
    demands = [int(word) for word in demands_text.split()[1::2]]
    capacity = int(re.findall(r"CAPACITY\s*:\s*(\d+)", head)[0])
    routes = [[int(word) for word in stops.split()] for stops in re.findall(r"Route #\d+:(.*)", solution)]
    assert sorted(stop for stops in routes for stop in stops) == list(range(1, len(points))), problem
    assert all(sum(demands[stop] for stop in stops) <= capacity for stops in routes), problem
    legs = [math.dist(points[a], points[b]) for stops in routes for a, b in pairwise([0, *stops, 0])]
    costs = sum(legs), sum(math.floor(leg + 0.5) for leg in legs)
    assert any(math.isclose(cost, stated(solution), rel_tol=1e-8) for cost in costs), problem
    return stated(solution)


def gaps() -> None:
    print("| Instance | Best known | Found | Gap | Seconds | MB |\n|---|--:|--:|--:|--:|--:|")
    found = []
    for problem in sorted(p for pattern in patterns for p in (folder / table).glob(pattern + ".vrp")):
        limit = "60s" if problem.stem in ("Leuven1", "Antwerp1") else os.environ.get("ROUTE_TIME", "10s")
        solution, seconds, megabytes = route(problem, "--time", limit)
        cost, best = checked(problem, solution), stated(problem.with_suffix(".sol").read_text())
        found.append(cost / best - 1)
        print(f"| {problem.stem} | {best:.7g} | {cost:.7g} | {found[-1]:.2%} | {seconds:.2f} | {megabytes:.0f} |")
    print(f"| Mean of {len(found)} | | | {statistics.mean(found):.3%} | | |")


def scores() -> None:
    solutions = sorted(folder.glob("*/*.sol"))
    for solution in solutions:
        text, _, _ = route(solution.with_suffix(".vrp"), "--score", solution)
        assert math.isclose(stated(text), stated(solution.read_text()), rel_tol=1e-5), solution
    print(f"All {len(solutions)} solutions are valid and score their stated cost.")


if table == "scores":
    scores()
else:
    gaps()

#!/usr/bin/env python3
"""Check dray's plans with an independent referee: check_referee.py DRAY FOLDER.

FOLDER holds referee/referee.py, referee/dpdp_day.py and data/dpdp. Every plan must pass the
referee's check, under every market, and the deterministic heuristics must give its own figures.
"""

import importlib
import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]

DETERMINISTIC = ["earliest-deadline", "closest", "latest-departure"]
HEURISTICS = [*DETERMINISTIC, "random"]
NETWORKS = ["q", "onepass", "iterative", "attention"]
# Whether a plan keeps the rules does not depend on the effort, so that is kept low.
MARKETS = [["--market", "auction"], ["--market", "trade", "--rounds", "0.5"]]

dray, folder = sys.argv[1], Path(sys.argv[2])
sys.dont_write_bytecode = True
sys.path.insert(0, str(folder / "referee"))
referee = importlib.import_module("referee")


def output(*command: str | Path, day: Json | None = None) -> Json:
    done = subprocess.run(command, input=json.dumps(day), stdout=subprocess.PIPE, text=True, check=True)
    result: Json = json.loads(done.stdout)
    return result


def checked_kpis(name: str, day: Json, *command: str) -> Json:
    plan = output(dray, *command, "-", "--json", day=day)
    try:
        referee.check(day, plan)
    except ValueError as error:
        sys.exit(f"{name}, {command}: {error}")
    kpis: Json = plan["kpis"]
    return kpis


def generated_days() -> Iterator[tuple[str, Json]]:
    """Days from the referee's generator and from dray's."""
    variants: list[tuple[list[str], Json]] = [
        ([], {}),
        (["--no-earliest"], {"earliest": False}),
        (["--no-terminals"], {"terminals": False}),
        (["--notice", "180"], {"notice": 180}),
    ]
    for scenario in range(1, 5):
        for flags, options in variants:
            name = " ".join([f"scenario {scenario}", *flags])
            yield f"the referee's {name}", referee.generate(scenario, 1000, **options)
            yield f"dray's {name}", output(dray, "generate", "--scenario", str(scenario), "--seed", "1000", *flags)
    yield "three tiles", output(dray, "generate", "--scenario", "3", "--tiles", "3", "--notice", "60")


def real_days() -> Iterator[tuple[str, Json]]:
    for instance in sorted((folder / "data/dpdp").glob("instance_*"), key=lambda path: int(path.name[9:])):
        yield instance.name, output(sys.executable, "-B", folder / "referee/dpdp_day.py", instance)


def main() -> None:
    plans = 0
    for name, day in [*generated_days(), *real_days()]:
        # The largest days are left to the policies that ship for them, to keep the check short.
        for policy in NETWORKS + HEURISTICS if len(day["orders"]) <= 500 else ["q", *HEURISTICS]:
            ours = checked_kpis(name, day, "run", "--market", "first-free", "--policy", policy)
            markets = MARKETS if len(day["orders"]) <= 500 or policy == "q" else []
            for market in markets:
                checked_kpis(name, day, "run", "--policy", policy, *market)
            plans += 1 + len(markets)
            if policy in DETERMINISTIC and not name.startswith("instance"):
                theirs = referee.run(day, policy)["kpis"]
                for key in ("lateness", "distance_km"):
                    if abs(ours[key] - theirs[key]) > 1e-4:
                        sys.exit(f"{name}, {policy}: {key} is {ours[key]}, and the referee's is {theirs[key]}")
        for planner in [[], ["--replan"]]:
            checked_kpis(name, day, "solve", "--rounds", "0.2", *planner)
            plans += 1
    print(f"The referee accepts all {plans} plans.")


if __name__ == "__main__":
    main()

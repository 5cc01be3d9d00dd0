#!/usr/bin/env python3
"""Check dray's plans with an independent referee: check_referee.py DRAY FOLDER.

FOLDER holds referee/referee.py, referee/dpdp_day.py and data/dpdp. Every policy's plan must pass
the referee's check, and the deterministic heuristics must give the referee's own figures. Prints
the lateness on the real days as a Markdown table.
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
NETWORKS = sorted(path.stem for path in (Path(__file__).parents[1] / "policy/weights").glob("*.safetensors"))

dray, folder = sys.argv[1], Path(sys.argv[2])
sys.dont_write_bytecode = True
sys.path.insert(0, str(folder / "referee"))
referee = importlib.import_module("referee")


def output(*command: str | Path, day: Json | None = None) -> Json:
    done = subprocess.run(command, input=json.dumps(day), stdout=subprocess.PIPE, text=True, check=True)
    result: Json = json.loads(done.stdout)
    return result


def checked_kpis(name: str, day: Json, policy: str) -> Json:
    plan = output(dray, "run", "-", "--json", "--market", "first-free", "--policy", policy, day=day)
    try:
        referee.check(day, plan)
    except ValueError as error:
        sys.exit(f"{name}, {policy}: {error}")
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


def main() -> None:
    plans = 0
    for name, day in generated_days():
        for policy in NETWORKS + HEURISTICS:
            ours = checked_kpis(name, day, policy)
            plans += 1
            if policy in DETERMINISTIC:
                theirs = referee.run(day, policy)["kpis"]
                for key in ("lateness", "distance_km"):
                    if abs(ours[key] - theirs[key]) > 1e-4:
                        sys.exit(f"{name}, {policy}: {key} is {ours[key]}, and the referee's is {theirs[key]}")

    policies = ["q", *HEURISTICS]
    print("| Day | Trucks | Orders |", " | ".join(f"`{policy}`" for policy in policies), "|")
    print("|---" + "|--:" * (2 + len(policies)) + "|")
    for instance in sorted((folder / "data/dpdp").glob("instance_*"), key=lambda path: int(path.name[9:])):
        day = output(sys.executable, "-B", folder / "referee/dpdp_day.py", instance)
        figures = [len(day["trucks"]), len(day["orders"])]
        figures += [checked_kpis(instance.name, day, policy)["lateness"] for policy in policies]
        plans += len(policies)
        print(f"| {instance.name[9:]} |", " | ".join(f"{figure:,.0f}" for figure in figures), "|")
    print(f"\nThe referee accepts all {plans} plans.")


if __name__ == "__main__":
    main()

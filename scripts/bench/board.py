"""Large fleets: tenfold steps from the usual day."""

import json
import statistics
import sys

from .measure import SCRATCH, Cost, dray, row, table

USUAL_DAYS = 20


def large_fleets(flags: str, ways: tuple[str, ...] = ("--scale", "--tiles")) -> None:
    """Tenfold steps from the usual day, which is a mean over many since one day's lateness is mostly luck."""
    table(f"`dray run {flags}`", "Orders", "Time and memory", "Of the step before", "Minutes late an order")

    def play(size: str, seeds: int, before: Cost | None) -> Cost:
        costs, lateness, orders = [], 0.0, 0
        for seed in range(2000, 2000 + seeds):
            dray(f"generate --scenario 4 --seed {seed} {size}", "day.json")
            costs.append(dray(f"run day.json --json {flags}", "plan.json"))
            plan = json.loads((SCRATCH / "plan.json").read_text())
            if plan["unserved"]:
                sys.exit(f"{size}, seed {seed}: orders are unserved")
            lateness, orders = lateness + plan["kpis"]["lateness"], orders + len(plan["assignments"])
        cost = Cost(statistics.median(c.seconds for c in costs), max(c.megabytes for c in costs))
        step = f"{cost.seconds / before.seconds:.1f}" if before else ""
        row(f"`{size}`" if size else "The usual day", f"{orders // seeds:,}", cost, step, f"{lateness / orders:.2f}")
        return cost

    usual = play("", USUAL_DAYS, None)
    for way in ways:
        play(f"{way} 100", 1, play(f"{way} 10", 2, usual))


def quick_markets() -> None:
    large_fleets("--market auction")
    large_fleets("--market auction --view 8", ("--scale",))
    large_fleets("--market first-free")


def tiles_alone() -> None:
    """The widest day's tiles, each as a day of its own. Those further south are wider, and so harder."""
    dray("generate --scenario 4 --seed 2000 --tiles 100", "day.json")
    day, lateness = json.loads((SCRATCH / "day.json").read_text()), 0.0
    for tile in range(100):
        lists = {key: day[key] for key in ["terminals", "trucks", "orders"]}
        part = {key: items[tile * len(items) // 100 :][: len(items) // 100] for key, items in lists.items()}
        (SCRATCH / "tile.json").write_text(json.dumps(day | part))
        dray("run tile.json --json --market auction", "plan.json")
        lateness += json.loads((SCRATCH / "plan.json").read_text())["kpis"]["lateness"]
    print(f"\nThe 100 tiles, each alone under `auction`: {lateness / len(day['orders']):.2f} minutes late an order.")


PARTS = {
    "board": quick_markets,
    "board-trade": lambda: large_fleets("--market trade"),
    "tiles-alone": tiles_alone,
}

"""What-if analysis: tables of three lengths and two widths, and a fleet's day in three sizes."""

from .measure import SCRATCH, dray, go_bench, kernel_paths, row, table

COLUMNS = {
    "shipments": "--conditions customer,lane,weather,weight_kg,value,rush --decisions mode,carrier,booked_slot"
    " --outcome delivered>promised --time-column promised",
    "planted": "--conditions c* --decisions d* --outcome late",
}
STAGES = ["read", "learn", "search", "report"]
DAYS = {"small": "--scenario 2", "usual": "--scenario 4", "tenfold": "--scenario 4 --scale 10"}
SIMULATIONS = 400


def histories() -> None:
    stages = go_bench("whatif", "History", "-test.benchtime=1x", f"-keep={SCRATCH}")
    table("Table", "Rows", *(f"Library: {stage}" for stage in STAGES), "`dray whatif history --report`")
    for name, columns in COLUMNS.items():
        for rows in [1000, 10_000, 100_000]:
            seconds = stages[f"History/{name}-{rows}-rows"]
            cost = dray(f"whatif history {name}-{rows}.csv {columns} --report page.html")
            row(name, f"{rows:,}", *(f"{seconds[stage + '-s']:.2f} s" for stage in STAGES), cost)
    table("200 generations of 100 against 100, on `soar-rl`", "Time")
    for name, figures in go_bench("whatif", "Coevolve", "-test.benchtime=3x").items():
        row(name.removeprefix("Coevolve/"), f"{figures['ns/op'] / 1e9:.2f} s")


def fleets() -> None:
    paths, figures = kernel_paths(), go_bench("whatif", "Simulation", "-test.benchtime=5x")
    command = f"`dray whatif fleet --simulations {SIMULATIONS}`"
    table("Day", *(f"Library: a simulation, {path}" for path in paths), command)
    for name, size in DAYS.items():
        dray(f"generate {size} --seed 2000", "day.json")
        # The fewest simulations of a tenfold day take minutes.
        cost = dray(f"whatif fleet day.json --simulations {SIMULATIONS}") if name != "tenfold" else ""
        row(name, *(f"{figures[f'Simulation/{name}/{path}']['ns/op'] / 1e6:.1f} ms" for path in paths), cost)


def whatif() -> None:
    histories()
    fleets()


PARTS = {"whatif": whatif}

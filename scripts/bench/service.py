"""The live service and its workers, as the real binary."""

from .measure import DRAY, go_bench, row, table

SIZES = ["255", "2550", "25500"]
INTAKE = {
    "bulk": "HTTP, one request",
    "singly": "HTTP, one order a request, 64 clients",
    "nats-own": "Your NATS server, one order a message",
    "nats-lists": "Embedded NATS, 100 orders a message",
    "nats": "Embedded NATS, one order a message",
    "folder": "A CSV file in the watched folder",
}
READS = {
    "order": "One order",
    "why": "Why it went there",
    "status": "The status",
    "list": "A page of up to 1,000 orders",
    "trucks": "Every truck's schedule",
    "dashboard": "All that the dashboard shows",
    "events": "Every event so far",
    "export": "The plan, exported",
    "backup": "A backup",
    "restart": "A restart after `kill -9`",
}


def measure(pattern: str, *flags: str) -> dict[str, dict[str, float]]:
    return go_bench("cmd/dray", pattern, "-test.benchtime=1x", f"-dray={DRAY}", *flags, cpu=2)


def milliseconds(value: float | None) -> str:
    return "" if value is None else f"{value:,.{1 if value < 10 else 0}f}"


def service() -> None:
    for name, title, labels in [
        ("ServeIntake", "Milliseconds until all are on disk", INTAKE),
        ("ServeReads", "Milliseconds", READS),
    ]:
        figures = measure(name)
        table(title, *(f"{int(size):,} orders" for size in SIZES))
        for unit, label in labels.items():
            row(label, *(milliseconds(figures[f"{name}/{size}"].get(unit)) for size in SIZES))

    figures = measure("ServeBurst|ServeFirstOwner", "-rate=100")
    waits = figures["ServeFirstOwner"]
    table("370 trucks, with the market at work", "Result")
    row("10,000 orders from 64 clients, one a request", f"{figures['ServeBurst']['orders/s']:,.0f} a second")
    row(
        "2,550 orders at 100 a second, each until a client sees its first truck",
        f"median {waits['p50-ms']:.0f} ms, 99th percentile {waits['p99-ms']:.0f} ms",
    )

    table("Trucks", "Market", "One process", "Two workers", "Board's CPU", "Messages", "Packets", "Sent")
    for name, day in (
        measure("Workers/trucks=37$") | measure("Workers/trucks=370$/first-free|Workers/trucks=370$/auction")
    ).items():
        _, trucks, market = name.split("/")
        times = (f"{day[unit]:.2f} s" for unit in ("s-alone", "s-workers", "cpu-board"))
        row(
            trucks.removeprefix("trucks="),
            f"`{market}`",
            *times,
            f"{day['messages']:,.0f}",
            f"{day['packets']:,.0f}",
            f"{day['MB']:.1f} MB",
        )


PARTS = {"service": service}

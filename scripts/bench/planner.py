"""A planner's files: reading a day, road times, and all that is made of a plan."""

import csv
import json
import zipfile
from pathlib import Path
from typing import Any

from .measure import SCRATCH, dray, go_bench, row, table

SIZES = [255, 2550, 25_500, 100_000]
PLACES = [100, 300, 1000]
BRIEF = "-test.benchtime=0.2s"

Rows = list[list[Any]]


def flat(records: list[dict[str, Any]]) -> Rows:
    """A day's records as a table with a header, their places spread over columns."""
    cells: list[dict[str, Any]] = [{} for _ in records]
    for record, into in zip(records, cells, strict=True):
        for key, value in record.items():
            if isinstance(value, dict):
                into |= {f"{key}_{part}": value[part] for part in ["lat", "lon", "zone", "service"]}
            else:
                into[key] = value
    return [list(cells[0]), *(list(record.values()) for record in cells)]


def write_workbook(path: Path, rows: Rows) -> None:
    """One sheet, with cell positions and shared strings, as Excel saves it."""
    texts: dict[str, int] = {}

    def cell(position: str, value: object) -> str:
        if isinstance(value, str):
            return f'<c r="{position}" t="s"><v>{texts.setdefault(value, len(texts))}</v></c>'
        return f'<c r="{position}"><v>{value}</v></c>'

    schemas = "http://schemas.openxmlformats.org"
    kinds, main = f"{schemas}/officeDocument/2006/relationships", f'xmlns="{schemas}/spreadsheetml/2006/main"'

    def links(**targets: str) -> str:
        each = (f'<Relationship Id="{kind}" Type="{kinds}/{kind}" Target="{part}"/>' for kind, part in targets.items())
        return f'<Relationships xmlns="{schemas}/package/2006/relationships">{"".join(each)}</Relationships>'

    sheet = "".join(
        f'<row r="{n}">{"".join(cell(f"{chr(65 + i)}{n}", value) for i, value in enumerate(values))}</row>'
        for n, values in enumerate(rows, 1)
    )
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        book.writestr("[Content_Types].xml", f'<Types xmlns="{schemas}/package/2006/content-types"/>')
        book.writestr("_rels/.rels", links(officeDocument="xl/workbook.xml"))
        book.writestr(
            "xl/_rels/workbook.xml.rels", links(worksheet="worksheets/sheet1.xml", sharedStrings="sharedStrings.xml")
        )
        sheets = '<sheets><sheet name="orders" sheetId="1" r:id="worksheet"/></sheets>'
        book.writestr("xl/workbook.xml", f'<workbook {main} xmlns:r="{kinds}">{sheets}</workbook>')
        book.writestr("xl/styles.xml", f"<styleSheet {main}/>")
        book.writestr("xl/worksheets/sheet1.xml", f"<worksheet {main}><sheetData>{sheet}</sheetData></worksheet>")
        book.writestr(
            "xl/sharedStrings.xml", f"<sst {main}>{''.join(f'<si><t>{text}</t></si>' for text in texts)}</sst>"
        )


def write_day(orders: int) -> None:
    dray(f"generate --scenario 4 --seed 1002 --scale {-(-orders // 255)}", f"{orders}.json")
    day = json.loads((SCRATCH / f"{orders}.json").read_text())
    del day["orders"][orders:]
    (SCRATCH / f"{orders}.json").write_text(json.dumps(day))
    for name in ["orders", "trucks"]:
        with (SCRATCH / f"{name}{orders}.csv").open("w", newline="") as file:
            csv.writer(file).writerows(flat(day[name]))
    write_workbook(SCRATCH / f"orders{orders}.xlsx", flat(day["orders"]))


def commands() -> None:
    for orders in SIZES:
        write_day(orders)
    play = "{n}.json --market first-free --policy earliest-deadline"
    run = f"run {play} --engine direct"
    table("`dray`, by orders", *(f"{orders:,}" for orders in SIZES))
    for title, line in {
        "`check`, JSON": "check {n}.json",
        "`check`, CSV": "check --orders orders{n}.csv --trucks trucks{n}.csv",
        "`check`, XLSX": "check --orders orders{n}.xlsx --trucks trucks{n}.csv",
        "`run`": run,
        "`run --plan` CSV": run + " --plan plan{n}.csv",
        "`run --plan` XLSX": run + " --plan plan{n}.xlsx",
        "`run --report`": run + " --report day.html",
        "`run --events`": run + " --events events.jsonl",
        "`explain`": f"explain {play} --order O7",
        "`score`, XLSX": f"score {play} --plan plan{{n}}.xlsx",
    }.items():
        row(title, *(dray(line.format(n=orders), rounds=1 if orders > 2550 else 5) for orders in SIZES))


def milliseconds(figures: dict[str, dict[str, float]], rows: dict[str, str], sizes: list[int]) -> None:
    for title, name in rows.items():
        times = [figures[name.format(n=size)]["ns/op"] / 1e6 for size in sizes]
        row(title, *(f"{time:,.{1 if time < 10 else 0}f}" for time in times))


def library() -> None:
    figures = go_bench("dayfile", "LoadTables|Read$", BRIEF) | go_bench("report", "Results", BRIEF)
    table("Go, ms on one core, by orders", *(f"{orders:,}" for orders in SIZES))
    rows = {
        "`dayfile.Read`": "Read/{n}",
        "`dayfile.LoadTables`, CSV": "LoadTables/{n}/csv",
        "`dayfile.LoadTables`, XLSX": "LoadTables/{n}/xlsx",
        "`sim.Run`": "Results/{n}/play",
        "`sim.Run` with an `EventLog`": "Results/{n}/events",
        "`dayfile.WritePlan`": "Results/{n}/json",
        "`Day.WriteCSV`": "Results/{n}/csv",
        "`Day.WriteWorkbook`": "Results/{n}/xlsx",
        "`Day.WritePage`": "Results/{n}/page",
        "`review.Explain`": "Results/{n}/explain",
        "`review.Score`, from CSV": "Results/{n}/score",
    }
    milliseconds(figures, rows, SIZES)

    table("Road times, ms on one core, by places", *(f"{places:,}" for places in PLACES))
    sources = {"long": "Long CSV", "square": "Square CSV", "osrm": "OSRM stand-in", "cached": "OSRM cache"}
    rows = {title: f"Roads/{{n}}/{name}" for name, title in sources.items()}
    milliseconds(go_bench("roads", "Roads", BRIEF), rows, PLACES)

    figures = go_bench("sim", "DriverHours", "-test.benchtime=1x")
    table("Trading a scenario 4 day, one core", "`--hours none`", "`--hours eu`")
    row("Seconds", *(f"{figures[f'DriverHours/{hours}']['ns/op'] / 1e9:.1f}" for hours in ["none", "eu"]))


def planner() -> None:
    commands()
    library()


PARTS = {"planner": planner}

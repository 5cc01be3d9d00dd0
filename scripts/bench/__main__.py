"""Run the parts that the command line names, or all."""

import argparse
import importlib
import pkgutil
import sys
import time
from collections.abc import Callable
from pathlib import Path

parts: dict[str, Callable[[], None]] = {}
for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
    if module.name != "__main__":
        parts |= getattr(importlib.import_module(f".{module.name}", __package__), "PARTS", {})

parser = argparse.ArgumentParser(prog="bench", description="Time dray, as Markdown tables.")
parser.add_argument("parts", nargs="*", help=f"some of {', '.join(parts)} (default: all)")
chosen = parser.parse_args().parts or list(parts)
if unknown := [name for name in chosen if name not in parts]:
    parser.error(f"there is no part {unknown[0]}; the parts are {', '.join(parts)}")
for name in chosen:
    print(f"\n## {name}", flush=True)
    began = time.monotonic()
    parts[name]()
    print(f"{name} took {time.monotonic() - began:.0f} s", file=sys.stderr, flush=True)

"""What every part needs: the programs, a scratch folder, stopwatches and tables."""

import functools
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

# The Makefile sets these. PEER and TORCH are Pythons that have OR-Tools and PyTorch, or are empty.
DRAY = Path(os.environ.get("DRAY", "bin/dray")).resolve()
SHARED = Path(os.environ.get("SHARED", "../shared")).resolve()
PEER = os.environ.get("PEER", "")
TORCH = os.environ.get("TORCH", "")
GO = os.environ.get("GO", "go")

_scratch = tempfile.TemporaryDirectory()
SCRATCH = Path(_scratch.name)


@dataclass
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.{3 if self.seconds < 1 else 1}f} s, {self.megabytes:.0f} MB"


def dray(words: str, output: str = "out", rounds: int = 1) -> Cost:
    """The median seconds and the peak memory of a command, run in the scratch folder."""
    seconds, megabytes = [], 0.0
    for _ in range(rounds):
        with (SCRATCH / output).open("wb") as file, tempfile.TemporaryFile() as log:
            began = time.perf_counter()
            process = subprocess.Popen([DRAY, *words.split()], stdout=file, stderr=log, cwd=SCRATCH)
            _, status, usage = os.wait4(process.pid, 0)
            seconds.append(time.perf_counter() - began)
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode:
                log.seek(0)
                sys.exit(f"dray {words} failed: {log.read().decode()}")
        megabytes = max(megabytes, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))
    return Cost(statistics.median(seconds), megabytes)


def table(*titles: str) -> None:
    print("\n|", " | ".join(titles), "|\n|---" + "|--:" * (len(titles) - 1) + "|")


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


@functools.cache
def _test_binary(package: str) -> Path:
    binary = SCRATCH / f"{package.replace('/', '_')}.test"
    subprocess.run([GO, "test", "-c", "-o", binary, f"./{package}"], check=True)
    return binary


def go_bench(package: str, pattern: str, *flags: str, cpu: int = 1) -> dict[str, dict[str, float]]:
    """The figures of a package's Go benchmarks, by name and unit, as in ["Day/q"]["ns/op"]."""
    command = [str(_test_binary(package)), "-test.run=^$", f"-test.bench={pattern}", f"-test.cpu={cpu}", *flags]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, cwd=package)
    lines = re.findall(r"^Benchmark(\S+)\s+\d+\s+(.*)", done.stdout, re.MULTILINE)
    if done.returncode or not lines:
        sys.exit(f"the benchmarks {pattern} of {package} failed: {done.stdout}")
    return {
        name.removesuffix(f"-{cpu}"): {unit: float(value) for value, unit in re.findall(r"(\S+) (\S+)", figures)}
        for name, figures in lines
    }


def kernel_paths() -> list[str]:
    """The kernel paths that this processor has."""
    usage = subprocess.check_output([DRAY, "--help"], text=True)
    return str(re.findall(r"force a kernel PATH \((.*) on this processor", usage)[0]).split(", ")

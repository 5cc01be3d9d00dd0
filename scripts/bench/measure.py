"""What every part needs: the programs, a scratch folder, stopwatches and tables."""

import functools
import os
import re
import statistics
import subprocess
import sys
import tempfile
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


# A command's peak memory counts its parent's, so a small process starts it.
_LAUNCHER = """
import os, sys, time
output = (os.POSIX_SPAWN_OPEN, 1, sys.argv[1], os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o666)
began = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ, file_actions=[output]), 0)
print(time.perf_counter() - began, usage.ru_maxrss)
sys.exit(status != 0)
"""


def dray(words: str, output: str = "out", rounds: int = 1) -> Cost:
    """The median seconds and the peak memory of a command, run in the scratch folder."""
    seconds, megabytes = [], 0.0
    for _ in range(rounds):
        command = [sys.executable, "-IS", "-c", _LAUNCHER, output, str(DRAY), *words.split()]
        done = subprocess.run(command, capture_output=True, text=True, cwd=SCRATCH)
        if done.returncode:
            sys.exit(f"dray {words} failed: {done.stderr}")
        taken, peak = map(float, done.stdout.split())
        seconds.append(taken)
        megabytes = max(megabytes, peak / (1e6 if sys.platform == "darwin" else 1e3))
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

"""Time the environment and an outside bidder on scenario 4. Each figure is the best of several tries."""

import shlex
import subprocess
import sys
import timeit
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict
from functools import partial
from pathlib import Path

from dray import Client, Scope
from dray.gym import DrayEnv

DAYS = ["--scenario", "4"]
STEPS = 255


def seconds(work: Callable[[], object]) -> float:
    return min(timeit.repeat(work, number=1, repeat=15))


def play_lines(client: Client) -> None:
    client.ask({"reset": {}})
    for _ in range(STEPS):
        client.ask({"action": 0})


def play_gymnasium(env: DrayEnv) -> None:
    env.reset(seed=0)
    for _ in range(STEPS):
        env.step(0)


def main() -> None:
    for packed in (False, True):
        with closing(Client(DAYS)) as client:
            client.ask({"hello": {"version": 1, "scope": asdict(Scope()), "packed": packed}})
            print(f"JSON lines, {packed=}: {STEPS / seconds(partial(play_lines, client)):.0f} steps a second")
    with closing(DrayEnv(DAYS)) as env:
        print(f"Gymnasium: {STEPS / seconds(partial(play_gymnasium, env)):.0f} steps a second")
    outside = "exec:" + shlex.join([sys.executable, str(Path(__file__).parent / "examples" / "closest.py")])
    for name, policy in {"built-in closest": "closest", "closest.py": outside}.items():
        command = ["dray", "run", "--json", "--market", "first-free", "--policy", policy]
        print(f"dray run, {name}: {1000 * seconds(partial(subprocess.check_output, command)):.0f} ms")


if __name__ == "__main__":
    main()

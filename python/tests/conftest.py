import shlex
import subprocess
import sys
from importlib.util import find_spec
from types import GenericAlias, SimpleNamespace

import pytest

HAS_PETTINGZOO = find_spec("pettingzoo") is not None

if not HAS_PETTINGZOO:
    # The wrapper takes only a base class from PettingZoo, so an empty one lets its other tests run.
    base = type("ParallelEnv", (), {"__class_getitem__": classmethod(GenericAlias)})
    sys.modules["pettingzoo"] = SimpleNamespace(ParallelEnv=base)


@pytest.fixture
def day(tmp_path):
    """Day 5 of scenario 2, as a file."""
    path = tmp_path / "day.json"
    path.write_bytes(subprocess.check_output(["dray", "generate", "--scenario", "2", "--seed", "5"]))
    return path


@pytest.fixture
def run(day):
    """Runs that day under a built-in policy's name, or under Python with a list of arguments."""

    def play(policy, *flags):
        if isinstance(policy, list):
            policy = "exec:" + shlex.join([sys.executable, *map(str, policy)])
        command = ["dray", "run", day, "--json", "--market", "first-free", "--policy", policy, *flags]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    return play

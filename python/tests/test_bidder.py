import json
import os
import re
import shlex
import signal
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"


def bidder(choice, settings=""):
    return ["-c", f"import dray, numpy as np; dray.bid(lambda o: {choice}, {settings})"]


@pytest.mark.parametrize("engine", ["actors", "direct"])
def test_closest_gives_the_built_in_plan_ties_included(day, run, engine):
    content = json.loads(day.read_text())
    # Each twin ties with its original, comes later in the file, and is shown first for being more urgent.
    content["orders"] += [o | {"id": o["id"] + "b", "deadline": o["deadline"] - 1} for o in content["orders"]]
    day.write_text(json.dumps(content))
    assert run(["-I", "-S", EXAMPLES / "closest.py"], "--engine", engine).stdout == run("closest").stdout != ""


@pytest.mark.parametrize("market", [["first-free"], ["auction"], ["trade", "--rounds", "1"]], ids=lambda m: m[0])
def test_closest_gives_the_built_in_plan_under_every_market(run, market):
    outside = run([EXAMPLES / "closest.py"], "--market", *market).stdout
    assert outside == run("closest", "--market", *market).stdout != run("random", "--market", *market).stdout


@pytest.mark.parametrize(("market", "told"), [("first-free", "0"), ("auction", "1")])
def test_the_board_says_whether_a_call_is_an_auction(run, market, told):
    result = run(bidder("print(o['board']) or 0", "columns={'board': ['auction']}"), "--market", market)
    assert set(re.findall(r"\d", result.stderr)) == {told}


@pytest.mark.parametrize(
    "program",
    [
        bidder("print('thinking') or np.int64(0)"),
        bidder("np.where(o['action_mask'], -np.arange(35), np.nan)", "scope=dray.Scope(others=3)"),
        bidder("-np.arange(32)", "values=True"),
    ],
)
def test_actions_scores_and_values_all_bid(run, program):
    assert run(program).stdout == run("earliest-deadline").stdout != ""


def test_random_bids_follow_the_runs_seed(run):
    program = bidder("np.random.default_rng(int(o['seed'])).random(32)")
    first, again, other = (run(program, "--seed", seed).stdout for seed in "112")
    assert first == again != other


@pytest.mark.parametrize(
    ("choice", "message"),
    [("np.full(32, np.nan)", "NaN"), ("1 / 0", "ZeroDivisionError"), ("[1, 2]", "32 numbers"), ("99", "illegal")],
)
def test_a_bad_choice_ends_the_run_with_its_cause(run, choice, message):
    result = run(bidder(choice))
    assert result.returncode == 1
    assert message in result.stderr.replace(choice, "")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux ends a program with its killed parent")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
@pytest.mark.parametrize("stall", ["stall()", "import dray; dray.bid(stall)"])
def test_a_stalled_program_does_not_outlive_dray(name, stall):
    code = f"import os, time\ndef stall(*_): os.write(2, b'stalled\\n'); time.sleep(60)\n{stall}"
    command = ["dray", "run", "--policy", "exec:" + shlex.join([sys.executable, "-c", code])]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr.readline() == "stalled\n"
        os.kill(process.pid, getattr(signal, name))
        # Standard error ends only once the program, which shares it, has gone too.
        _, rest = process.communicate(timeout=20)
    assert rest == ("" if name == "SIGKILL" else "dray: interrupted\n")


@pytest.mark.skipif(not find_spec("torch"), reason="needs PyTorch")
def test_the_pytorch_example_trains_and_bids(run, tmp_path):
    script, weights = EXAMPLES / "reinforce.py", tmp_path / "scorer.pt"
    subprocess.run([sys.executable, script, "train", weights, "--days", "2"], check=True)
    assert len(json.loads(run([script, "bid", weights]).stdout)["assignments"]) == 38

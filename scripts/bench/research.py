"""Training, studies, and policies in Python."""

import contextlib
import importlib
import importlib.util
import json
import os
import shutil
import socket
import subprocess
import sys
import time
import types
from collections.abc import Callable
from functools import partial
from typing import Any

from .measure import DRAY, SCRATCH, TORCH, dray, go_bench, kernel_paths, row, table

PRODUCTS = ["128x770x256", "128x5200x256", "4864x790x256", "292x64x64", "292x64x128", "256x32x64", "1x770x256"]
MODELS = {"onepass": "OnePass", "iterative": "Iterative", "attention": "Attention"}
SIZES = ["1", "4", "4 --scale 10"]


def pytorch() -> dict[str, Any]:
    if not TORCH:
        print("\nPyTorch is skipped: give TORCH=PYTHON_WITH_TORCH.")
        return {}
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
    peer = json.loads(subprocess.check_output([TORCH, "-B", "scripts/bench_torch.py", *PRODUCTS], env=one_thread))
    print(f"\nPyTorch is version {peer['version']}.")
    return dict(peer)


def episodes(peer: dict[str, Any]) -> None:
    """Each count is whole periods of OnePass's and Iterative's target network, whose values are cached."""
    one = go_bench("train", "Episode/scenario2", "-test.benchtime=250x")
    one |= go_bench("train", "Episode/scenario4", "-test.benchtime=50x")
    two = go_bench("train", "Episode/scenario4", "-test.benchtime=50x", cpu=2)
    table("Episode, ms", "PyTorch", "Tuned", "dray", "PyTorch ÷ dray", "Tuned ÷ dray", "One thread ÷ two")
    for scenario in (2, 4):
        for model, title in MODELS.items():
            name = f"{model}-scenario{scenario}"
            key, theirs = f"Episode/{name}", peer.get(name, ())
            ours = one[key]["best-cpu-ms/op"]
            times = [f"{ms:.1f}" for ms in theirs] or ["", ""]
            ratios = [f"{ms / ours:.2f}" for ms in theirs] or ["", ""]
            gain = f"{one[key]['ns/op'] / two[key]['ns/op']:.2f}" if key in two else ""
            row(f"{title}, scenario {scenario}", *times, f"{ours:.1f}", *ratios, gain)


def products(peer: dict[str, Any]) -> None:
    tries = [go_bench("internal/nn", f"MatMul$/^({'|'.join(PRODUCTS)})$", "-test.benchtime=40ms") for _ in range(3)]
    table("Product, GFLOP/s", "PyTorch", f"dray, {kernel_paths()[0]}", "dray, portable")
    for shape in PRODUCTS:
        ours = (max(found[f"{path}MatMul/{shape}"]["GFLOP/s"] for found in tries) for path in ("", "Portable"))
        row(shape, f"{peer[shape]:.0f}" if peer else "", *(f"{speed:.0f}" for speed in ours))


def training() -> None:
    ways = ["--threads 1", "--threads 2", "--threads 1 --kernel portable"]
    table("`dray train`", *(f"`{way}`" for way in ways))
    for days in ["--scenario 2 --episodes 1000", "--scenario 4 --episodes 160", "--scenario 4 --scale 10 --episodes 8"]:
        line = f"train {days} --set evaluation_days=2 --force --out out.safetensors"
        row(f"`{days}`", *(dray(f"{line} {way}") for way in ways))


def studies() -> None:
    """Two jobs at once: in the study's process, then through its queue, and then in a worker."""
    (SCRATCH / "study.toml").write_text(
        'seeds = 4\ndays.scenario = 2\n[train]\nmodel = ["scorer", "attention"]\nepisodes = 400\n'
    )
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    table("`dray`", "Alone", "From the cache", "Through NATS", "On a worker")
    for line in ["compare --scenario 1 --days 2000", "compare --scenario 4", "experiment study.toml"]:
        costs = [dray(f"{line} --out alone --threads 2") for _ in range(2)]
        costs.append(dray(f"{line} --out queued --threads 2 --nats-listen 127.0.0.1:0"))
        worker = [str(DRAY), "worker", "--jobs", f"nats://{address}", "--threads", "2"]
        with subprocess.Popen(worker, stderr=subprocess.DEVNULL) as process:
            try:
                costs.append(dray(f"{line} --out spread --threads 0 --nats-listen {address}"))
            finally:
                process.terminate()
        row(f"`{line}`", *costs)
        for folder in ("alone", "queued", "spread"):
            shutil.rmtree(SCRATCH / folder)


def outside_policy() -> None:
    """The built-in closest, and the same rule as a Python program."""
    program = SCRATCH / "closest"
    with open("python/examples/closest.py", encoding="utf-8") as source:
        program.write_text(f"#!{sys.executable}\n{source.read()}")
    program.chmod(0o755)
    table("`dray run --market first-free`", *(f"Scenario {size}" for size in SIZES))
    for number, size in enumerate(SIZES):
        dray(f"generate --seed 78 --scenario {size}", f"day{number}.json")
    for title, policy in {"`closest`": "closest", "`closest.py`, Python's start included": "exec:./closest"}.items():
        row(title, *(dray(f"run day{n}.json --market first-free --policy {policy}") for n in range(len(SIZES))))


def play_gymnasium(env: Any) -> int:
    env.reset(seed=0)
    steps = 1
    while not env.step(0)[2]:
        steps += 1
    return steps


def play_pettingzoo(env: Any) -> int:
    observations, _ = env.reset(seed=0)
    actions, bids = dict.fromkeys(env.agents, [0.0] * env.action_space("truck_0").shape[0]), 0
    while env.agents:
        bids += sum(int(seen["bid_mask"][0]) for seen in observations.values())
        observations = env.step(actions)[0]
    return bids


def rate(work: Callable[[], int]) -> float:
    began = time.perf_counter()
    return work() / (time.perf_counter() - began)


def wrappers() -> None:
    if not importlib.util.find_spec("gymnasium"):
        print("\nThe Python environments are skipped: give PYTHON=PYTHON_WITH_GYMNASIUM.")
        return
    if not importlib.util.find_spec("pettingzoo"):
        # The wrapper takes only a base class from PettingZoo.
        base = type("ParallelEnv", (), {"__class_getitem__": classmethod(types.GenericAlias)})
        sys.modules["pettingzoo"] = types.SimpleNamespace(ParallelEnv=base)  # type: ignore[assignment]
    sys.path.insert(0, "python/src")
    table("A second", *(f"Scenario {size}" for size in SIZES))
    for title, make, play in [
        ("Gymnasium steps", importlib.import_module("dray.gym").DrayEnv, play_gymnasium),
        ("PettingZoo bids", importlib.import_module("dray.zoo").AuctionEnv, play_pettingzoo),
    ]:
        rates = []
        for size in SIZES:
            with contextlib.closing(make(["--scenario", *size.split()], program=DRAY)) as env:
                rates.append(max(rate(partial(play, env)) for _ in range(3)))
        row(title, *(f"{round(speed, -2):,.0f}" for speed in rates))


def research() -> None:
    peer = pytorch()
    episodes(peer)
    products(peer)
    training()
    studies()
    outside_policy()
    wrappers()


PARTS = {"research": research}

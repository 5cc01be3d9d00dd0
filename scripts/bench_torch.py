"""Time dray's matrix products and training episodes beside PyTorch's, on one thread.

Run it from the repository's root, on a quiet machine: our products are timed by the wall clock,
and all else in CPU time. Our episodes are whole, with the simulator, the features and the replay
buffer, and the best time is that of ten in a row. PyTorch's are the best of several tries at the
network's work alone.
"""

import argparse
import copy
import os
import re
import subprocess
import time
from collections.abc import Callable

import numpy as np
import torch
import torch_networks as nets

# The share of choices that are greedy, over the thesis's 10,000 episodes.
GREEDY = 0.511
PRODUCTS = [
    (128, 770, 256),
    (128, 5200, 256),
    (4864, 790, 256),
    (292, 64, 64),
    (292, 64, 128),
    (256, 32, 64),
    (1, 770, 256),
]
Maker = Callable[[nets.States], nets.Network]
MODELS: dict[str, tuple[Maker, Maker]] = {
    "onepass": (nets.OnePass, nets.TunedOnePass),
    "iterative": (nets.Iterative, nets.TunedIterative),
    "attention": (nets.Attention, nets.TunedAttention),
}


def best_seconds(work: Callable[[], object], budget: float) -> float:
    """Return the least CPU time of at least three tries, after one to warm up."""

    def mean_of(repeats: int) -> float:
        began = time.process_time()
        for _ in range(repeats):
            work()
        return (time.process_time() - began) / repeats

    work()
    times, end = [mean_of(1)], time.process_time() + budget
    repeats = max(1, int(5e-4 / max(times[0], 1e-6)))
    while len(times) <= 2 or time.process_time() < end:
        times.append(mean_of(repeats))
    return min(times)


def go_benchmark(package: str, pattern: str, unit: str, *flags: str) -> list[float]:
    """Return a benchmark's figures in one unit, in the order in which they were printed."""
    command = [os.environ.get("GO", "go"), "test", package, "-run=^$", f"-bench={pattern}", "-cpu=1"]
    output = subprocess.run([*command, *flags], check=True, stdout=subprocess.PIPE, text=True).stdout
    return [float(figure) for figure in re.findall(rf"([\d.]+) {unit}", output)]


def torch_gflops(m: int, k: int, n: int) -> float:
    """Return the speed of a product, with the better of the two layouts of its weights."""
    a, b, c = torch.randn(m, k), torch.randn(k, n), torch.empty(m, n)
    turned = b.t().contiguous().t()
    plain = best_seconds(lambda: torch.mm(a, b, out=c), 0.2)
    return 2e-9 * m * k * n / min(plain, best_seconds(lambda: torch.mm(a, turned, out=c), 0.2))


def products() -> None:
    """Print the table of matrix products."""
    print("\n| Product, GFLOP/s | PyTorch | dray |\n|---|---|---|")
    for m, k, n in PRODUCTS:
        name = f"{m}x{k}x{n}"
        flags = "-benchtime=40ms", "-count=10"
        ours = go_benchmark("./internal/nn", f"^BenchmarkMatMul$/^{name}$", "GFLOP/s", *flags)
        print(f"| {name} | {torch_gflops(m, k, n):.0f} | {max(ours):.0f} |", flush=True)


def torch_episode(make: Maker, scenario: int) -> float:
    """Return the milliseconds of an episode's greedy decisions and its one update."""
    rng = np.random.default_rng(scenario)
    states, following = nets.States(scenario, rng), nets.States(scenario, rng)
    rewards = torch.from_numpy(rng.standard_normal(nets.BATCH, np.float32))
    torch.manual_seed(0)
    net = make(states)
    target = copy.deepcopy(net).eval().requires_grad_(False)
    # With a rate of zero, each try does the same work.
    optimiser = torch.optim.Adam(net.parameters(), lr=0.0, fused=True)

    def update() -> None:
        with torch.inference_mode():
            wanted = rewards + 0.99 * target.best(following)
        optimiser.zero_grad()
        torch.autograd.backward(torch.nn.functional.mse_loss(net.taken(states), wanted.clone()))
        optimiser.step()

    def decide() -> None:
        with torch.inference_mode():
            for state in states.each:
                target.decide(state)

    decision = best_seconds(decide, 0.3) / nets.BATCH
    return 1000 * (GREEDY * states.slots * decision + best_seconds(update, 0.5))


def episodes(scenarios: list[int]) -> None:
    """Print the table of episodes."""
    print("\n| Episode, ms | PyTorch | tuned | dray | dray, mean | PyTorch / dray | tuned / dray |")
    print("|---" * 7 + "|")
    for scenario in scenarios:
        for model, (make_plain, make_tuned) in MODELS.items():
            plain, tuned = torch_episode(make_plain, scenario), torch_episode(make_tuned, scenario)
            if model == "attention":  # The stock layer is often quicker without its fast path.
                torch.backends.mha.set_fastpath_enabled(False)
                plain = min(plain, torch_episode(make_plain, scenario))
                torch.backends.mha.set_fastpath_enabled(True)
            # Whole periods of the target network, since its values are cached.
            count = 250 if model == "attention" or scenario == min(nets.SCENARIOS) else 50
            pattern = f"^BenchmarkEpisode$/^{model}-scenario{scenario}$"
            best, mean = go_benchmark("./train", pattern, r"\S*cpu-ms/op", f"-benchtime={count}x")
            figures = plain, tuned, best, mean, plain / best, tuned / best
            print(f"| {model}, scenario {scenario} |", *(f"{x:.1f} |" for x in figures), flush=True)


def main() -> None:
    """Print the tables that the command line asks for."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["products", "episodes"])
    parser.add_argument("--scenario", type=int, choices=nets.SCENARIOS, action="append")
    args = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_num_interop_threads(1)
    capability = torch.backends.cpu.get_cpu_capability()
    print(f"PyTorch {torch.__version__}, {capability}, MKL: {torch.backends.mkl.is_available()}")
    if args.only != "episodes":
        products()
    if args.only != "products":
        episodes(args.scenario or list(nets.SCENARIOS))


if __name__ == "__main__":
    main()

"""Time PyTorch's matrix products and training episodes, for scripts/bench/research.py.

It takes products such as 128x770x256, and prints JSON. Each figure is the best of several tries on
one thread, in CPU time. An episode is the network's work alone.
"""

import copy
import json
import sys
import time
from collections.abc import Callable

import numpy as np
import torch
import torch_networks as nets

# The share of choices that are greedy, over the thesis's 10,000 episodes.
GREEDY = 0.511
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


def torch_gflops(m: int, k: int, n: int) -> float:
    """Return the speed of a product, with the better of the two layouts of its weights."""
    a, b, c = torch.randn(m, k), torch.randn(k, n), torch.empty(m, n)
    turned = b.t().contiguous().t()
    plain = best_seconds(lambda: torch.mm(a, b, out=c), 0.2)
    return 2e-9 * m * k * n / min(plain, best_seconds(lambda: torch.mm(a, turned, out=c), 0.2))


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


def plain_and_tuned(model: str, scenario: int) -> tuple[float, float]:
    """Return the milliseconds of an episode in both forms."""
    make_plain, make_tuned = MODELS[model]
    plain, tuned = torch_episode(make_plain, scenario), torch_episode(make_tuned, scenario)
    if model == "attention":  # The stock layer is often quicker without its fast path.
        torch.backends.mha.set_fastpath_enabled(False)
        plain = min(plain, torch_episode(make_plain, scenario))
        torch.backends.mha.set_fastpath_enabled(True)
    return plain, tuned


def main() -> None:
    """Print every figure, by the name of the Go benchmark that it stands beside."""
    torch.set_num_threads(1)
    torch.set_num_interop_threads(1)
    products = {shape: torch_gflops(*map(int, shape.split("x"))) for shape in sys.argv[1:]}
    episodes = {f"{model}-scenario{n}": plain_and_tuned(model, n) for n in nets.SCENARIOS for model in MODELS}
    print(json.dumps({"version": torch.__version__} | products | episodes))


if __name__ == "__main__":
    main()

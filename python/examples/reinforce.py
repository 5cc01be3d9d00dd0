"""Train a small PyTorch scorer on the environment by REINFORCE, and then bid with it.

python reinforce.py train scorer.pt
dray compare --scenario 2 --policy "exec:python reinforce.py bid scorer.pt" --policy q
"""

import argparse

import numpy as np
import torch

import dray

SCOPE = dray.Scope(urgent=12, near=4, rivals=0)
COLUMNS = {"board": ["now"], "orders": ["deadline", "start", "approach", "wait", "haul"]}
# Each day is played several times, and each try is judged against the others.
TRIES = 6
# `dray compare` tests on the days from 0 up, so training keeps far from those.
FIRST_DAY = 10**9


def new_network() -> torch.nn.Module:
    return torch.nn.Sequential(torch.nn.Linear(5, 32), torch.nn.Tanh(), torch.nn.Linear(32, 1))


def score(network: torch.nn.Module, observation: dray.Observation) -> torch.Tensor:
    deadline, start, approach, wait, haul = observation["orders"].T
    minutes = np.stack([deadline - observation["board"], deadline - start, approach, wait, haul], axis=1)
    scores = network(torch.from_numpy(np.arcsinh(minutes / 60))).squeeze(1)
    return scores.masked_fill(torch.from_numpy(observation["action_mask"] == 0), -torch.inf)


def train(path: str, days: int) -> None:
    from dray.gym import DrayEnv

    torch.manual_seed(0)
    network = new_network()
    optimiser = torch.optim.Adam(network.parameters(), lr=0.02)
    with DrayEnv(["--scenario", "2"], scope=SCOPE, columns=COLUMNS) as env:
        for day in range(days):
            returns, likelihoods = torch.zeros(TRIES), torch.zeros(TRIES)
            for attempt in range(TRIES):
                observation, _ = env.reset(options={"day": FIRST_DAY + day})
                done = False
                while not done:
                    logs = score(network, observation).log_softmax(0)
                    action = int(logs.exp().multinomial(1))
                    observation, reward, done, _, _ = env.step(action)
                    returns[attempt] += reward
                    likelihoods[attempt] += logs[action]
            advantages = (returns - returns.mean()) / (returns.std() + 1)
            optimiser.zero_grad()
            (-advantages * likelihoods).mean().backward()
            optimiser.step()
            if day % 20 == 0:
                print(f"day {day}: {-returns.mean():.0f} minutes late")
    torch.save(network.state_dict(), path)


def bid(path: str) -> None:
    network = new_network().requires_grad_(False)
    network.load_state_dict(torch.load(path, weights_only=True))
    dray.bid(lambda observation: score(network, observation).numpy(), scope=SCOPE, columns=COLUMNS)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("task", choices=["train", "bid"])
    parser.add_argument("weights")
    parser.add_argument("--days", type=int, default=150)
    options = parser.parse_args()
    torch.set_num_threads(1)
    if options.task == "train":
        train(options.weights, options.days)
    else:
        bid(options.weights)

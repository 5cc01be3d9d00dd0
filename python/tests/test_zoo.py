import json
from contextlib import closing

import numpy as np
import pytest
from conftest import HAS_PETTINGZOO

import dray
from dray.zoo import AuctionEnv

SCENARIO = ["--scenario", "2", "--notice", "120"]


@pytest.fixture
def env():
    with closing(AuctionEnv(SCENARIO)) as env:
        yield env


def play(env, act, **reset):
    """Plays a day, holding each step to the parallel API. Returns the sum of the rewards, and the last info."""
    observations, infos = env.reset(**reset)
    fleet, total = set(env.agents), 0.0
    assert fleet == set(observations) == set(infos) <= set(env.possible_agents)
    while env.agents:
        assert all(observations[agent] in env.observation_space(agent) for agent in fleet)
        step = env.step({agent: act(agent, observations[agent]) for agent in fleet})
        observations, rewards, terminations, truncations, infos = step
        assert all(set(part) == fleet for part in step)
        assert set(terminations.values()) == {not env.agents}
        assert not any(truncations.values())
        total += sum(rewards.values())
    return total, infos["truck_0"]


@pytest.mark.skipif(not HAS_PETTINGZOO, reason="needs PettingZoo")
def test_pettingzoos_own_checks_pass(env):
    from pettingzoo.test import parallel_api_test

    parallel_api_test(env, num_cycles=1000)


@pytest.mark.parametrize("passes", [False, True])
def test_every_order_is_done_and_rewards_add_up_to_minus_the_lateness(env, passes):
    for number, agent in enumerate(env.possible_agents):
        env.action_space(agent).seed(number)
    total, info = play(env, lambda a, _: None if passes else env.action_space(a).sample(), seed=0, options={"other": 1})
    assert total == pytest.approx(-info["kpis"]["lateness"])
    assert total < 0 == info["kpis"]["unserved"]


def test_values_give_the_plan_that_they_give_as_an_outside_program(day, run):
    with closing(AuctionEnv([day], market="auction view=1", columns={"orders": ["start"]}, plan=True)) as env:
        _, info = play(env, lambda _, o: np.append(-o["orders"][:, 0], 0), options={"day": 0})
    program = "import dray; dray.bid(lambda o: -o['orders'][:, 0], columns={'orders': ['start']}, values=True)"
    outside = json.loads(run(["-c", program], "--market", "auction", "--view", "1").stdout)
    assert info["plan"]["assignments"] == outside["assignments"]


def test_a_positive_last_number_passes(env):
    before, _ = env.reset(options={"day": 1})
    after, *_ = env.step(dict.fromkeys(env.agents, np.ones(33)))
    called = [agent for agent in env.agents if before[agent]["may_pass"]]
    assert called
    assert all(after[agent]["board"][0] == before[agent]["board"][0] + 5 for agent in called)


def test_a_seed_fixes_the_sequence_of_days(env):
    first, second, again, next_again = (env.reset(seed)[1]["truck_0"]["day"] for seed in (3, None, 3, None))
    assert first == again != second == next_again


def test_misuse_is_refused(env):
    with pytest.raises(dray.DrayError, match="reset first"):
        env.step({})
    env.reset(seed=0)
    with pytest.raises(ValueError, match="33 numbers"):
        env.step(dict.fromkeys(env.agents, 0))
    with pytest.raises(ValueError, match="must be 'auction'"):
        AuctionEnv(SCENARIO, market="first-free")
    with closing(AuctionEnv(SCENARIO, max_trucks=1)) as small, pytest.raises(dray.DrayError, match="max_trucks is 1"):
        small.reset()

import json

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from dray import DrayError, Scope
from dray.gym import DrayEnv

SCENARIO = ["--scenario", "2"]


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"args": SCENARIO, "scope": Scope(4, 2, 60, 0)},
        {"args": SCENARIO, "columns": {"board": [], "orders": ["wait"]}},
    ],
)
def test_gymnasiums_checker_has_no_complaint(settings):
    with gymnasium.make("dray.gym:Dray-v0", **settings) as env:
        check_env(env.unwrapped)


def test_a_seed_fixes_the_days_that_follow():
    with DrayEnv(SCENARIO) as env:
        first, again, other = ([env.reset(seed=s)[1]["day"] for s in (seed, None, None)] for seed in (1, 1, 2))
    assert first == again
    assert len({*first, *other}) == 6


def test_masks_mark_the_padding_and_rewards_add_up():
    with DrayEnv(SCENARIO, scope=Scope(4, 2, 3, 9)) as env:
        observation, _ = env.reset(seed=3)
        env.action_space.seed(3)
        total, done = 0.0, False
        while not done:
            assert np.array_equal(env.action_masks(), observation["action_mask"])
            assert (observation["action_mask"] <= observation["orders_mask"]).all()
            for table in ("orders", "rivals"):
                assert np.array_equal(observation[table].any(axis=1), observation[f"{table}_mask"])
            observation, reward, done, _, info = env.step(env.action_space.sample(observation["action_mask"]))
            assert observation in env.observation_space
            assert not info["illegal"]
            total += reward
    assert total == -info["kpis"]["lateness"] < 0


def test_illegal_actions_are_flagged_and_give_the_earliest_deadline_plan(run):
    with DrayEnv(SCENARIO, scope=Scope(others=1), plan=True) as env:
        env.reset(options={"day": 5})
        done = False
        while not done:
            _, _, done, _, info = env.step(env.action_space.n - 1)
            assert info["illegal"]
    assert info["plan"]["assignments"] == json.loads(run("earliest-deadline").stdout)["assignments"]


def test_a_refused_request_leaves_the_environment_usable(day):
    with DrayEnv([day]) as env:
        with pytest.raises(DrayError, match="reset first"):
            env.step(0)
        env.reset()
    with pytest.raises(DrayError, match="closed"):
        env.reset()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"args": ["--scenario", "9"]}, "status 2"),
        ({"program": "no-such-dray"}, "cannot start"),
        ({"columns": {"orders": ["due"]}}, 'no column "due"'),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(DrayError, match=message):
        DrayEnv(**settings)

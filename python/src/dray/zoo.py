"""dray's auction market as a PettingZoo environment."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike
from pettingzoo import ParallelEnv

from dray.client import Argument, words
from dray.protocol import DEFAULT_SCOPE, Columns, DrayError, Message, Observation, Scope, legal_numbers
from dray.session import Session, step_info

Action = ArrayLike | None
Infos = dict[str, dict[str, Any]]

# The range of the action space, in minutes. Values beyond it are bid all the same.
_DAY = 1440


class AuctionEnv(ParallelEnv[str, Observation, Action]):
    """One episode is a day, one agent is a truck, and one step is an auction.

    An action is a value for each row of `orders` and then one more number, which passes if it is positive. None
    passes too. A truck that is not called sees only zeros, and its action is ignored. All share each reward equally.
    `max_trucks` is for days whose fleets differ; the other arguments are those of `DrayEnv`.
    """

    metadata = {"name": "dray_auction_v0", "render_modes": ()}  # noqa: RUF012 (PettingZoo declares it)
    render_mode = None

    def __init__(
        self,
        args: Sequence[Argument],
        *,
        market: str = "auction",
        max_trucks: int | None = None,
        scope: Scope = DEFAULT_SCOPE,
        columns: Columns | None = None,
        plan: bool = False,
        program: Argument = "dray",
    ) -> None:
        self._session = session = Session(["--market", market, *words(args)], scope, columns, plan, program)
        self._random = np.random.default_rng()
        self._calls: list[Message] = []
        _, first = session.begin(self._random, {"day": 0})
        if "calls" not in first:
            raise ValueError(f"market is {market!r}; it must be 'auction', with any settings")
        self.columns = session.layout.columns
        self.possible_agents = [f"truck_{number}" for number in range(max_trucks or first["trucks"])]
        self.agents: list[str] = []
        # Each agent has spaces of its own, so that each can be seeded.
        self.action_spaces = {a: spaces.Box(-_DAY, _DAY, (session.layout.actions + 1,)) for a in self.possible_agents}
        self.observation_spaces = {
            a: spaces.Dict(_for_bids(session.observation_parts(), spaces.MultiBinary(1))) for a in self.possible_agents
        }

    def observation_space(self, agent: str) -> spaces.Dict:
        """Return the space of a truck's observations."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Box:
        """Return the space of a truck's actions."""
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], Infos]:
        """Begin the next day of a seed's sequence, or that of `dray generate --seed N` with `options={"day": N}`."""
        if seed is not None:
            self._random = np.random.default_rng(seed)
        self.agents, self._calls = [], []
        day, reply = self._session.begin(self._random, options or {})
        if reply["trucks"] > len(self.possible_agents):
            raise DrayError(f"day {day} has {reply['trucks']} trucks, but max_trucks is {len(self.possible_agents)}")
        self.agents = self.possible_agents[: reply["trucks"]]
        return self._observe(reply), {agent: {"day": day} for agent in self.agents}

    def step(
        self, actions: Mapping[str, Action]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        """Settle an auction. A called truck that has no action passes."""
        if not self.agents:
            raise DrayError("no day is in progress; reset first")
        bids = [self._bid(actions.get(self.agents[call["truck"]]), call) for call in self._calls]
        reply = self._session.ask({"bids": bids})
        agents, observations = self.agents, self._observe(reply)
        if reply["done"]:
            self.agents = []
        return (
            observations,
            dict.fromkeys(agents, reply["reward"] / len(agents)),
            dict.fromkeys(agents, not self.agents),
            dict.fromkeys(agents, False),
            {agent: step_info(reply) for agent in agents},
        )

    def close(self) -> None:
        """Stop `dray env`."""
        self._session.close()

    def _bid(self, action: Action, call: Message) -> Message | None:
        if action is None:
            return None
        numbers, size = np.asarray(action), self._session.layout.actions + 1
        if numbers.shape != (size,):
            raise ValueError(f"expected {size} numbers or None, but got shape {numbers.shape}")
        if numbers[-1] > 0 and call["may_pass"]:
            return None
        return {"values": legal_numbers(call["observation"], numbers)}

    def _observe(self, reply: Message) -> dict[str, Observation]:
        layout, self._calls = self._session.layout, reply.get("calls", [])
        called = {
            self.agents[call["truck"]]: _for_bids(
                layout.decode(call["observation"]), np.array([call["may_pass"]], np.int8)
            )
            for call in self._calls
        }
        return {agent: called.get(agent) or _for_bids(layout.blank(), np.zeros(1, np.int8)) for agent in self.agents}


def _for_bids(parts: dict[str, Any], may_pass: object) -> dict[str, Any]:
    # PettingZoo hands an `action_mask` to the action space, and a Box takes none.
    parts["bid_mask"] = parts.pop("action_mask")
    return parts | {"may_pass": may_pass}

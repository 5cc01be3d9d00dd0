"""dray as a Gymnasium environment, registered as `Dray-v0`."""

import operator
from collections.abc import Sequence
from typing import Any, SupportsIndex

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from dray.client import Argument
from dray.protocol import DEFAULT_SCOPE, Columns, Observation, Scope
from dray.session import Session, step_info


class DrayEnv(gymnasium.Env[Observation, SupportsIndex]):
    """One episode is a day, and one step is a truck's choice of an order.

    `args` are those of `dray env`. The reward is minus the lateness of the order taken. An illegal action takes
    row 0 and sets `info["illegal"]`. The last step's `info` holds `kpis` and, if `plan` is set, the plan.
    """

    def __init__(
        self,
        args: Sequence[Argument] = (),
        *,
        scope: Scope = DEFAULT_SCOPE,
        columns: Columns | None = None,
        plan: bool = False,
        program: Argument = "dray",
    ) -> None:
        self._client = Session(args, scope, columns, plan, program)
        self._layout = layout = self._client.layout
        self._mask = np.zeros(layout.actions, np.bool_)
        self.columns = layout.columns
        self.action_space = spaces.Discrete(layout.actions)
        self.observation_space = spaces.Dict(self._client.observation_parts())

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Begin a day drawn from `np_random`, or that of `dray generate --seed N` with `options={"day": N}`."""
        super().reset(seed=seed)
        options = options or {}
        if unknown := options.keys() - {"day"}:
            raise ValueError(f"unknown options {sorted(unknown)}; there is only 'day'")
        day, reply = self._client.begin(self.np_random, options)
        return self._observe(reply["observation"]), {"day": day}

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Have the chooser take the order in a row. The observation after a day's last step is all zeros."""
        reply = self._client.ask({"action": operator.index(action)})
        return self._observe(reply.get("observation")), float(reply["reward"]), reply["done"], False, step_info(reply)

    def action_masks(self) -> NDArray[np.bool_]:
        """Return which actions are legal now."""
        return self._mask.copy()

    def close(self) -> None:
        """Stop `dray env`."""
        self._client.close()

    def _observe(self, packed: dict[str, Any] | None) -> Observation:
        observation = self._layout.decode(packed) if packed else self._layout.blank()
        self._mask = observation["action_mask"].astype(np.bool_)
        return observation


gymnasium.register("Dray-v0", entry_point="dray.gym:DrayEnv")

"""What the Gymnasium and PettingZoo environments share."""

import operator
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from dray.client import Argument, Client
from dray.protocol import Columns, DrayError, Layout, Message, Scope

# Gymnasium wants finite bounds. No figure of a valid day comes near these.
_BOUND = 1e18


class Session(Client):
    """A running `dray env` that has been told what observations are to hold."""

    def __init__(
        self, args: Sequence[Argument], scope: Scope, columns: Columns | None, plan: bool, program: Argument
    ) -> None:
        super().__init__(args, program)
        self.layout, self._plan = Layout(self.greeting, scope, columns), plan
        self.ask(self.layout.hello)

    def observation_parts(self) -> dict[str, spaces.Space[Any]]:
        """Return the space of each array in an observation."""
        tables: dict[str, spaces.Space[Any]] = {
            t: spaces.Box(-_BOUND, _BOUND, s) for t, s in self.layout.tables.items()
        }
        return tables | {mask: spaces.MultiBinary(size) for mask, size in self.layout.masks.items()}

    def begin(self, random: np.random.Generator, options: Mapping[str, Any]) -> tuple[int, Message]:
        """Begin the day that the options name, or else a random one. Return its number and the reply."""
        day = operator.index(options["day"] if "day" in options else random.integers(2**63))
        reply = self.ask({"reset": {"seed": day, "plan": self._plan}})
        if reply["done"]:
            raise DrayError(f"day {day} has no order that any truck may do")
        return day, reply


def step_info(reply: Message) -> dict[str, Any]:
    """Return what a step's reply holds for `info`."""
    return {key: reply[key] for key in ("illegal", "kpis", "plan") if key in reply}

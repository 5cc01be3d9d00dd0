"""The outside program's half of `--policy exec:COMMAND`."""

import json
import sys
from collections.abc import Callable
from contextlib import redirect_stdout

import numpy as np
from numpy.typing import ArrayLike

from dray.protocol import DEFAULT_SCOPE, Columns, Layout, Message, Observation, Scope, legal_numbers


def bid(
    choose: Callable[[Observation], ArrayLike],
    *,
    scope: Scope = DEFAULT_SCOPE,
    columns: Columns | None = None,
    values: bool = False,
) -> None:
    """Answer dray's calls for bids until it has no more.

    `choose` gets what `DrayEnv` gives for the same scope and columns, and `seed` for any randomness. It returns an
    action, or a score for each action, of which the illegal ones are ignored. With `values` set, those are minutes
    of fleet cost saved. Whatever it prints goes to standard error.
    """
    output = sys.stdout

    def send(message: Message) -> None:
        print(json.dumps(message), file=output, flush=True)

    layout = Layout(json.loads(sys.stdin.readline()), scope, columns)
    send(layout.hello)
    with redirect_stdout(sys.stderr):
        for line in sys.stdin:
            packed = json.loads(line)["observation"]
            choice = np.asarray(choose(layout.decode(packed) | {"seed": np.array(packed["seed"])}))
            if choice.ndim == 0:
                send({"action": choice.item()})
            elif choice.shape == (layout.actions,):
                send({"values" if values else "scores": legal_numbers(packed, choice)})
            else:
                raise ValueError(f"expected an action or {layout.actions} numbers, but got shape {choice.shape}")

"""What the environment and bidders share: the hello, and observations as arrays."""

import binascii
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

VERSION = 1

Message = dict[str, Any]
Observation = dict[str, NDArray[Any]]
Columns = Mapping[str, Sequence[str]]


class DrayError(RuntimeError):
    """dray refused a request, or has stopped."""


@dataclass(frozen=True)
class Scope:
    """The most orders and rivals that an observation shows, and so the size of its arrays."""

    urgent: int = 24
    near: int = 8
    others: int = 0
    rivals: int = 8

    def __post_init__(self) -> None:
        if min(asdict(self).values()) < 0:
            raise ValueError(f"{self} has a negative count")


DEFAULT_SCOPE = Scope()


def legal_numbers(packed: Message, numbers: NDArray[Any]) -> list[float]:
    """Return one of the numbers for each row of an observation, with zero for the masked rows."""
    mask = packed["mask"]
    legal: list[float] = np.where(mask, numbers[: len(mask)], 0).astype(float).tolist()
    return legal


class Layout:
    """The shapes of the observations that a scope and a choice of columns give."""

    def __init__(self, greeting: Message, scope: Scope, columns: Columns | None) -> None:
        if greeting.get("protocol") != "dray" or greeting.get("version") != VERSION:
            raise DrayError(f"expected version {VERSION} of dray's protocol, but was greeted with {greeting!s:.80}")
        chosen = {table: list(names) for table, names in (columns or {}).items()}
        self.hello: Message = {"hello": {"version": VERSION, "scope": asdict(scope), "columns": chosen, "packed": True}}
        self.columns: dict[str, list[str]] = greeting["columns"] | chosen
        self.actions = scope.urgent + scope.near + scope.others
        rows = {"board": (), "chooser": (), "orders": (self.actions,), "rivals": (scope.rivals,)}
        shapes = {table: (*count, len(self.columns[table])) for table, count in rows.items()}
        # Learning libraries choke on empty arrays, so those are left out.
        self.tables = {table: shape for table, shape in shapes.items() if 0 not in shape}
        self.masks = {"action_mask": self.actions}
        self.masks |= {f"{table}_mask": shape[0] for table, shape in self.tables.items() if len(shape) == 2}

    def blank(self) -> Observation:
        """Return an observation that is all padding."""
        arrays: Observation = {table: np.zeros(shape, np.float32) for table, shape in self.tables.items()}
        return arrays | {name: np.zeros(size, np.int8) for name, size in self.masks.items()}

    def decode(self, packed: Message) -> Observation:
        """Return an observation's tables, padded with zeros, and their masks."""
        arrays = self.blank()
        arrays["action_mask"][: len(packed["mask"])] = packed["mask"]
        for table, shape in self.tables.items():
            numbers = np.frombuffer(binascii.a2b_base64(packed[table]), "<f8")
            arrays[table].ravel()[: len(numbers)] = numbers
            if len(shape) == 2:
                arrays[f"{table}_mask"][: len(numbers) // shape[1]] = 1
        return arrays

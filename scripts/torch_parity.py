"""Check dray's networks against plain PyTorch models that load the same weights files.

The models here follow the definitions, with none of dray's short cuts. Run it from the
repository's root; it exits 1 unless every output and gradient agrees to 1e-4.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import load_file
from torch import Tensor, nn

TOLERANCE = 1e-4
TRUCK_FEATURES, CHOOSER_FEATURES, HEADS = 9, 6, 8

Record = dict[str, Any]


def mlp(inputs: int, hidden: int, width: int, outputs: int) -> nn.Sequential:
    """Return linear layers with a ReLU after all but the last."""
    layers: list[nn.Module] = []
    for _ in range(hidden):
        layers += [nn.Linear(inputs, width), nn.ReLU()]
        inputs = width
    return nn.Sequential(*layers, nn.Linear(inputs, outputs))


class Scorer(nn.Module):
    """Values each order from its own row."""

    def __init__(self, design: Record, features: int) -> None:
        super().__init__()
        self.score = mlp(features, design["depth"] + 1, design["width"], 1)

    def forward(self, orders: Tensor, _trucks: Tensor, _chooser: Tensor) -> Tensor:
        """Return a value for each order."""
        values: Tensor = self.score(orders)
        return values[:, 0]


class Slotted(nn.Module):
    """OnePass or Iterative: the chooser, then padded slots for trucks and for orders."""

    def __init__(self, design: Record, features: int) -> None:
        super().__init__()
        self.iterative = design["model"] == "iterative"
        self.orders, self.rivals = design["order_slots"], design["truck_slots"] - 1
        inputs = CHOOSER_FEATURES + self.rivals * TRUCK_FEATURES + self.orders * features
        width = design["width"]
        self.input = nn.Linear(inputs + (features if self.iterative else 0), width)
        self.head = mlp(width, design["depth"], width, 1 if self.iterative else self.orders)

    def forward(self, orders: Tensor, trucks: Tensor, chooser: Tensor) -> Tensor:
        """Return a value for each order."""

        def padded(rows: Tensor, slots: int) -> Tensor:
            return nn.functional.pad(rows, (0, 0, 0, slots - len(rows))).flatten()

        def run(slots: Tensor, *candidate: Tensor) -> Tensor:
            parts = [chooser, padded(trucks[1:], self.rivals), padded(slots, self.orders)]
            outputs: Tensor = self.head(self.input(torch.cat([*parts, *candidate])).relu())
            return outputs

        if not self.iterative:
            return run(orders)[: len(orders)]
        others = 1 - torch.eye(len(orders))
        return torch.cat([run(orders * others[i, :, None], row) for i, row in enumerate(orders)])


class Attention(nn.Module):
    """An element for each order and truck, through stock encoder layers."""

    def __init__(self, design: Record, features: int) -> None:
        super().__init__()
        width, inputs = design["width"], features + TRUCK_FEATURES + CHOOSER_FEATURES
        self.embed = mlp(inputs, design.get("depth_before", 0), width, width)
        self.encoders = nn.Sequential()
        for _ in range(design.get("encoders", 0)):
            layer = nn.TransformerEncoderLayer(width, HEADS, design["feed_forward"], dropout=0.0)
            self.encoders.append(layer)
        self.head = mlp(width, design.get("depth_after", 0), width, 1)

    def forward(self, orders: Tensor, trucks: Tensor, chooser: Tensor) -> Tensor:
        """Return a value for each order."""
        elements = torch.block_diag(orders, trucks)
        elements = torch.cat([elements, chooser.expand(len(elements), -1)], dim=1)
        values: Tensor = self.head(self.encoders(self.embed(elements).relu()))
        return values[: len(orders), 0]


MODELS: dict[str, type[nn.Module]] = {
    "scorer": Scorer,
    "onepass": Slotted,
    "iterative": Slotted,
    "attention": Attention,
}


def load(path: Path) -> nn.Module:
    """Return the network in a dray policy file, or a ModuleDict of one for each truck type."""
    with safe_open(path, framework="pt") as file:
        metadata = file.metadata()
    design = json.loads(metadata["design"])
    features = len(metadata["features"].split(";")[0].split(","))
    model = MODELS[design["model"]]
    net = model(design, features)
    if design.get("per_type"):
        net = nn.ModuleDict({t: model(design, features) for t in ("terminal", "region", "port")})
    net.load_state_dict(load_file(path))
    return net


def error(ours: Tensor, theirs: Tensor) -> float:
    """Return the largest difference, relative to the largest number if that is above 1."""
    return float((ours - theirs).abs().max() / theirs.abs().max().clamp(min=1))


def check(case: Path) -> list[float]:
    """Return the errors of the outputs, of all choices' gradient and of the chosen ones'."""
    net = load(case / "policy.safetensors")
    decisions: list[Record] = json.loads((case / "decisions.json").read_text())
    outputs, every, chosen = [], [], []
    for d in decisions:
        own = net[d["type"]] if isinstance(net, nn.ModuleDict) else net
        inputs = (torch.tensor(d[k], dtype=torch.float32) for k in ("orders", "trucks", "chooser"))
        values = own(*inputs)[: len(d["values"])]
        weighted = values * torch.tensor(d["slopes"])
        outputs.append(error(torch.tensor(d["values"]), values.detach()))
        every.append(weighted.sum())
        chosen.append(weighted[d["choice"]])

    errors = [max(outputs)]
    names, weights = zip(*net.named_parameters(), strict=True)
    for file, terms in (("all", every), ("chosen", chosen)):
        ours = load_file(case / f"{file}.safetensors")
        theirs = torch.autograd.grad(torch.stack(terms).sum(), weights, retain_graph=True)
        errors.append(max(error(ours[n], g) for n, g in zip(names, theirs, strict=True)))
    return errors


def main() -> int:
    """Check every case, and return the exit status."""
    torch.set_num_threads(1)
    passed = True
    with tempfile.TemporaryDirectory() as directory:
        subprocess.run([os.environ.get("GO", "go"), "run", "./scripts/parity", directory], check=True)
        print(f"{'outputs':>9} {'gradient':>9} {'of chosen':>9}")
        for case in sorted(Path(directory).iterdir()):
            errors = check(case)
            ok = all(e <= TOLERANCE for e in errors)
            passed &= ok
            print(*(f"{e:9.1e}" for e in errors), "ok  " if ok else "FAIL", case.name)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())

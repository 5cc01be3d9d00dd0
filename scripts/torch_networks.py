"""The thesis's networks in PyTorch, for timing: as usually written, and tuned.

The plain forms are batched, and skip orders that the truck may not do. The tuned forms do the
same sums with the savings that dray makes. States are synthetic: from 1 to all of the orders
open, in random slots, every truck active, and types as in the scenario.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

BATCH = 128
ORDER, TRUCK, CHOOSER = 19, 9, 6
# Trucks and orders by type: two terminals, region and port.
SCENARIOS = {2: ([1, 0, 2, 2], [12, 2, 21, 3]), 4: ([4, 3, 15, 15], [80, 15, 140, 20])}
MAY_DO = np.array([[1, 0, 0, 0], [0, 1, 0, 0], [1, 1, 1, 0], [1, 1, 1, 1]], bool)
ROWS = torch.arange(BATCH)
NEVER = -float("inf")


class States:
    """A batch of states, both as slots and as sets of elements."""

    def __init__(self, scenario: int, rng: np.random.Generator) -> None:
        truck_types, order_types = (np.repeat(range(4), n) for n in SCENARIOS[scenario])
        trucks, slots = len(truck_types), len(order_types)
        is_open, allowed = np.zeros((2, BATCH, slots), bool)
        for b, n in enumerate(rng.permutation(np.linspace(1, slots, BATCH).round().astype(int))):
            is_open[b, rng.permutation(slots)[:n]] = True
            while not allowed[b].any():
                may_do = MAY_DO[rng.choice(truck_types)][rng.permutation(order_types)]
                allowed[b] = is_open[b] & may_do
        orders = rng.standard_normal((BATCH, slots, ORDER), np.float32) * is_open[..., None]
        fleet = rng.standard_normal((BATCH, trucks, TRUCK), np.float32)
        chooser = fleet[:, 0, :CHOOSER]
        action = np.array([rng.choice(np.flatnonzero(a)) for a in allowed])
        flat = np.hstack([chooser, fleet[:, 1:].reshape(BATCH, -1), orders.reshape(BATCH, -1)])

        # A set holds the allowed orders, the other orders, the trucks, and padding.
        elements = np.zeros((BATCH, slots + trucks, ORDER + TRUCK + CHOOSER), np.float32)
        chosen = np.zeros(BATCH, int)
        for b in range(BATCH):
            at = np.r_[np.flatnonzero(allowed[b]), np.flatnonzero(is_open[b] & ~allowed[b])]
            n = len(at)
            elements[b, :n, :ORDER] = orders[b, at]
            elements[b, n : n + trucks, ORDER:-CHOOSER] = fleet[b]
            elements[b, : n + trucks, -CHOOSER:] = chooser[b]
            chosen[b] = np.flatnonzero(at == action[b])[0]

        self.slots, self.inputs = slots, flat.shape[1]
        self.small = scenario < max(SCENARIOS)
        self.flat, self.orders, self.allowed, self.action, self.elements, self.chosen = map(
            torch.from_numpy, (flat, orders, allowed, action, elements, chosen)
        )
        self.sizes = torch.from_numpy(is_open.sum(1) + trucks)
        self.choices = self.allowed.sum(1)
        self.real = torch.arange(slots + trucks) < self.sizes[:, None]
        self.is_choice = torch.arange(slots + trucks) < self.choices[:, None]
        self.each = [State(self, b) for b in range(BATCH)]


class State:
    """One state of a batch, with all that a decision needs prepared."""

    def __init__(self, states: States, b: int) -> None:
        self.flat, self.orders = states.flat[b], states.orders[b]
        self.filled = self.flat.nonzero()[:, 0]
        self.features = self.flat[self.filled]
        self.barred, self.candidates = ~states.allowed[b], states.allowed[b].nonzero()[:, 0]
        self.elements = states.elements[b, : states.sizes[b]][None]
        self.choices = len(self.candidates)


class Network(nn.Module):
    """What an episode asks of a network."""

    def decide(self, state: State) -> int:
        """Return the best choice in one state."""
        raise NotImplementedError

    def best(self, states: States) -> Tensor:
        """Return the value of each state's best choice."""
        raise NotImplementedError

    def taken(self, states: States) -> Tensor:
        """Return the value of the choice that was made in each state."""
        raise NotImplementedError


ONE_BAG = torch.zeros(1, dtype=torch.long)
DENSE_BELOW = 1000


def input_layer(state: State, weight: Tensor, bias: Tensor) -> Tensor:
    """Apply a transposed layer to one state, skipping empty slots where that pays."""
    if len(weight) < DENSE_BELOW:
        return torch.addmv(bias, weight.t(), state.flat)
    bags = torch.embedding_bag(weight, state.filled, ONE_BAG, False, 0, False, state.features)
    return bags[0][0].add_(bias)


class OnePass(Network):
    """An output for each slot."""

    def __init__(self, states: States) -> None:
        super().__init__()
        self.input, self.output = nn.Linear(states.inputs, 256), nn.Linear(256, states.slots)

    def values(self, flat: Tensor) -> Tensor:
        """Return every slot's value."""
        values: Tensor = self.output(self.input(flat).relu_())
        return values

    def decide(self, state: State) -> int:
        return int(self.values(state.flat).masked_fill_(state.barred, NEVER).argmax())

    def best(self, states: States) -> Tensor:
        return self.values(states.flat).masked_fill_(~states.allowed, NEVER).amax(1)

    def taken(self, states: States) -> Tensor:
        return self.values(states.flat)[ROWS, states.action]


class TunedOnePass(OnePass):
    """Decides with transposed weights, and without the modules' overhead."""

    cached: tuple[Tensor, Tensor, Tensor, Tensor] | None = None

    def decide(self, state: State) -> int:
        if self.cached is None:
            first, last = self.input, self.output
            self.cached = first.weight.t().contiguous(), first.bias, last.weight, last.bias
        w1, b1, w2, b2 = self.cached
        values = torch.addmv(b2, w2, input_layer(state, w1, b1).relu_())
        return int(values.masked_fill_(state.barred, NEVER).argmax())


class Iterative(Network):
    """A row for each candidate: the state with its slot emptied, and then the candidate."""

    def __init__(self, states: States) -> None:
        super().__init__()
        self.end, self.slots = states.inputs, states.slots
        self.orders_at = self.end - ORDER * self.slots
        self.input = nn.Linear(self.end + ORDER, 256)
        self.hidden, self.output = nn.Linear(256, 256), nn.Linear(256, 1)

    def head(self, sums: Tensor) -> Tensor:
        """Run the layers after the input's."""
        values: Tensor = self.output(self.hidden(sums.relu_()).relu_())
        return values[:, 0]

    def values(self, flat: Tensor, candidates: Tensor, slots: Tensor) -> Tensor:
        """Return each candidate's value."""
        rows = torch.cat([flat, candidates], 1)
        rows.scatter_(1, self.orders_at + ORDER * slots[:, None] + torch.arange(ORDER), 0.0)
        return self.head(self.input(rows))

    def decide(self, state: State) -> int:
        at = state.candidates
        return int(at[self.values(state.flat.expand(len(at), -1), state.orders[at], at).argmax()])

    def best(self, states: States) -> Tensor:
        rows, slots = states.allowed.nonzero(as_tuple=True)
        # Chunks avoid temporaries of 300 MB.
        chunks = zip(rows.split(512), slots.split(512), strict=True)
        values = [self.values(states.flat[r], states.orders[r, s], s) for r, s in chunks]
        return torch.full((BATCH,), NEVER).scatter_reduce_(0, rows, torch.cat(values), "amax")

    def taken(self, states: States) -> Tensor:
        return self.values(states.flat, states.orders[ROWS, states.action], states.action)


class TunedIterative(Iterative):
    """Shares the input layer among a state's candidates."""

    cached: tuple[Tensor, Tensor] | None = None

    def split_weights(self) -> tuple[Tensor, Tensor]:
        """Return the slots' weights, and the change when an order becomes the candidate."""
        if self.cached is None:
            w = self.input.weight.t()
            moves = w[self.end :] - w[self.orders_at : self.end].reshape(self.slots, ORDER, 256)
            self.cached = w[: self.end].contiguous(), moves.contiguous()
        return self.cached

    def decide(self, state: State) -> int:
        shared, moves = self.split_weights()
        sums = torch.bmm(state.orders[:, None], moves)[state.candidates, 0]
        sums.add_(input_layer(state, shared, self.input.bias))
        return int(state.candidates[self.head(sums).argmax()])

    def best(self, states: States) -> Tensor:
        shared, moves = self.split_weights()
        base = torch.addmm(self.input.bias, states.flat, shared)
        values = torch.full((self.slots, BATCH), NEVER)
        orders, allowed = states.orders.transpose(0, 1), states.allowed.t()
        for first in range(0, self.slots, 16):
            part = slice(first, first + 16)
            sums = torch.baddbmm(base, orders[part], moves[part]).view(-1, 256)
            wanted = allowed[part].flatten().nonzero()[:, 0]
            values[part][allowed[part]] = self.head(sums.index_select(0, wanted))
        return values.amax(0)


class Attention(Network):
    """The stock encoder layer, on a padded batch."""

    def __init__(self, _states: States) -> None:
        super().__init__()
        self.input, self.output = nn.Linear(ORDER + TRUCK + CHOOSER, 64), nn.Linear(64, 1)
        self.encoder = nn.TransformerEncoderLayer(64, 8, 128, 0.0, batch_first=True)

    def values(self, elements: Tensor, padding: Tensor | None = None) -> Tensor:
        """Return every element's value."""
        encoded = self.encoder(self.input(elements).relu_(), src_key_padding_mask=padding)
        values: Tensor = self.output(encoded)
        return values[..., 0]

    def decide(self, state: State) -> int:
        return int(self.values(state.elements)[0, : state.choices].argmax())

    def best(self, states: States) -> Tensor:
        values = self.values(states.elements, ~states.real)
        return values.masked_fill_(~states.is_choice, NEVER).amax(1)

    def taken(self, states: States) -> Tensor:
        return self.values(states.elements, ~states.real)[ROWS, states.chosen]


class TunedAttention(Attention):
    """Buckets sets by size, queries only candidates, and folds the gradient's one query."""

    def finish(self, queries: Tensor, mixed: Tensor) -> Tensor:
        """Run all that follows the attention."""
        e = self.encoder
        x = e.norm1(queries + e.self_attn.out_proj(mixed))
        values: Tensor = self.output(e.norm2(x + e.linear2(e.linear1(x).relu_())))
        return values[..., 0]

    def leading(self, elements: Tensor, choices: int, real: Tensor | None = None) -> Tensor:
        """Return the values of each set's first elements."""
        w, b = self.encoder.self_attn.in_proj_weight, self.encoder.self_attn.in_proj_bias
        hidden, n = self.input(elements).relu_(), len(elements)
        queries = hidden[:, :choices].contiguous()
        q = functional.linear(queries, w[:64], b[:64]).view(n, choices, 8, 8).transpose(1, 2)
        k, v = functional.linear(hidden, w[64:], b[64:]).view(n, -1, 2, 8, 8).permute(2, 0, 3, 1, 4)
        mask = None if real is None else real[:, None, None]
        mixed = functional.scaled_dot_product_attention(q, k, v, mask)
        return self.finish(queries, mixed.transpose(1, 2).reshape(n, choices, 64))

    def decide(self, state: State) -> int:
        return int(self.leading(state.elements, state.choices).argmax())

    def best(self, states: States) -> Tensor:
        best = torch.empty(BATCH)
        for at in states.sizes.argsort().split(32 if states.small else 8):
            size, choices = int(states.sizes[at].max()), int(states.choices[at].max())
            values = self.leading(states.elements[at, :size], choices, states.real[at, :size])
            best[at] = values.masked_fill_(~states.is_choice[at, :choices], NEVER).amax(1)
        return best

    def taken(self, states: States) -> Tensor:
        w, b = self.encoder.self_attn.in_proj_weight, self.encoder.self_attn.in_proj_bias
        queries = self.input(states.elements[ROWS, states.chosen]).relu_()
        q = functional.linear(queries, w[:64], b[:64]).view(BATCH, 8, 8) * 8**-0.5
        probes = torch.einsum("bhd,hdi->bhi", q, w[64:128].view(8, 8, 64))
        by_size, means = states.sizes.argsort(), []
        for at in by_size.split(BATCH if states.small else 32):
            size = int(states.sizes[at].max())
            hidden = self.input(states.elements[at, :size]).relu_()
            scores = probes[at] @ hidden.transpose(1, 2)
            means.append(scores.masked_fill(~states.real[at, None, :size], NEVER).softmax(-1) @ hidden)
        mixed = torch.einsum("bhi,hdi->bhd", torch.cat(means)[by_size.argsort()], w[128:].view(8, 8, 64))
        return self.finish(queries, mixed.reshape(BATCH, 64) + b[128:])

"""The network's building blocks."""

import itertools
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from vgc_rl.policy.ops import Lookup, Matrix, Ops
from vgc_rl.policy.rows import Rows

LEAST_STD = 0.1
"""A floor on the standard deviation. Without it, a rarely non-zero feature would become huge."""

Activation = type[nn.Module]
ACTIVATIONS: dict[str, Activation] = {
    "relu": nn.ReLU,
    "gelu": nn.GELU,
    "silu": nn.SiLU,
    "elu": nn.ELU,
    "tanh": nn.Tanh,
}


class AttentionLayer(nn.Module):
    def __init__(self, width: int, activation: Activation) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.query_key_value = nn.Linear(width, 3 * width)
        self.out = nn.Linear(width, width)
        self.feed_forward = residual_branch(width, 2 * width, activation)

    def forward(self, ops: Ops[Matrix], tokens: Matrix, rows: Rows) -> Matrix:
        projected = ops.linear(ops.normalise(tokens, self.norm), self.query_key_value)
        tokens = ops.add(ops.linear(ops.attend(projected, rows), self.out), Lookup(tokens))
        return ops.add(ops.through(tokens, self.feed_forward), Lookup(tokens))


class StandardisedLinear(nn.Linear):
    """Centres and scales its inputs first."""

    count: Tensor
    mean: Tensor
    variance: Tensor

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, outputs)
        self.register_buffer("count", torch.zeros(()))
        self.register_buffer("mean", torch.zeros(inputs))
        self.register_buffer("variance", torch.ones(inputs))

    def forward(self, features: Tensor) -> Tensor:
        return super().forward(self.standardise(features))

    def standardise(self, features: Tensor) -> Tensor:
        return (features - self.mean) / self._std()

    @torch.no_grad()
    def observe(self, rows: Tensor) -> None:
        """Updates the running mean and variance, and adjusts the weights so no output changes."""
        variance, mean = torch.var_mean(rows.to(self.mean), dim=0, correction=0)
        slopes = self.weight / self._std()
        self.count += len(rows)
        share, shift = len(rows) / self.count, mean - self.mean
        self.variance.copy_(self.variance.lerp(variance, share) + share * (1 - share) * shift**2)
        self.mean += share * shift
        self.weight.copy_(slopes * self._std())
        self.bias.add_(slopes @ (share * shift))

    def _std(self) -> Tensor:
        return self.variance.sqrt().clamp(min=LEAST_STD)


def perceptron(sizes: Sequence[int], activation: Activation) -> nn.Sequential:
    layers = ((nn.Linear(*pair), activation()) for pair in itertools.pairwise(sizes))
    return nn.Sequential(*itertools.chain.from_iterable(layers))


def residual_branch(width: int, hidden: int, activation: Activation) -> nn.Sequential:
    return nn.Sequential(
        nn.LayerNorm(width), nn.Linear(width, hidden), activation(), nn.Linear(hidden, width)
    )

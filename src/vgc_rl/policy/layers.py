"""The network's building blocks."""

import itertools
import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from vgc_rl.config.groups import ATTENTION_HEADS

ILLEGAL = -1e9
"""Finite, so that zero probability times this is still zero."""
LEAST_STD = 0.1
"""Else a feature that is nearly always 0 would be huge when it is not."""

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

    def forward(self, tokens: Tensor, absent: Tensor) -> Tensor:
        batch, count, width = tokens.shape
        projected = self.query_key_value(self.norm(tokens))
        heads = projected.view(batch, count, 3, ATTENTION_HEADS, -1).permute(2, 0, 3, 1, 4)
        query, key, value = heads.flatten(1, 2)
        hidden = (absent * ILLEGAL).to(key.dtype).repeat_interleave(ATTENTION_HEADS, 0)
        # Written out, with keys before queries: on so few tokens, torch's fused attention and its
        # softmax over a last axis are both far slower.
        scale = (width / ATTENTION_HEADS) ** -0.5
        scores = torch.baddbmm(hidden[..., None], key, query.mT, alpha=scale)
        mixed = (scores.softmax(1).mT @ value).view(batch, ATTENTION_HEADS, count, -1)
        tokens = tokens + self.out(mixed.transpose(1, 2).reshape(batch, count, width))
        return tokens + self.feed_forward(tokens)  # type: ignore[no-any-return]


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
        return super().forward((features - self.mean) / self._std())

    @torch.no_grad()
    def observe(self, rows: Tensor) -> None:
        """The weights are rewritten to match, so that no output changes."""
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


def residual_branch(width: int, hidden: int, activation: Activation) -> nn.Module:
    return nn.Sequential(
        nn.LayerNorm(width), nn.Linear(width, hidden), activation(), nn.Linear(hidden, width)
    )


def padded(values: Tensor, rows: Tensor, shape: tuple[int, ...]) -> Tensor:
    """`values` at those `rows` of `shape` flattened, and zeros elsewhere."""
    zeros = values.new_zeros(math.prod(shape), *values.shape[1:])
    return torch.unflatten(zeros.index_copy_(0, rows, values), 0, shape)


def row_numbers(rows: Tensor, shape: tuple[int, ...]) -> Tensor:
    """For each place in `shape`, its index in `rows`, or 0 if it is padding."""
    return padded(torch.arange(len(rows), device=rows.device), rows, shape)

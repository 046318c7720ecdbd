"""The few operations that a network is written in, and what each means in plain torch.

Every value is a matrix with a row for each token, option or pair of the batch. `kernels/` has the
same operations for a CPU, where they are several times as fast.
"""

import itertools
from abc import ABC, abstractmethod
from typing import Any, Generic, NamedTuple, TypeVar

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from vgc_rl.config.groups import ATTENTION_HEADS
from vgc_rl.policy.kernels import Floats, Indices
from vgc_rl.policy.rows import ILLEGAL, Pairs, Rows

Matrix = TypeVar("Matrix")


class Lookup(NamedTuple, Generic[Matrix]):
    """Some rows of a table, each with a weight and the row of a sum that it is added to."""

    table: Matrix
    rows: Indices | None = None
    """Without these, every row is taken in turn."""
    into: Indices | None = None
    """Without these, the first goes into the first row, and so on."""
    weights: Floats | None = None


class Ops(ABC, Generic[Matrix]):
    """Of one pass through a network. `activate` applies the network's activation to a result."""

    @abstractmethod
    def constant(self, values: Floats) -> Matrix: ...

    @abstractmethod
    def zeros(self, rows: int, width: int) -> Matrix: ...

    @abstractmethod
    def table(self, embedding: nn.Embedding) -> Matrix: ...

    @abstractmethod
    def linear(self, inputs: Matrix, layer: nn.Linear, activate: bool = False) -> Matrix: ...

    @abstractmethod
    def normalise(self, inputs: Matrix, layer: nn.LayerNorm) -> Matrix: ...

    @abstractmethod
    def add(self, base: Matrix, *lookups: Lookup[Matrix], activate: bool = False) -> Matrix:
        """`base` may be overwritten, so nothing else may read it."""

    @abstractmethod
    def take(self, table: Matrix, rows: Indices) -> Matrix: ...

    @abstractmethod
    def reshape(self, inputs: Matrix, width: int) -> Matrix: ...

    @abstractmethod
    def attend(self, projected: Matrix, tokens: Rows) -> Matrix:
        """Among each decision's tokens. A row has a query, a key and a value, each by head."""

    @abstractmethod
    def score_pairs(self, outputs: Matrix, pairs: Pairs, rank: int, weights: Floats) -> Matrix:
        """[pairs, 1]: the two options' own scores, plus a term for how they go together.

        An option's `outputs` are its own score, a vector that it offers and one that it seeks, so
        the term is the same from either slot. Past `rank`, the vectors count by the pair's weight.
        """

    @abstractmethod
    def tensor(self, result: Matrix) -> Tensor:
        """Gradients flow back through it."""

    @abstractmethod
    def array(self, result: Matrix) -> Floats: ...

    def through(self, inputs: Matrix, layers: nn.Sequential) -> Matrix:
        """Layer norms and linear layers, the latter with any activation that follows."""
        for layer, after in itertools.pairwise([*layers, None]):
            if isinstance(layer, nn.LayerNorm):
                inputs = self.normalise(inputs, layer)
            elif isinstance(layer, nn.Linear):
                is_last = after is None or isinstance(after, nn.Linear | nn.LayerNorm)
                inputs = self.linear(inputs, layer, activate=not is_last)
        return inputs


class TorchOps(Ops[Tensor]):
    def __init__(self, activation: nn.Module, device: torch.device) -> None:
        self._activation, self._device = activation, device

    def constant(self, values: NDArray[Any]) -> Tensor:
        return torch.as_tensor(values, device=self._device)

    def zeros(self, rows: int, width: int) -> Tensor:
        return torch.zeros(rows, width, device=self._device)

    def table(self, embedding: nn.Embedding) -> Tensor:
        return embedding.weight

    def linear(self, inputs: Tensor, layer: nn.Linear, activate: bool = False) -> Tensor:
        return self._finish(layer(inputs.float()), activate)

    def normalise(self, inputs: Tensor, layer: nn.LayerNorm) -> Tensor:
        return layer(inputs)  # type: ignore[no-any-return]

    def add(self, base: Tensor, *lookups: Lookup[Tensor], activate: bool = False) -> Tensor:
        total = base.float()
        for table, rows, into, weights in lookups:
            found = (table if rows is None else self.take(table, rows)).float()
            found = found if weights is None else found * self.constant(weights)[:, None]
            total = (
                total + found if into is None else total.index_add(0, self.constant(into), found)
            )
        return self._finish(total, activate)

    def take(self, table: Tensor, rows: Indices) -> Tensor:
        return table.index_select(0, self.constant(rows))

    def reshape(self, inputs: Tensor, width: int) -> Tensor:
        return inputs.reshape(-1, width)

    def attend(self, projected: Tensor, tokens: Rows) -> Tensor:
        padded = self.take(projected, tokens.numbers.ravel().clip(0))
        query, key, value = (
            padded.view(*tokens.mask.shape, 3, ATTENTION_HEADS, -1).transpose(1, 3).unbind(2)
        )
        hidden = self.constant(~tokens.mask) * ILLEGAL
        # Keys come before queries, since a softmax over so short a last axis is far slower.
        scores = key @ query.mT * key.shape[3] ** -0.5 + hidden[:, None, :, None]
        mixed = scores.softmax(2).mT @ value
        return self.take(mixed.transpose(1, 2).reshape(len(padded), -1), tokens.flat)

    def score_pairs(self, outputs: Tensor, pairs: Pairs, rank: int, weights: Floats) -> Tensor:
        first, second = self.take(outputs, pairs.first), self.take(outputs, pairs.second)
        offers, seeks = (first[:, 1:] * second[:, 1:].roll(outputs.shape[1] // 2, 1)).chunk(2, 1)
        always, weighted = (offers + seeks).tensor_split([rank], dim=1)
        together = always.sum(1) + weighted.sum(1) * self.constant(weights)
        return first[:, :1] + second[:, :1] + together[:, None]

    def tensor(self, result: Tensor) -> Tensor:
        return result

    def array(self, result: Tensor) -> Floats:
        return result.float().numpy(force=True)

    def _finish(self, result: Tensor, activate: bool) -> Tensor:
        return self._activation(result) if activate else result

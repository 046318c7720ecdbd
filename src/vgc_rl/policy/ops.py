"""The few operations that a network is written in.

Every value is a matrix with a row for each token, option or pair of the batch. `TorchOps` defines
the operations, and `CompiledOps` gives the same results several times as fast on a CPU.
"""

import contextlib
import itertools
from abc import ABC, abstractmethod
from typing import Generic, NamedTuple, TypeVar

from torch import Tensor, nn

from vgc_rl.kernels import Floats, Indices
from vgc_rl.policy.rows import Pairs, Rows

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
    def score_pairs(
        self, outputs: Matrix, pairs: Pairs, rank: int, weights: Floats | None = None
    ) -> Matrix:
        """[pairs, 1]: the two options' own scores, plus a term for how they go together.

        An option's `outputs` are its own score, a vector that it offers and one that it seeks, so
        the term is the same from either slot. Past `rank`, the vectors count by the pair's weight,
        or not at all.
        """

    @abstractmethod
    def tensor(self, result: Matrix) -> Tensor:
        """Gradients flow back through it."""

    @abstractmethod
    def array(self, result: Matrix) -> Floats: ...

    def full_precision(self) -> contextlib.AbstractContextManager[object]:
        return contextlib.nullcontext()

    def through(self, inputs: Matrix, layers: nn.Sequential) -> Matrix:
        """Layer norms and linear layers, the latter with any activation that follows."""
        for layer, after in itertools.pairwise([*layers, None]):
            if isinstance(layer, nn.LayerNorm):
                inputs = self.normalise(inputs, layer)
            elif isinstance(layer, nn.Linear):
                is_last = after is None or isinstance(after, nn.Linear | nn.LayerNorm)
                inputs = self.linear(inputs, layer, activate=not is_last)
        return inputs

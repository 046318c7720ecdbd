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
    """A gather and scatter-add: adds `table[rows] * weights` to the rows `into` of a sum."""

    table: Matrix
    rows: Indices | None = None
    """The source rows. None means every row, in order."""
    into: Indices | None = None
    """The destination rows. None means 0, 1, 2 and so on."""
    weights: Floats | None = None


class Ops(ABC, Generic[Matrix]):
    """The operations for one forward pass. `activate` applies the network's activation function."""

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
        """Adds the lookups to `base`. It may overwrite `base`, so nothing else may read that."""

    @abstractmethod
    def take(self, table: Matrix, rows: Indices) -> Matrix: ...

    @abstractmethod
    def reshape(self, inputs: Matrix, width: int) -> Matrix: ...

    @abstractmethod
    def attend(self, projected: Matrix, tokens: Rows) -> Matrix:
        """Self-attention among each decision's tokens. A row is [query, key, value] by head."""

    @abstractmethod
    def score_pairs(
        self, outputs: Matrix, pairs: Pairs, rank: int, weights: Floats | None = None
    ) -> Matrix:
        """Returns [pairs, 1]: the sum of the two options' scores and an interaction term.

        An option's `outputs` are its score and two vectors. The term is the dot product of each
        option's first vector with the other's second, so it is symmetric in the slots. Components
        past `rank` are multiplied by the pair's weight, or ignored if `weights` is None.
        """

    @abstractmethod
    def tensor(self, result: Matrix) -> Tensor:
        """Returns the result as a torch tensor, through which gradients flow."""

    @abstractmethod
    def array(self, result: Matrix) -> Floats: ...

    def full_precision(self) -> contextlib.AbstractContextManager[object]:
        return contextlib.nullcontext()

    def through(self, inputs: Matrix, layers: nn.Sequential) -> Matrix:
        """Applies a sequence of layer norms and linear layers, with their activations."""
        for layer, after in itertools.pairwise([*layers, None]):
            if isinstance(layer, nn.LayerNorm):
                inputs = self.normalise(inputs, layer)
            elif isinstance(layer, nn.Linear):
                is_last = after is None or isinstance(after, nn.Linear | nn.LayerNorm)
                inputs = self.linear(inputs, layer, activate=not is_last)
        return inputs

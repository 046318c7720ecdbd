"""Records how to take each compiled operation backwards, and joins that to torch's autograd."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from vgc_rl.kernels import Floats


class Node:
    """An array, and the loss's gradient with respect to it, once some of that is known."""

    __slots__ = ("gradient", "is_constant", "values")

    def __init__(self, values: Floats, is_constant: bool = False) -> None:
        self.values, self.is_constant = values, is_constant
        self.gradient: Floats | None = None

    def add_gradient(self, more: Floats) -> None:
        """It may keep `more`, and write to it."""
        if self.gradient is None:
            self.gradient = more
        else:
            self.gradient += more

    def gradient_so_far(self) -> Floats:
        """To be added to in place."""
        if self.gradient is None:
            self.gradient = np.zeros(self.values.shape, np.float32)
        return self.gradient


Step = tuple[Node, Callable[[Floats], None]]
"""A result, and what passes its gradient on to what it was made from."""


class Tape:
    """To torch, all its steps are one operation from the weights to the results."""

    def __init__(self, weights: Sequence[Tensor], nodes: Sequence[Node]) -> None:
        self.steps: list[Step] = []
        self._start = _Steps.apply(self.steps, nodes, *weights)

    def tensor(self, result: Node) -> Tensor:
        return _Result.apply(self._start, result)  # type: ignore[no-any-return]


class _Steps(torch.autograd.Function):
    """Autograd comes to it only after every `_Result` has been given its gradient."""

    @staticmethod
    def forward(context: Any, steps: list[Step], weights: Sequence[Node], *_: Tensor) -> Tensor:
        context.steps, context.weights = steps, weights
        return torch.zeros(())

    @staticmethod
    def backward(context: Any, *_: Tensor) -> tuple[Tensor | None, ...]:
        if not context.steps:
            raise RuntimeError("A pass through the network can be taken backwards only once.")
        while context.steps:
            result, pass_back = context.steps.pop()
            if result.gradient is not None:
                pass_back(result.gradient)
        return None, None, *(torch.from_numpy(each.gradient_so_far()) for each in context.weights)


class _Result(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, _: Tensor, result: Node) -> Tensor:
        context.result = result
        return torch.from_numpy(result.values)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        context.result.add_gradient(gradients[0].numpy().copy())
        return torch.zeros(()), None

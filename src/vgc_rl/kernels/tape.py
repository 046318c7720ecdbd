"""Records each compiled operation's backward pass, and connects them to torch's autograd."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from vgc_rl.kernels import Floats


class Node:
    """An array, and the loss's gradient with respect to it as accumulated so far."""

    __slots__ = ("gradient", "is_constant", "values")

    def __init__(self, values: Floats, is_constant: bool = False) -> None:
        self.values, self.is_constant = values, is_constant
        self.gradient: Floats | None = None

    def add_gradient(self, more: Floats) -> None:
        """Accumulates a gradient. The node may keep `more` and later modify it in place."""
        if self.gradient is None:
            self.gradient = more
        else:
            self.gradient += more

    def gradient_so_far(self) -> Floats:
        """Returns the gradient array, zeros at first, for the caller to add to in place."""
        if self.gradient is None:
            self.gradient = np.zeros(self.values.shape, np.float32)
        return self.gradient


Step = tuple[Node, Callable[[Floats], None]]
"""An operation's result, and the function that backpropagates its gradient to the inputs."""


class Tape:
    """The steps of one pass, which autograd sees as one operation from weights to results."""

    def __init__(self, weights: Sequence[Tensor], nodes: Sequence[Node]) -> None:
        self.steps: list[Step] = []
        self._start = _Steps.apply(self.steps, nodes, *weights)

    def tensor(self, result: Node) -> Tensor:
        return _Result.apply(self._start, result)  # type: ignore[no-any-return]


class _Steps(torch.autograd.Function):
    """Runs the tape backwards. Autograd calls it only after every `_Result` has its gradient."""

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

"""The Muon optimizer, by Keller Jordan and others: it orthogonalises each matrix's update.

Adam's update is dominated by one singular direction, which shifts every logit at once. Its learning
rate must be low enough for that direction, so the others learn slowly. Muon moves equally far in
all of them.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

from vgc_rl.kernels.linear import newton_schulz

MOMENTS = ("step", "exp_avg", "exp_avg_sq")
MOMENTUM, SQUARES_MOMENTUM = 0.9, 0.999
NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)
"""An odd polynomial that, applied `ROUNDS` times, takes most of (0, 1] to about 1."""
ROUNDS = 5
MOST_FOR_KERNEL = 2**17
"""Matrices of up to this many elements use one compiled kernel call, which releases the GIL."""
ADAM_STEP = 0.2
"""Adam's typical step at a learning rate of 1. Muon matches it, so that one rate serves both."""

Task = Callable[[], None]


def _in_turn(tasks: Sequence[Task]) -> None:
    for task in tasks:
        task()


class Muon:
    """Muon for the groups that have `orthogonal` set, and AdamW for the rest. Adam's moments are
    kept for every group, so that a run can switch between the two.

    Not a `torch.optim.Optimizer`, which loads torch's compiler: 150 MB that no step needs.
    """

    def __init__(
        self, groups: list[dict[str, Any]], epsilon: float = 1e-8, weight_decay: float = 0.0
    ) -> None:
        self.groups, self._epsilon, self._weight_decay = groups, epsilon, weight_decay
        self.moments: dict[Tensor, dict[str, Tensor]] = {}

    def set_rate(self, rate: float) -> None:
        for group in self.groups:
            group["lr"] = rate

    @torch.no_grad()
    def step(self, run: Callable[[Sequence[Task]], None] = _in_turn) -> None:
        """`run` executes the orthogonal updates: tasks on disjoint weights, the slowest first."""
        batches = []
        for group in self.groups:
            gradients = {w: w.grad for w in group["params"] if w.grad is not None}
            self._adam_step(gradients, 0.0 if group["orthogonal"] else group["lr"])
            for shape in dict.fromkeys(w.shape for w in gradients if group["orthogonal"]):
                batches.append(({w: g for w, g in gradients.items() if w.shape == shape}, group))
        batches.sort(key=lambda batch: -sum(w.numel() * min(w.shape) for w in batch[0]))
        run([partial(self._orthogonal_step, alike, group["lr"]) for alike, group in batches])

    def _adam_step(self, gradients: dict[Tensor, Tensor], rate: float) -> None:
        for weight in gradients.keys() - self.moments.keys():
            zeros = weight.new_zeros(()), torch.zeros_like(weight), torch.zeros_like(weight)
            self.moments[weight] = dict(zip(MOMENTS, zeros, strict=True))
        steps, means, squares = ([self.moments[w][name] for w in gradients] for name in MOMENTS)
        adamw(
            list(gradients),
            list(gradients.values()),
            means,
            squares,
            [],
            steps,
            fused=True,
            amsgrad=False,
            beta1=MOMENTUM,
            beta2=SQUARES_MOMENTUM,
            lr=rate,
            weight_decay=self._weight_decay,
            eps=self._epsilon,
            maximize=False,
        )

    @torch.no_grad()
    def _orthogonal_step(self, gradients: dict[Tensor, Tensor], rate: float) -> None:
        """Updates weights that all have one shape, so that their matrix products are batched."""
        means = torch.stack([self.moments[weight]["exp_avg"] for weight in gradients])
        nesterov = torch.stack(list(gradients.values())).lerp_(means, MOMENTUM)
        size = rate * ADAM_STEP * max(nesterov.shape[1:]) ** 0.5
        for weight, direction in zip(gradients, orthogonalised(nesterov), strict=True):
            weight.mul_(1 - rate * self._weight_decay).sub_(direction, alpha=size)


def parameter_groups(model: nn.Module, orthogonal: bool = True) -> list[dict[str, Any]]:
    """Returns the groups for `Muon`. Embeddings use Adam, as a step touches few of their rows."""
    layers = [layer for layer in model.modules() if isinstance(layer, nn.Linear)]
    matrices = {layer.weight for layer in layers if orthogonal and min(layer.weight.shape) > 1}
    return [
        {"params": [p for p in model.parameters() if (p in matrices) == kind], "orthogonal": kind}
        for kind in (False, True)
    ]


def orthogonalised(matrices: Tensor) -> Tensor:
    """Returns the matrices [count, rows, columns] with their singular values brought near 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalised(matrices.mT).mT
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    if matrices.is_cpu and matrices[0].numel() <= MOST_FOR_KERNEL:
        scratch, matrices = np.empty((4, matrices[0].numel()), np.float32), matrices.contiguous()
        newton_schulz(matrices.numpy(), NEWTON_SCHULZ, ROUNDS, scratch)
        return matrices
    linear, cubic, quintic = NEWTON_SCHULZ
    for _ in range(ROUNDS):
        gram = matrices @ matrices.mT
        polynomial = gram.baddbmm(gram, gram, beta=cubic, alpha=quintic)
        matrices = matrices.baddbmm(polynomial, matrices, beta=linear)
    return matrices

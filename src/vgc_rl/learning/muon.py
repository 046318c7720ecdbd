"""Muon, by Keller Jordan and others: a weight matrix moves equally far in each of its directions.

Adam's step is mostly one direction, which shifts every logit at once. Its rate must be low enough
for that one, and so the others learn slowly.
"""

from typing import Any

import torch
from torch import Tensor, nn

NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)
"""An odd polynomial that, applied `ROUNDS` times, takes most of (0, 1] to about 1."""
ROUNDS = 5
ADAM_STEP = 0.2
"""The usual size of Adam's step at a rate of 1. Matching it lets one rate serve both."""


class Muon(torch.optim.AdamW):
    """AdamW, but for the groups that have `orthogonal` set.

    Adam keeps their moments too, so that a run can change between the two.
    """

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        rates = [(group, group["lr"]) for group in self.param_groups if group["orthogonal"]]
        for group, _ in rates:
            group["lr"] = 0.0
        super().step()
        for group, rate in rates:
            group["lr"] = rate
            for weight in group["params"]:
                if weight.grad is not None:
                    nesterov = weight.grad.lerp(self.state[weight]["exp_avg"], group["betas"][0])
                    size = rate * ADAM_STEP * max(weight.shape) ** 0.5
                    weight.mul_(1 - rate * group["weight_decay"])
                    weight.sub_(orthogonalised(nesterov), alpha=size)


def parameter_groups(model: nn.Module, orthogonal: bool = True) -> list[dict[str, Any]]:
    """Those of `Muon`. Embeddings stay with Adam, since a step touches few of their rows."""
    layers = [layer for layer in model.modules() if isinstance(layer, nn.Linear)]
    matrices = {layer.weight for layer in layers if orthogonal and min(layer.weight.shape) > 1}
    return [
        {"params": [p for p in model.parameters() if (p in matrices) == kind], "orthogonal": kind}
        for kind in (False, True)
    ]


def orthogonalised(matrix: Tensor) -> Tensor:
    """The same singular vectors, with singular values near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    linear, cubic, quintic = NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(ROUNDS):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(
            gram.addmm(gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear
        )
    return matrix

"""Gradient steps on several threads."""

import copy

import pytest
import torch

from vgc_rl.learning.descent import Descent
from vgc_rl.learning.hardware import Hardware


def test_a_batch_shared_among_threads_takes_the_same_step():
    torch.manual_seed(0)
    start, batch = torch.nn.Linear(3, 1), {"x": torch.randn(151, 3)}
    results = []
    for threads in (1, 3):
        model, hardware = copy.deepcopy(start), Hardware(torch.device("cpu"), threads)
        with Descent(model, torch.optim.SGD(model.parameters(), 0.1), hardware) as descent:
            terms = descent.compute_gradients(
                lambda b, m=model: {"loss": m(b["x"]).square().mean()}, batch
            )
            results.append([terms["loss"], descent.step(100), *model.weight[0].tolist()])
    assert results[0] == pytest.approx(results[1], abs=1e-6)
    assert results[0][2:] != start.weight[0].tolist()

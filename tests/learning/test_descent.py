"""Gradient steps on several threads."""

import copy

import pytest
import torch

from vgc_rl.learning.descent import Descent
from vgc_rl.learning.hardware import Hardware
from vgc_rl.learning.muon import Muon, parameter_groups


def test_a_batch_shared_among_threads_takes_the_same_step():
    torch.manual_seed(0)
    start, batch = torch.nn.Linear(3, 2), {"x": torch.randn(151, 3)}
    results = []
    for threads in (1, 3):
        model, hardware = copy.deepcopy(start), Hardware(torch.device("cpu"), threads)
        optimizer = Muon(parameter_groups(model))
        optimizer.set_rate(0.1)
        with Descent(model, optimizer, hardware) as descent:
            terms = descent.compute_gradients(
                lambda b, m=model: {"loss": m(b["x"]).square().mean()}, batch
            )
            gradient = model.weight.grad[0].tolist()
            results.append([terms["loss"], descent.step(100), *gradient, *model.weight[0].tolist()])
    assert results[0] == pytest.approx(results[1], abs=1e-6)
    assert results[0][-3:] != start.weight[0].tolist()

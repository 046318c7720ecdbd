"""Muon's step, beside Adam's."""

import copy

import pytest
import torch
from torch import nn

from vgc_rl.actor_critic import ParameterGroup
from vgc_rl.config import Config
from vgc_rl.learning import muon, ppo
from vgc_rl.learning.muon import orthogonalised

RATE = 0.01


@pytest.fixture
def model():
    torch.manual_seed(0)
    return nn.Sequential(nn.Embedding(20, 16), nn.Linear(16, 4), nn.Tanh(), nn.Linear(4, 1))


def stepped(model, make_optimizer, steps=1):
    model = copy.deepcopy(model)
    optimizer = make_optimizer(model)
    for _ in range(steps):
        model.zero_grad()
        (model(torch.arange(20))[:, 0] - torch.linspace(-1, 1, 20)).square().mean().backward()
        optimizer.step()
    return dict(model.named_parameters())


def ours_with(**settings):
    def make_optimizer(model):
        model.parameter_groups = lambda: [ParameterGroup(set(model.parameters()), "shared")]
        optimizer = ppo.make_optimizer(model, Config(**settings))
        optimizer.set_rate(RATE)
        return optimizer

    return make_optimizer


def plain_adam(model):
    return torch.optim.Adam(model.parameters(), RATE, eps=Config().adam_eps)


@pytest.mark.parametrize("shape", [(3, 8), (8, 3)])
def test_strong_and_weak_directions_come_out_alike(shape):
    torch.manual_seed(0)
    left, _, right = torch.linalg.svd(torch.randn(shape), full_matrices=False)
    matrix = left @ torch.diag(torch.tensor([50, 5, 0.5])) @ right
    in_its_directions = left.T @ orthogonalised(matrix[None])[0] @ right.T
    assert torch.allclose(in_its_directions, torch.eye(3), atol=0.35)


@pytest.mark.parametrize("shape", [(2, 5, 9), (3, 43, 17), (1, 64, 64)])
def test_the_compiled_iteration_is_that_of_torch(shape, monkeypatch):
    matrices = torch.randn(shape, generator=torch.Generator().manual_seed(0))
    compiled = orthogonalised(matrices)
    monkeypatch.setattr(muon, "MOST_FOR_KERNEL", 0)
    assert 0 < (orthogonalised(matrices) - compiled).abs().max() < 1e-4


def test_a_zero_gradient_moves_nothing():
    assert not orthogonalised(torch.zeros(1, 4, 4)).any()


def test_only_the_matrices_step_unlike_adam(model):
    ours, adams = (
        stepped(model, ours_with()),
        stepped(model, plain_adam),
    )
    assert [name for name in ours if not torch.allclose(ours[name], adams[name])] == ["1.weight"]
    widest = torch.linalg.matrix_norm(ours["1.weight"] - model[1].weight, 2).item()
    assert widest == pytest.approx(RATE * 0.2 * 16**0.5, rel=0.35)


def test_adam_can_be_had_as_it_was(model):
    ours = stepped(model, ours_with(optimizer="adam"), steps=5)
    adams = stepped(model, plain_adam, steps=5)
    assert all(torch.allclose(ours[name], adams[name], atol=1e-6) for name in ours)

"""The compiled operations, beside their definitions in plain torch."""

import numpy as np
import pytest
import torch
from support import DATA

from vgc_rl.agents.inference import predict, predict_together
from vgc_rl.config import Config
from vgc_rl.learning.batches import select
from vgc_rl.policy.architecture import ENTITY, PLANNING, RELATIONAL, Architecture
from vgc_rl.policy.checkpoint import build_network
from vgc_rl.policy.compiled_ops import CompiledOps
from vgc_rl.policy.export import read_export
from vgc_rl.policy.torch_ops import TorchOps

ARCHITECTURES = {
    "default": Architecture(64, 1, PLANNING),
    "odd sizes": Architecture(24, 2, PLANNING, policy_layers=(40, 7), value_layers=(19, 5)),
    "standardised": Architecture(8, 0, RELATIONAL, standardise_observations=True),
    "entity": Architecture(16, 1, ENTITY),
}


@pytest.fixture(scope="module")
def stored():
    """Three battles of an earlier `pretrained` against itself, one of them with closed sheets. The
    outputs are those of its first implementation, which was all torch and used padded arrays."""
    return dict(np.load(DATA / "pretrained_in_torch.npz"))


@pytest.fixture
def rows(stored):
    return {name: column for name, column in stored.items() if name != "legal_log_probs"}


@pytest.fixture
def pretrained(dex):
    return read_export(DATA / "v3" / "pretrained", "pretrained").network(dex)


@pytest.mark.parametrize(("uses_kernels", "kind"), [(True, CompiledOps), (False, TorchOps)])
def test_pretrained_gives_its_stored_outputs(pretrained, stored, rows, uses_kernels, kind):
    pretrained.uses_kernels = uses_kernels
    assert isinstance(pretrained.ops(), kind)
    log_probs, values, _ = predict(pretrained, rows)
    legal = log_probs.numpy()[rows["legal"].reshape(len(values), -1)]
    assert values.numpy() == pytest.approx(stored["value"], abs=1e-4)
    assert np.abs(legal - stored["legal_log_probs"]).max() < 1e-4


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_outputs_and_gradients_are_those_of_torch(dex, rows, name):
    torch.manual_seed(0)
    network = build_network(dex, ARCHITECTURES[name])
    batch = {name: torch.from_numpy(column) for name, column in rows.items()}
    network.observe(batch)
    with torch.no_grad():  # Many start at 0 or 1, which would hide a fault.
        for weight in network.parameters():
            weight.add_(torch.randn_like(weight), alpha=0.05)

    def results(uses_kernels):
        network.uses_kernels = uses_kernels
        *outputs, losses = network.evaluate_actions(batch, Config())
        outputs += [loss.by_row for loss in losses.values()]
        loss = sum(each.square().mean() for each in outputs)
        return [*outputs, *torch.autograd.grad(loss, list(network.parameters()))]

    for ours, plain in zip(results(True), results(False), strict=True):
        assert plain.any() and (ours - plain).abs().max() <= 1e-4 * max(1, plain.abs().max())


def test_a_decisions_outputs_do_not_depend_on_its_batch(pretrained, rows):
    """To the last bit, so that sharing a pass among searches changes none of them."""
    parts = [select(rows, each) for each in (slice(1), slice(1, 2), slice(2, 9), slice(9, None))]
    for part, together in zip(parts, predict_together(pretrained.freeze(), parts), strict=True):
        alone = predict(pretrained, part)
        assert torch.equal(alone.log_probs, together.log_probs)
        assert torch.equal(alone.values, together.values)


def test_a_network_that_is_not_frozen_follows_its_weights(pretrained, rows):
    before = predict(pretrained, rows).values
    with torch.no_grad():
        pretrained.value_head[-1].weight.neg_()
        pretrained.value_head[-1].bias.neg_()
    assert torch.allclose(predict(pretrained, rows).values, -before)


def test_an_id_that_does_not_exist_is_an_error(pretrained, rows):
    ids = rows["pokemon_ids"].copy()
    ids[0, 0, 0] = 30_000
    with pytest.raises(IndexError):
        predict(pretrained, rows | {"pokemon_ids": ids})

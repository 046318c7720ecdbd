"""The PPO update, for any model that maps a batch to masked logits and values."""

import functools
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import fmean
from typing import Protocol, runtime_checkable

import numpy as np
import torch
from torch import Tensor, nn

from vgc_rl.config import Config
from vgc_rl.learning import losses
from vgc_rl.learning.advantages import explained_variance
from vgc_rl.learning.batches import Batch, Data, minibatches
from vgc_rl.learning.descent import Descent
from vgc_rl.learning.hardware import CPU, Hardware
from vgc_rl.learning.muon import Muon, parameter_groups
from vgc_rl.learning.thinning import Sample, thin

KL_MARGIN = 1.5
MOST_LOGIT = 1e6
"""Far past this, the mask would no longer rule out illegal actions."""
PROBE_ROWS = 256
"""The decisions on which the KL of a whole update is measured."""
TURN_HEAD_RATE = 4.0
"""Times `lr`. It starts from nothing, and its targets are far less noisy than the policy's."""
OWN_LOSS_WEIGHTS = {"reply_loss": 0.2, "judge_loss": 0.5}

Blunders = Callable[[Batch], Tensor]
"""How many blunders each action [batch, actions] is known to be."""


@runtime_checkable
class HasOwnLosses(Protocol):
    def with_own_losses(self, batch: Batch) -> tuple[Tensor, Tensor, dict[str, Tensor]]:
        """Logits, values, and some of `OWN_LOSS_WEIGHTS`, each [batch]."""


def make_optimizer(model: nn.Module, config: Config) -> Muon:
    """Each group is of one `part`: the shared layers, the policy head, or another head."""
    heads = {
        "policy": getattr(model, "policy_head", ()),
        "value": ("value_head",),
        "turn": ("turn_head",),
    }
    parts = {
        weight: next((head for head, starts in heads.items() if name.startswith(starts)), "shared")
        for name, weight in model.named_parameters()
    }
    groups = [
        group | {"params": [p for p in group["params"] if parts[p] == part], "part": part}
        for group in parameter_groups(model, orthogonal=config.optimizer == "muon")
        for part in ("shared", *heads)
    ]
    optimizer = Muon(groups, config.adam_eps)
    set_learning_rates(optimizer, config, config.lr)
    return optimizer


def set_learning_rates(optimizer: Muon, config: Config, rate: float) -> None:
    """`rate` is that of the shared layers; each head's keeps its proportion to it."""
    starts = {
        "policy": config.policy_lr,
        "value": config.value_lr,
        "turn": TURN_HEAD_RATE * config.lr,
    }
    for group in optimizer.groups:
        group["lr"] = rate * ((starts.get(group["part"]) or config.lr) / config.lr)


def update(
    model: nn.Module,
    optimizer: Muon,
    experience: Data,
    config: Config,
    minibatch_count: int,
    rng: np.random.Generator,
    hardware: Hardware = CPU,
    value_only: bool = False,
    on_gradient: Callable[[], None] = lambda: None,
    blunders: Blunders | None = None,
) -> dict[str, float]:
    """Train on `experience`, and return the mean of each statistic over the minibatches."""
    # Scaled over the whole iteration, so that a minibatch of one is no special case.
    estimates = experience["advantage"]
    scaled = (estimates - estimates.mean()) / (estimates.std() + 1e-6)
    rows = hardware.load({**experience, "advantage": scaled})
    probe = _probe(rows)
    before = _log_probs(model, probe)
    epochs = (thin(scaled, rng) for _ in range(config.ppo_epochs))
    batches = (batch for kept in epochs for batch in _weighted(rows, kept, minibatch_count, rng))
    history: defaultdict[str, list[float]] = defaultdict(list)
    steps, loss = 0, functools.partial(ppo_loss, model, config, blunders=blunders)
    with _only_value_head(model, value_only), Descent(model, optimizer, hardware) as descent:
        for batch in batches:
            terms = descent.compute_gradients(loss, batch)
            for name, term in terms.items():
                history[name].append(term)
            if config.target_kl and terms["policy_kl"] > KL_MARGIN * config.target_kl:
                break
            on_gradient()
            history["gradient_norm"].append(descent.step(config.max_grad_norm))
            steps += 1
    del history["loss"]
    return {name: fmean(values) for name, values in history.items() if values} | {
        "kl": losses.exact_kl(before, _log_probs(model, probe)).mean().item(),
        "optimizer_steps": steps,
        "explained_variance": explained_variance(experience["value"], experience["target"]),
    }


def _probe(rows: Batch) -> Batch:
    """Some of the new decisions. With no advantages, a model answers them as it would in play."""
    new = rows["is_new"].nonzero()[:, 0]
    chosen = new[:: math.ceil(len(new) / PROBE_ROWS)]
    return {name: column[chosen] for name, column in rows.items() if name != "advantage"}


@torch.no_grad()
def _log_probs(model: nn.Module, batch: Batch) -> Tensor:
    logits: Tensor = model(batch)[0]
    if not logits.amax(1).abs().max() < MOST_LOGIT:
        raise FloatingPointError("the policy's logits have blown up")
    return logits.log_softmax(1)


def _weighted(rows: Batch, kept: Sample, count: int, rng: np.random.Generator) -> Iterator[Batch]:
    weights = torch.from_numpy(kept.weights).to(rows["advantage"].device)
    return minibatches(rows | {"weight": weights}, count, rng, among=kept.rows)


def ppo_loss(
    model: nn.Module, config: Config, batch: Batch, blunders: Blunders | None = None
) -> dict[str, Tensor]:
    """The clipped objective as `loss`, with its parts and statistics beside it."""
    if isinstance(model, HasOwnLosses):
        logits, values, own_losses = model.with_own_losses(batch)
    else:
        (logits, values), own_losses = model(batch), {}
    log_probs = logits.log_softmax(1)
    log_ratio = log_probs.gather(1, batch["action"][:, None])[:, 0] - batch["log_prob"]
    weight = batch["weight"]
    clipped = losses.clipped_policy_loss(log_ratio, weight * batch["advantage"], config.clip_range)
    value_loss = (weight * (values - batch["target"]).square()).mean()
    entropy = (weight * losses.entropy(log_probs)).mean()
    loss, terms = clipped - config.entropy_coef * entropy + config.value_coef * value_loss, {}
    if blunders:
        terms["blunders"] = (weight * (log_probs.softmax(1) * blunders(batch)).sum(1)).mean()
        loss = loss + config.blunder_coef * terms["blunders"]
    for name, by_row in own_losses.items():
        terms[name] = (weight * by_row).mean()
        loss = loss + OWN_LOSS_WEIGHTS[name] * terms[name]
    return terms | {
        "loss": loss,
        "policy_loss": clipped,
        "value_loss": value_loss,
        "entropy": entropy,
        "policy_kl": losses.approximate_kl(log_ratio.detach(), weight * batch["is_new"]),
        "clip_fraction": losses.clip_fraction(log_ratio.detach(), config.clip_range, weight),
    }


@contextmanager
def _only_value_head(model: nn.Module, enabled: bool) -> Iterator[None]:
    """Freeze all else, the shared layers included, so that the policy cannot move."""
    if enabled:
        model.requires_grad_(False)
        model.get_submodule("value_head").requires_grad_(True)
    try:
        yield
    finally:
        model.requires_grad_(True)

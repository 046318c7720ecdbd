"""The PPO update, for any `ActorCritic`."""

import functools
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import fmean

import numpy as np
import torch
from torch import Tensor

from vgc_rl.actor_critic import ILLEGAL, ActorCritic, Evaluation, Loss, Widened
from vgc_rl.config import Config
from vgc_rl.errors import UserError
from vgc_rl.learning import losses
from vgc_rl.learning.advantages import Floats, explained_variance
from vgc_rl.learning.batches import Batch, Data, as_batch, minibatches, select
from vgc_rl.learning.descent import Descent
from vgc_rl.learning.hardware import CPU, Hardware
from vgc_rl.learning.muon import Muon, parameter_groups
from vgc_rl.learning.thinning import Sample, thin
from vgc_rl.plug_ins import load_function

KL_MARGIN = 1.5
MOST_LOGIT = 1e6
"""The largest logit allowed. Far above it, the mask would no longer rule out illegal actions."""
MOST_EXTRA_LOSS = 1e6
"""The largest `extra_loss` allowed. One near it would swamp PPO's loss, so must be a mistake."""
PROBE_ROWS = 256
"""The most decisions on which the KL divergence of a whole update is measured."""


def make_optimizer(model: ActorCritic, config: Config) -> Muon:
    """Each of the model's parameter groups is split into its matrices and the rest."""
    parts = [(part, set(part.parameters)) for part in model.parameter_groups()]
    groups = [
        kind | {"params": [p for p in kind["params"] if p in members], "part": part}
        for kind in parameter_groups(model, orthogonal=config.optimizer == "muon")
        for part, members in parts
    ]
    for role, rate in (("policy", config.policy_lr), ("value", config.value_lr)):
        if rate and not has_head(model, role):
            raise UserError(f"{role}_lr is set, but the network has no {role!r} parameter group.")
    optimizer = Muon(groups, config.adam_eps)
    set_learning_rates(optimizer, config, config.lr)
    return optimizer


def has_head(model: ActorCritic, role: str) -> bool:
    return any(group.role == role for group in model.parameter_groups())


def set_learning_rates(optimizer: Muon, config: Config, rate: float) -> None:
    """Sets the shared layers' learning rate to `rate`, and scales each head's in proportion."""
    starts = {"policy": config.policy_lr, "value": config.value_lr}
    for group in optimizer.groups:
        start = starts.get(group["part"].role) or config.lr * group["part"].lr_factor
        group["lr"] = rate * (start / config.lr)


def update(
    model: ActorCritic,
    optimizer: Muon,
    experience: Data,
    config: Config,
    minibatch_count: int,
    rng: np.random.Generator,
    hardware: Hardware = CPU,
    value_only: bool = False,
    on_gradient: Callable[[], None] = lambda: None,
) -> dict[str, float]:
    """Train on `experience`, and return the mean of each statistic over the minibatches."""
    advantage, surprise = _scaled(experience["advantage"]), _scaled(experience["surprise"])
    rows = {**experience, "advantage": advantage, "surprise": surprise}
    stakes = np.sqrt((advantage**2 + surprise**2) / 2)
    probe = as_batch(_probe(rows))
    before = _log_probs(model, probe)
    epochs = (thin(stakes, rng) for _ in range(config.ppo_epochs))
    batches = (batch for kept in epochs for batch in _weighted(rows, kept, minibatch_count, rng))
    history: defaultdict[str, list[float]] = defaultdict(list)
    steps, loss = 0, functools.partial(ppo_loss, model, config)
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


def _scaled(column: Floats) -> Floats:
    """Standardises over the whole iteration, so that a minibatch of one is no special case."""
    scaled: Floats = (column - column.mean()) / (column.std() + 1e-6)
    return scaled


def _probe(rows: Data) -> Data:
    """Returns up to `PROBE_ROWS` of the new decisions, evenly spaced."""
    new = np.flatnonzero(rows["is_new"])
    return select(rows, new[:: math.ceil(len(new) / PROBE_ROWS)])


@torch.no_grad()
def _log_probs(model: ActorCritic, batch: Batch) -> Tensor:
    logits = model.act(batch).logits
    if not logits.amax(1).abs().max() < MOST_LOGIT:
        raise FloatingPointError("the policy's logits have blown up")
    return logits.log_softmax(1)


def _weighted(rows: Data, kept: Sample, count: int, rng: np.random.Generator) -> Iterator[Batch]:
    return minibatches({**rows, "weight": kept.weights}, count, rng, among=kept.rows)


def ppo_loss(model: ActorCritic, config: Config, batch: Batch) -> dict[str, Tensor]:
    """Returns PPO's total loss under the key `loss`, along with its terms and statistics."""
    evaluation = model.evaluate_actions(batch, config)
    weight, log_prob, advantage, target, is_new = (
        batch[name].to(evaluation.values.device)
        for name in ("weight", "log_prob", "advantage", "target", "is_new")
    )
    log_ratio = evaluation.log_probs - log_prob
    clipped = losses.clipped_policy_loss(log_ratio, weight * advantage, config.clip_range)
    value_loss = (weight * (evaluation.values - target).square()).mean()
    entropy = (weight * evaluation.entropy).mean()
    loss, terms = clipped - config.entropy_coef * entropy + config.value_coef * value_loss, {}
    for name, own in (evaluation.losses | _extra_loss(config, batch, evaluation)).items():
        terms[name] = (weight * own.by_row).mean()
        loss = loss + own.weight * terms[name]
    return terms | {
        "loss": loss,
        "policy_loss": clipped,
        "value_loss": value_loss,
        "entropy": entropy,
        "policy_kl": losses.approximate_kl(log_ratio.detach(), weight * is_new),
        "clip_fraction": losses.clip_fraction(log_ratio.detach(), config.clip_range, weight),
    }


def _extra_loss(config: Config, batch: Batch, evaluation: Evaluation) -> dict[str, Loss]:
    if not (name := config.extra_loss):
        return {}
    term = load_function(name)(Widened(batch, evaluation.values.device), evaluation)
    if not (isinstance(term, Tensor) and term.shape in ((), evaluation.values.shape)):
        raise UserError(f"{name} should give a tensor with one number, or one for each decision.")
    if not term.abs().max() < MOST_EXTRA_LOSS:
        raise UserError(
            f"{name} gave {term.abs().max():.3g}. If it reads the logits, leave out those of the "
            f"illegal pairs, which are {ILLEGAL:.0e}."
        )
    return {"extra_loss": Loss(term, 1.0)}


@contextmanager
def _only_value_head(model: ActorCritic, enabled: bool) -> Iterator[None]:
    """Freezes all but the value head, shared layers included, so that the policy cannot change."""
    groups = [group for group in model.parameter_groups() if enabled and group.role != "value"]
    frozen = [p for group in groups for p in group.parameters if p.requires_grad]
    for parameter in frozen:
        parameter.requires_grad_(False)
    try:
        yield
    finally:
        for parameter in frozen:
            parameter.requires_grad_(True)

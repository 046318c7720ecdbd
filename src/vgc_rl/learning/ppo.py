"""The PPO update, for any model that maps a batch to masked logits and values."""

import functools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from statistics import fmean
from typing import Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from vgc_rl.config import Config
from vgc_rl.learning import losses
from vgc_rl.learning.advantages import advantages, explained_variance
from vgc_rl.learning.batches import Batch, Data, concatenate, minibatches
from vgc_rl.learning.descent import Descent

KL_MARGIN = 1.5


class Episode(Protocol):
    @property
    def observations(self) -> Data: ...
    @property
    def actions(self) -> NDArray[np.int64]: ...
    @property
    def log_probs(self) -> NDArray[np.float32]: ...
    @property
    def values(self) -> NDArray[np.float32]: ...
    @property
    def reward(self) -> float: ...
    @property
    def next_value(self) -> float: ...


def make_optimizer(model: nn.Module) -> torch.optim.Optimizer:
    return torch.optim.Adam(model.parameters(), eps=1e-5, fused=True)


def experience_from(episodes: Sequence[Episode], config: Config) -> Data:
    """The episodes' observations, with the columns that `update` needs beside them."""
    parts = []
    for episode in episodes:
        estimates = advantages(
            episode.values, episode.reward, episode.next_value, config.gamma, config.gae_lambda
        )
        parts.append(
            {
                **episode.observations,
                "action": episode.actions,
                "log_prob": episode.log_probs,
                "value": episode.values,
                "advantage": estimates,
                "target": episode.values + estimates,
            }
        )
    return concatenate(parts)


def update(
    model: nn.Module,
    optimizer: torch.optim.Optimizer,
    experience: Data,
    config: Config,
    minibatch_count: int,
    rng: np.random.Generator,
    value_only: bool = False,
) -> dict[str, float]:
    """Train on `experience`, and return the mean of each statistic over the minibatches."""
    # Scaled over the whole iteration, so that a minibatch of one is no special case.
    estimates = experience["advantage"]
    experience = {
        **experience,
        "advantage": (estimates - estimates.mean()) / (estimates.std() + 1e-6),
    }
    batches = (
        batch
        for _ in range(config.ppo_epochs)
        for batch in minibatches(experience, minibatch_count, rng)
    )
    history: defaultdict[str, list[float]] = defaultdict(list)
    steps = 0
    with _only_value_head(model, value_only), Descent(model, optimizer, config.n_jobs) as descent:
        for batch in batches:
            terms = descent.look(functools.partial(_terms, model, config), batch)
            for name, term in terms.items():
                history[name].append(term)
            if terms["kl"] > KL_MARGIN * config.target_kl:
                break
            history["gradient_norm"].append(descent.step(config.max_grad_norm))
            steps += 1
    del history["loss"]
    return {name: fmean(values) for name, values in history.items()} | {
        "optimizer_steps": steps,
        "explained_variance": explained_variance(experience["value"], experience["target"]),
    }


def _terms(model: nn.Module, config: Config, batch: Batch) -> dict[str, Tensor]:
    logits, values = model(batch)
    log_probs = logits.log_softmax(1)
    log_ratio = log_probs.gather(1, batch["action"][:, None])[:, 0] - batch["log_prob"]
    policy_loss = losses.clipped_policy_loss(log_ratio, batch["advantage"], config.clip_range)
    value_loss = (values - batch["target"]).square().mean()
    entropy = losses.entropy(log_probs).mean()
    return {
        "loss": policy_loss + config.value_coef * value_loss - config.entropy_coef * entropy,
        "policy_loss": policy_loss,
        "value_loss": value_loss,
        "entropy": entropy,
        "kl": losses.approximate_kl(log_ratio.detach()),
        "clip_fraction": losses.clip_fraction(log_ratio.detach(), config.clip_range),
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

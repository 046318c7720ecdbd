"""Turns episodes into the rows that PPO trains on."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from vgc_rl.config import Config
from vgc_rl.learning.advantages import (
    Floats,
    RunningMoments,
    advantages,
    discounted_sums,
    discounts_for,
)
from vgc_rl.learning.batches import Data, concatenate, size_of


class Episode(Protocol):
    @property
    def observations(self) -> Data: ...
    @property
    def actions(self) -> NDArray[np.int64]: ...
    @property
    def log_probs(self) -> Floats: ...
    @property
    def values(self) -> Floats: ...
    @property
    def rewards(self) -> Floats: ...
    @property
    def turns(self) -> NDArray[np.int64]: ...
    @property
    def next_value(self) -> float: ...


def experience_from(
    episodes: Sequence[Episode], config: Config, returns: RunningMoments | None = None
) -> Data:
    """The observations, with the update's columns beside them.

    `returns`, if given, is brought up to date, and the rewards are divided by its spread.
    """
    timed = [(e, discounts_for(e.turns, config.gamma, config.gamma_half_life)) for e in episodes]
    if returns:
        returns.add(np.concatenate([discounted_sums(e.rewards, steps) for e, steps in timed]))
    scale, parts = np.float32(returns.spread if returns else 1), []
    for episode, discounts in timed:
        rewards = episode.rewards / scale
        estimates = advantages(
            episode.values, rewards, episode.next_value, discounts, config.gae_lambda
        )
        parts.append(
            {
                **episode.observations,
                "action": episode.actions,
                "log_prob": episode.log_probs,
                "value": episode.values,
                "reward": rewards,
                "advantage": estimates,
                "target": episode.values + estimates,
                "is_new": np.ones(len(estimates), np.bool_),
            }
        )
    return concatenate(parts)


def with_earlier(new: Data, earlier: Data | None, capacity: int) -> Data:
    """All of `new`, and then as many of the first rows of `earlier` as fit."""
    room = capacity - size_of(new)
    if earlier is None or room <= 0:
        return new
    kept = {name: column[:room] for name, column in earlier.items()}
    return concatenate([new, kept | {"is_new": np.zeros_like(kept["is_new"])}])

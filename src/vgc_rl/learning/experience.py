"""Turns trajectories into the rows that PPO trains on."""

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
from vgc_rl.learning.batches import Data, concatenate, select, size_of


class Trajectory(Protocol):
    @property
    def observations(self) -> Data: ...
    @property
    def actions(self) -> NDArray[np.int64]: ...
    @property
    def log_probs(self) -> Floats: ...
    @property
    def values(self) -> Floats: ...
    @property
    def baselines(self) -> Floats: ...
    @property
    def rewards(self) -> Floats: ...
    @property
    def turns(self) -> NDArray[np.int64]: ...
    @property
    def next_value(self) -> float: ...


def experience_from(
    trajectories: Sequence[Trajectory], config: Config, returns: RunningMoments | None = None
) -> Data:
    """Returns the observations, with the extra columns that the PPO update needs.

    If `returns` is given, it is updated, and the rewards are divided by its standard deviation.
    """
    timed = [
        (t, discounts_for(t.turns, config.gamma, config.gamma_half_life)) for t in trajectories
    ]
    if returns:
        returns.add(np.concatenate([discounted_sums(t.rewards, steps) for t, steps in timed]))
    scale, parts = np.float32(returns.std if returns else 1), []
    for trajectory, discounts in timed:
        rewards = trajectory.rewards / scale
        estimates = advantages(
            trajectory.baselines, rewards, trajectory.next_value, discounts, config.gae_lambda
        )
        targets = trajectory.baselines + estimates
        parts.append(
            {
                **trajectory.observations,
                "action": trajectory.actions,
                "log_prob": trajectory.log_probs,
                "value": trajectory.values,
                "reward": rewards,
                "advantage": estimates,
                "target": targets,
                "surprise": targets - trajectory.values,
                "is_new": np.ones(len(estimates), np.bool_),
            }
        )
    return concatenate(parts)


def with_earlier(new: Data, earlier: Data | None, capacity: int) -> Data:
    """Returns all of `new`, followed by as many leading rows of `earlier` as fit in `capacity`."""
    room = capacity - size_of(new)
    if earlier is None or room <= 0:
        return new
    kept = select(earlier, slice(room))
    return concatenate([new, kept | {"is_new": np.zeros_like(kept["is_new"])}])

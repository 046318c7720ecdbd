"""The learner's half of an iteration: advantages, and then PPO's update."""

import math

import numpy as np

from vgc_rl.config import Config
from vgc_rl.errors import RunError
from vgc_rl.learning import ppo
from vgc_rl.learning.batches import Data, as_batch, select, size_of
from vgc_rl.learning.experience import experience_from, with_earlier
from vgc_rl.learning.hardware import Hardware
from vgc_rl.reporting.traces import GradientTally, write_trace
from vgc_rl.training.run_state import RunState
from vgc_rl.training.self_play import Collection


class Learner:
    def __init__(self, config: Config, hardware: Hardware, state: RunState) -> None:
        self._config, self._hardware = config, hardware
        self._network, self._optimizer = state.network, state.optimizer
        self._returns = state.returns if config.standardise_returns else None
        self._buffer: Data | None = None
        if config.compile:
            state.network.compile_trunk()

    def compute_advantages(self, collection: Collection) -> Data:
        """A row for each decision, with its advantage and its value's target."""
        if not collection.trajectories:
            raise RunError("No battle of this iteration gave a decision to learn from.")
        return experience_from(collection.trajectories, self._config, self._returns)

    def update(
        self, collection: Collection, new: Data, rate: float, value_only: bool = False
    ) -> dict[str, float]:
        """Train on `new`, the collection's rows, and on any that the buffer holds."""
        config, number = self._config, collection.iteration + 1
        experience = with_earlier(new, self._buffer, config.buffer_decisions)
        self._buffer = experience if config.buffer_decisions else None
        if config.standardise_observations:
            self._network.observe(as_batch(select(new)))

        is_traced = bool(config.trace_interval and number % config.trace_interval == 0)
        gradients = GradientTally(self._network)
        battles = len(collection.outcomes) * size_of(experience) / size_of(new)
        ppo.set_learning_rates(self._optimizer, config, rate)
        statistics = ppo.update(
            self._network,
            self._optimizer,
            experience,
            config,
            math.ceil(battles / config.batch_size),
            np.random.default_rng(config.rng("update", collection.iteration).getrandbits(64)),
            self._hardware,
            value_only and ppo.has_head(self._network, "value"),
            gradients.add if is_traced else lambda: None,
        )
        if is_traced:
            traced = collection.outcomes[: config.trace_battles]
            write_trace(config.run_dir, number, traced, new, gradients)
        statistics["learning_rate"] = rate
        statistics["mean_return"] = float(
            np.mean([t.rewards.sum() for t in collection.trajectories])
        )
        return {f"train/{name}": value for name, value in statistics.items()}

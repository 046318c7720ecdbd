"""One PPO update of a run's network, from an iteration's battles."""

import math

import numpy as np

from vgc_rl.errors import RunError
from vgc_rl.learning import ppo
from vgc_rl.learning.batches import Data, size_of
from vgc_rl.learning.experience import experience_from, with_earlier
from vgc_rl.learning.hardware import CPU
from vgc_rl.reporting.traces import GradientTally, write_trace
from vgc_rl.stages.run_state import RunState
from vgc_rl.stages.self_play import Collection
from vgc_rl.stages.setting import Setting

Metrics = dict[str, float]


class Learner:
    def __init__(self, setting: Setting, state: RunState) -> None:
        self._setting, self._config, self._state = setting, setting.config, state
        self._buffer: Data | None = None
        if self._config.compile:
            state.network.compile_trunk()

    def learn_from(self, collection: Collection, rate: float, value_only: bool = False) -> Metrics:
        if not collection.trajectories:
            raise RunError("No battle of this iteration gave a decision to learn from.")
        config, state, episode = self._config, self._state, self._state.progress.episode
        returns = state.returns if config.standardise_returns else None
        new = experience_from(collection.trajectories, config, returns)
        experience = with_earlier(new, self._buffer, config.buffer_decisions)
        self._buffer = experience if config.buffer_decisions else None
        state.network.observe(CPU.load(new))

        is_traced = bool(config.trace_interval and (episode + 1) % config.trace_interval == 0)
        gradients = GradientTally(state.network)
        battles_worth = len(collection.outcomes) * size_of(experience) / size_of(new)
        ppo.set_learning_rates(state.optimizer, config, rate)
        statistics = ppo.update(
            state.network,
            state.optimizer,
            experience,
            config,
            math.ceil(battles_worth / config.batch_size),
            np.random.default_rng(self._setting.rng("update", episode).getrandbits(64)),
            self._setting.hardware,
            value_only,
            gradients.add if is_traced else lambda: None,
        )
        if is_traced:
            traced = collection.outcomes[: config.trace_battles]
            write_trace(config.run_dir, episode + 1, traced, new, gradients)
        statistics["learning_rate"] = rate
        statistics["mean_return"] = float(
            np.mean([t.rewards.sum() for t in collection.trajectories])
        )
        return {f"train/{name}": value for name, value in statistics.items()}

"""Observations as one vector, for libraries that take no nested spaces."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo.utils import BaseParallelWrapper

from vgc_rl.envs.parallel import AGENTS, ByAgent, ParallelBattle
from vgc_rl.errors import UserError


class FlatObservations(BaseParallelWrapper[str, Any, Any]):
    """Wraps `parallel_env()` to concatenate the arrays in `keys` and then the two action masks.

    The default `keys` leave out the id arrays, which a plain MLP would treat as magnitudes.
    """

    def __init__(
        self, env: ParallelBattle, keys: Sequence[str] = ("pokemon", "field", "options")
    ) -> None:
        super().__init__(env)
        whole: Any = env.observation_space(AGENTS[0])
        arrays, masks = whole["observation"], whole["action_mask"]
        if unknown := [key for key in keys if key not in arrays.spaces]:
            raise UserError(f"There is no {unknown[0]!r} among {', '.join(arrays)}.")
        self._keys = keys
        flat: Any = spaces.flatten_space(spaces.Tuple([*(arrays[key] for key in keys), masks]))
        self._space = spaces.Box(flat.low.astype(np.float32), flat.high.astype(np.float32))
        self.observation_spaces = dict.fromkeys(AGENTS, self._space)

    def observation_space(self, agent: str) -> spaces.Box:
        return self._space

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[ByAgent, ByAgent]:
        observations, infos = self.env.reset(seed, options)
        return self._flattened(observations), infos

    def step(self, actions: ByAgent) -> tuple[ByAgent, ...]:
        observations, *rest = self.env.step(actions)
        return self._flattened(observations), *rest

    def _flattened(self, observations: ByAgent) -> dict[str, NDArray[np.float32]]:
        return {
            agent: np.concatenate(
                [*(seen["observation"][key].ravel() for key in self._keys), *seen["action_mask"]],
                dtype=np.float32,
            )
            for agent, seen in observations.items()
        }

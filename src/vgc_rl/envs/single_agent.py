"""One seat of a doubles battle against an agent, as a Gymnasium environment."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import EzPickle
from numpy.typing import NDArray

from vgc_rl.agents.arrays import Observation, read_action, row_of, slot_masks
from vgc_rl.config import Config
from vgc_rl.envs.array_battles import RENDER_MODES, ArrayBattles, info_of
from vgc_rl.envs.seeding import first_seed, plain_seed
from vgc_rl.envs.stepped_battles import Battle, in_play
from vgc_rl.spaces import action_space


class SingleAgentEnv(gymnasium.Env[Observation, NDArray[np.integer[Any]]], EzPickle):
    """A Gymnasium environment (`VGC-v0`) in which the caller plays one side of a doubles battle.

    `opponent` is an agent's name. A neural opponent plays its likeliest choice if `greedy`, and
    otherwise samples. With `keys`, an observation has only those arrays.
    """

    # Gymnasium's wrappers need a frame rate, even for text.
    metadata = {"render_modes": RENDER_MODES, "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        opponent: str = "random",
        config: Config | None = None,
        greedy: bool = True,
        render_mode: str | None = None,
        keys: Sequence[str] | None = None,
    ) -> None:
        EzPickle.__init__(self, opponent, config, greedy, render_mode, keys)
        config = config or Config()
        self._battles = ArrayBattles(config, opponent, greedy, render_mode, keys)
        self.battle: Battle | None = None
        self.render_mode = render_mode
        super().reset(seed=first_seed(config))
        self.action_space = action_space()
        self.observation_space = self._battles.observation_space()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=plain_seed(seed))
        battle = self.battle = self._battles.draw_either_side(self.np_random)
        self._battles.play({}, [battle])
        return self._observe(battle), info_of(battle)

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        battle = in_play(self.battle)
        [side], reading = battle.held, read_action(battle.seat.choices, action)
        self._battles.play({battle: {side: reading.joint_action}})
        info = info_of(battle) | reading.info
        return self._observe(battle), battle.rewards[side], battle.game.ended, battle.is_cut, info

    def action_masks(self) -> NDArray[np.bool_]:
        """Returns the two slots' action masks concatenated, as sb3-contrib expects."""
        return self.battle.masks(self.battle.held[0]) if self.battle else slot_masks(None)

    def render(self) -> Any:
        return self._battles.render(self.battle)

    def close(self) -> None:
        self._battles.close()

    def _observe(self, battle: Battle) -> Observation:
        return row_of(self._battles.observer.observe([battle.seat]), 0)

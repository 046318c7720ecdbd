"""One seat of a doubles battle against an agent, as a Gymnasium environment."""

import random
from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import EzPickle
from numpy.typing import NDArray

from vgc_rl.config import Config
from vgc_rl.envs import spaces
from vgc_rl.envs.seeding import first_seed, plain_seed
from vgc_rl.envs.spaces import Observation
from vgc_rl.envs.stepped_battle import RENDER_MODES, SteppedBattle


class SingleAgentEnv(gymnasium.Env[Observation, NDArray[np.integer[Any]]], EzPickle):
    """`opponent` is an agent's name; `greedy` says how a neural one chooses."""

    # Gymnasium's wrappers want a rate, even for text.
    metadata = {"render_modes": RENDER_MODES, "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        opponent: str = "random",
        config: Config | None = None,
        greedy: bool = True,
        render_mode: str | None = None,
    ) -> None:
        EzPickle.__init__(self, opponent, config, greedy, render_mode)
        config = config or Config()
        self._battle = SteppedBattle(config, opponent, greedy, render_mode)
        self.render_mode = render_mode
        super().reset(seed=first_seed(config))
        self._translator, self._side = spaces.Translator(self._battle.dex), 0
        self.action_space = spaces.action_space()
        self.observation_space = spaces.observation_space(self._battle.dex)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=plain_seed(seed))
        rng = random.Random(int(self.np_random.integers(2**63)))
        self._side = rng.randrange(2)
        self._battle.start(rng, self._side)
        return self._translator.observe(self._battle.game.seats[self._side]), self._info()

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        battle = self._battle
        battle.require_battle()
        seat = battle.game.seats[self._side]
        joint_action, played = spaces.read_action(seat, action)
        battle.play({self._side: joint_action})
        ended, observation = battle.game.ended, self._translator.observe(seat)
        is_cut = battle.is_over and not ended
        return observation, battle.reward(self._side), ended, is_cut, self._info() | played

    def action_masks(self) -> NDArray[np.bool_]:
        """The two slots' masks end to end, as sb3-contrib wants them."""
        seat, is_asked = self._battle.game.seats[self._side], not self._battle.is_over
        return np.concatenate(spaces.mask_of(seat, is_asked)).astype(np.bool_)

    def render(self) -> Any:
        return self._battle.render(self._side)

    def close(self) -> None:
        self._battle.close()

    def _info(self) -> dict[str, Any]:
        return {"turn": self._battle.game.turn, "action_mask": self.action_masks()}

"""Code shared by the environments whose observations are arrays."""

import random
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from vgc_rl.agents.arrays import Observer
from vgc_rl.config import Config
from vgc_rl.encoder.schema import schema_for
from vgc_rl.envs.stepped_battles import Battle, SteppedBattles
from vgc_rl.errors import UserError
from vgc_rl.reporting.board import board
from vgc_rl.spaces import observation_space

RENDER_MODES = ["ansi"]


class ArrayBattles(SteppedBattles):
    def __init__(
        self,
        config: Config,
        opponent: str | None = None,
        greedy: bool = True,
        render_mode: str | None = None,
        keys: Sequence[str] | None = None,
    ) -> None:
        if render_mode not in (None, *RENDER_MODES):
            raise UserError(f'render_mode is "ansi" or None, not {render_mode!r}.')
        super().__init__(config, opponent, greedy)
        keys = [keys] if isinstance(keys, str) else keys
        self._render_mode, self._keys = render_mode, keys
        try:
            self.observer = Observer(config, self.dex, keys)
            self.observation_space()
        except BaseException:
            self.close()
            raise

    def observation_space(self) -> spaces.Dict:
        space = observation_space(schema_for(self.dex), self.observer.architecture.extra_columns)
        space["seat"] = spaces.Box(0, 1, (2,), np.float32)
        if unknown := [key for key in self._keys or () if key not in space.spaces]:
            raise UserError(f"There is no {unknown[0]!r} among the keys {', '.join(space)}.")
        return spaces.Dict({key: space[key] for key in self._keys or space})

    def draw_either_side(self, generator: np.random.Generator, number: int = 0) -> Battle:
        rng = random.Random(int(generator.integers(2**63)))
        return self.draw(rng, (rng.randrange(2),), number)

    def render(self, battle: Battle | None) -> str | None:
        """Returns the board as text from the caller's side, or None if `render_mode` is None."""
        if battle is None:
            raise RuntimeError("No battle has begun. Call reset().")
        return board(battle.seat.current_state()) if self._render_mode else None


def info_of(battle: Battle) -> dict[str, Any]:
    """Returns the info dict of a battle in which the caller plays one side."""
    return {"turn": battle.game.turn, "action_mask": battle.masks(battle.held[0])}

"""A vectorised `SingleAgentEnv`: many battles in one Showdown process, with a batched opponent."""

import numbers
from collections.abc import Collection, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from vgc_rl.agents.arrays import Observation, read_action, row_of
from vgc_rl.config import Config
from vgc_rl.config.cores import garbage_collection_paused
from vgc_rl.envs.array_battles import RENDER_MODES, ArrayBattles, info_of
from vgc_rl.envs.seeding import first_seed, plain_seed
from vgc_rl.envs.stepped_battles import Actions, Battle
from vgc_rl.errors import UserError
from vgc_rl.spaces import action_space

MOST_BATTLES = 4096

Infos = dict[str, Any]


class VectorEnv(gymnasium.vector.VectorEnv[Observation, NDArray[Any], NDArray[Any]]):
    """Many battles at once. The same seeds and actions give the same results as `SyncVectorEnv`."""

    observation_space: gymnasium.spaces.Dict
    _battles: ArrayBattles
    _generators: list[np.random.Generator]

    def __init__(
        self,
        num_envs: int = 1,
        opponent: str = "random",
        config: Config | None = None,
        greedy: bool = True,
        render_mode: str | None = None,
        keys: Sequence[str] | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    ) -> None:
        if not (isinstance(num_envs, numbers.Integral) and 1 <= num_envs <= MOST_BATTLES):
            raise UserError(f"num_envs must be from 1 to {MOST_BATTLES}, not {num_envs!r:.80}.")
        mode = AutoresetMode(autoreset_mode)
        if mode is AutoresetMode.DISABLED:
            raise UserError('autoreset_mode is "NextStep" or "SameStep".')
        self.metadata = {"render_modes": RENDER_MODES, "render_fps": 1, "autoreset_mode": mode}
        self.num_envs, self.render_mode, config = int(num_envs), render_mode, config or Config()
        self._generators = [seeding.np_random()[0] for _ in range(num_envs)]
        self._seed(first_seed(config))
        self._battles = ArrayBattles(config, opponent, greedy, render_mode, keys)
        self._current: list[Battle] = []
        self.single_action_space = action_space()
        self.single_observation_space = self._battles.observation_space()
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Any = None
    ) -> tuple[Observation, Infos]:
        """A single seed `s` seeds the battles with `s`, `s + 1` and so on."""
        mask = (options or {}).get("reset_mask")
        kept = (
            [] if mask is None else [b for b, new in self._paired(self._begun(), mask) if not new]
        )
        by_number = {battle.game.number: battle for battle in kept}
        self._seed(seed, unchanged=by_number)
        self._current = [by_number.get(n) or self._draw(n) for n in range(self.num_envs)]
        observations = self._blank()
        self._observe(kept, observations)
        self._play({}, [battle for battle in self._current if battle not in kept], observations)
        return observations, self._infos([{}] * self.num_envs)

    @garbage_collection_paused()
    def step(
        self, actions: Any
    ) -> tuple[Observation, NDArray[Any], NDArray[Any], NDArray[Any], Infos]:
        readings = {
            battle: read_action(battle.seat.choices, action)
            for battle, action in self._paired(self._begun(), actions)
            if not battle.is_over
        }
        answers: Actions = {b: {b.held[0]: read.joint_action} for b, read in readings.items()}
        observations = self._blank()
        self._play(answers, self._replace_finished(), observations)
        rewards = np.array([battle.rewards[battle.held[0]] for battle in self._current])
        ended = np.array([battle.game.ended for battle in self._current])
        are_cut = np.array([battle.is_cut for battle in self._current])
        notes = [readings[battle].info if battle in readings else {} for battle in self._current]
        if self.metadata["autoreset_mode"] is AutoresetMode.SAME_STEP:
            self._restart_now(observations, notes)
        return observations, rewards, ended, are_cut, self._infos(notes)

    def action_masks(self) -> NDArray[np.bool_]:
        """Returns one row per battle: its two slots' action masks, concatenated."""
        return np.stack([battle.masks(battle.held[0]) for battle in self._begun()])

    def render(self) -> Any:
        boards = tuple(self._battles.render(battle) for battle in self._begun())
        return boards if self.render_mode else None

    def close_extras(self, **_: Any) -> None:
        self._battles.close()

    def _begun(self) -> list[Battle]:
        if not self._current:
            raise RuntimeError("No battle has begun. Call reset().")
        return self._current

    def _paired(self, own: Sequence[Any], given: Any) -> list[tuple[Any, Any]]:
        if len(given) != self.num_envs:
            raise ValueError(f"Give one for each of the {self.num_envs} battles, not {len(given)}.")
        return list(zip(own, given, strict=True))

    def _seed(self, seed: Any, unchanged: Collection[int] = ()) -> None:
        if seed is not None and not np.ndim(seed):
            seed = [int(seed) + number for number in range(self.num_envs)]
        if seed is not None:
            self._generators = [
                old if each is None or n in unchanged else seeding.np_random(plain_seed(each))[0]
                for n, (old, each) in enumerate(self._paired(self._generators, seed))
            ]

    def _draw(self, number: int) -> Battle:
        return self._battles.draw_either_side(self._generators[number], number)

    def _replace_finished(self) -> list[Battle]:
        """Returns the new battles, which have yet to be started."""
        new = [self._draw(battle.game.number) for battle in self._current if battle.is_over]
        for battle in new:
            self._current[battle.game.number] = battle
        return new

    def _restart_now(self, observations: Observation, notes: list[Infos]) -> None:
        """Restarts finished battles, saving `final_obs` and `final_info` in their `notes`."""
        for row, battle in enumerate(self._current):
            if battle.is_over:
                info = info_of(battle) | notes[row]
                notes[row] = {"final_obs": row_of(observations, row), "final_info": info}
        self._play({}, self._replace_finished(), observations)

    def _blank(self) -> Observation:
        spaces = self.observation_space.items()
        return {key: np.empty(space.shape or (), space.dtype) for key, space in spaces}

    def _play(self, actions: Actions, new: list[Battle], observations: Observation) -> None:
        """Steps the battles in `actions`, starts `new`, and fills their rows of `observations`."""
        for battles in self._battles.play_in_parts(actions, new):
            self._observe(battles, observations)

    def _observe(self, battles: list[Battle], observations: Observation) -> None:
        rows = [battle.game.number for battle in battles]
        for key, seen in self._battles.observer.observe([b.seat for b in battles]).items():
            observations[key][rows] = seen

    def _infos(self, notes: list[Infos]) -> Infos:
        infos: Infos = {}
        for number, (battle, note) in enumerate(zip(self._current, notes, strict=True)):
            infos = self._add_info(infos, info_of(battle) | note, number)
        return infos

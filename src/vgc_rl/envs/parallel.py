"""Both seats of a doubles battle, as a PettingZoo environment."""

import random
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from gymnasium.utils import EzPickle
from pettingzoo import ParallelEnv

from vgc_rl.agents.arrays import read_action, row_of
from vgc_rl.battle.choices import MAX_OPTIONS
from vgc_rl.config import Config
from vgc_rl.envs.array_battles import RENDER_MODES, ArrayBattles
from vgc_rl.envs.seeding import first_seed, plain_seed
from vgc_rl.envs.stepped_battles import Battle, in_play
from vgc_rl.spaces import action_space

AGENTS = ("p1", "p2")

ByAgent = dict[str, Any]


def parallel_env(config: Config | None = None, render_mode: str | None = None) -> "ParallelBattle":
    """Returns a PettingZoo `ParallelEnv` in which the caller plays both sides.

    `config` sets the format, teams, open team sheets, `max_turns` and, optionally, the first seed.
    """
    return ParallelBattle(config or Config(), render_mode)


class ParallelBattle(ParallelEnv[str, Any, Any], EzPickle):
    metadata: ClassVar[dict[str, Any]] = {"name": "vgc_rl_v0", "render_modes": RENDER_MODES}

    def __init__(self, config: Config, render_mode: str | None = None) -> None:
        EzPickle.__init__(self, config, render_mode)  # A copy is a new environment.
        self._battles = ArrayBattles(config, render_mode=render_mode)
        self._battle: Battle | None = None
        self.render_mode, self._rng = render_mode, random.Random(first_seed(config))
        self.possible_agents = list(AGENTS)
        self.agents: list[str] = []
        self.action_spaces = {agent: action_space() for agent in AGENTS}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=self._battles.observation_space(),
                action_mask=spaces.Tuple([spaces.MultiBinary(MAX_OPTIONS) for _ in range(2)]),
            )
            for agent in AGENTS
        }

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[ByAgent, ByAgent]:
        if seed is not None:
            self._rng.seed(plain_seed(seed))
        battle = self._battle = self._battles.start(self._rng, held=(0, 1))
        self.agents = list(AGENTS)
        return self._observations(battle), _infos(battle, {})

    def step(self, actions: ByAgent) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        battle = in_play(self._battle)
        seats = battle.game.seats
        readings = {s: read_action(seats[s].choices, actions[AGENTS[s]]) for s in battle.asked()}
        self._battles.play({battle: {side: read.joint_action for side, read in readings.items()}})
        self.agents = [] if battle.is_over else self.agents
        return (
            self._observations(battle),
            {agent: battle.rewards[side] for side, agent in enumerate(AGENTS)},
            dict.fromkeys(AGENTS, battle.game.ended),
            dict.fromkeys(AGENTS, battle.is_cut),
            _infos(battle, {side: reading.info for side, reading in readings.items()}),
        )

    def render(self) -> str | None:
        """Returns the board as text from p1's side, or None if `render_mode` is None."""
        return self._battles.render(self._battle)

    def close(self) -> None:
        self._battles.close()

    def _observations(self, battle: Battle) -> ByAgent:
        batch = self._battles.observer.observe(battle.game.seats)
        return {
            agent: {
                "observation": row_of(batch, side),
                "action_mask": tuple(battle.masks(side).astype(np.int8).reshape(2, -1)),
            }
            for side, agent in enumerate(AGENTS)
        }


def _infos(battle: Battle, played: dict[int, dict[str, Any]]) -> ByAgent:
    asked, turn = battle.asked(), battle.game.turn
    return {
        agent: {"turn": turn, "waiting": side not in asked, **played.get(side, {})}
        for side, agent in enumerate(AGENTS)
    }

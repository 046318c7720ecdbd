"""Both seats of a doubles battle, as a PettingZoo environment."""

import random
from typing import Any, ClassVar

from gymnasium import spaces
from gymnasium.utils import EzPickle
from pettingzoo import ParallelEnv

from vgc_rl.battle.choices import MAX_OPTIONS
from vgc_rl.config import Config
from vgc_rl.envs.seeding import first_seed, plain_seed
from vgc_rl.envs.spaces import Translator, action_space, mask_of, observation_space, read_action
from vgc_rl.envs.stepped_battle import RENDER_MODES, SteppedBattle

AGENTS = ("p1", "p2")

ByAgent = dict[str, Any]


def parallel_env(config: Config | None = None, render_mode: str | None = None) -> "ParallelBattle":
    """`config` gives the format, the teams, the sheets, `max_turns` and any first seed."""
    return ParallelBattle(config or Config(), render_mode)


class ParallelBattle(ParallelEnv[str, Any, Any], EzPickle):
    metadata: ClassVar[dict[str, Any]] = {"name": "vgc_rl_v0", "render_modes": RENDER_MODES}

    def __init__(self, config: Config, render_mode: str | None = None) -> None:
        EzPickle.__init__(self, config, render_mode)  # A copy is a new environment.
        self._battle = SteppedBattle(config, render_mode=render_mode)
        self.render_mode, self._rng = render_mode, random.Random(first_seed(config))
        dex = self._battle.dex
        self._translators = [Translator(dex) for _ in AGENTS]
        self.possible_agents = list(AGENTS)
        self.agents: list[str] = []
        self.action_spaces = {agent: action_space() for agent in AGENTS}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=observation_space(dex),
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
        self._battle.start(self._rng)
        self.agents = list(AGENTS)
        return self._observations(), self._infos({})

    def step(self, actions: ByAgent) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        battle = self._battle
        readings = {
            s: read_action(battle.game.seats[s], actions[AGENTS[s]]) for s in battle.asked()
        }
        battle.play({side: reading.joint_action for side, reading in readings.items()})
        self.agents = [] if battle.is_over else self.agents
        return (
            self._observations(),
            {agent: battle.reward(side) for side, agent in enumerate(AGENTS)},
            dict.fromkeys(AGENTS, battle.game.ended),
            dict.fromkeys(AGENTS, battle.is_over and not battle.game.ended),
            self._infos({side: reading.info for side, reading in readings.items()}),
        )

    def render(self) -> str | None:
        """From p1's side."""
        return self._battle.render(0)

    def close(self) -> None:
        self._battle.close()

    def _observations(self) -> ByAgent:
        seats, asked = self._battle.game.seats, self._battle.asked()
        return {
            agent: {
                "observation": self._translators[side].observe(seats[side]),
                "action_mask": mask_of(seats[side], side in asked),
            }
            for side, agent in enumerate(AGENTS)
        }

    def _infos(self, played: dict[int, dict[str, Any]]) -> ByAgent:
        asked, turn = self._battle.asked(), self._battle.game.turn
        return {
            agent: {"turn": turn, "waiting": side not in asked, **played.get(side, {})}
            for side, agent in enumerate(AGENTS)
        }

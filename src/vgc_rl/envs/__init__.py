"""Standard environments on the fast simulator: PettingZoo, Gymnasium, and text."""

import gymnasium

from vgc_rl.agents.own import EnvPolicy
from vgc_rl.envs.flat import FlatObservations
from vgc_rl.envs.parallel import parallel_env
from vgc_rl.envs.single_agent import SingleAgentEnv
from vgc_rl.envs.text import TextEnv
from vgc_rl.envs.text_rules import TextRules
from vgc_rl.envs.vector import VectorEnv
from vgc_rl.spaces import COLUMNS

__all__ = [
    "COLUMNS",
    "EnvPolicy",
    "FlatObservations",
    "SingleAgentEnv",
    "TextEnv",
    "TextRules",
    "VectorEnv",
    "parallel_env",
]

gymnasium.register(
    "VGC-v0", entry_point="vgc_rl.envs:SingleAgentEnv", vector_entry_point="vgc_rl.envs:VectorEnv"
)

"""Standard environments on the fast simulator: PettingZoo, Gymnasium, and text."""

import gymnasium

from vgc_rl.envs.flat import FlatObservations
from vgc_rl.envs.parallel import parallel_env
from vgc_rl.envs.single_agent import SingleAgentEnv
from vgc_rl.envs.spaces import COLUMNS
from vgc_rl.envs.text import TextEnv
from vgc_rl.envs.text_rules import TextRules

__all__ = ["COLUMNS", "FlatObservations", "SingleAgentEnv", "TextEnv", "TextRules", "parallel_env"]

gymnasium.register("VGC-v0", entry_point="vgc_rl.envs:SingleAgentEnv")

"""Train Pokémon VGC agents on Pokémon Showdown.

    agent = vgc_rl.load_agent("pretrained")
    score = vgc_rl.evaluate(agent, "fuzzy_heuristic", battles=200)

Each name loads when first used, so that importing this waits for neither torch nor poke-env.
"""

import importlib
from typing import TYPE_CHECKING

from vgc_rl import compiled

compiled.use_if_built()

__all__ = [
    "Agent",
    "Config",
    "PokeEnvPlayer",
    "RunError",
    "Score",
    "UserError",
    "evaluate",
    "load_agent",
    "load_config",
    "train",
]

if TYPE_CHECKING:
    from vgc_rl.api import Score, evaluate, load_agent, train
    from vgc_rl.config import Config, load_config
    from vgc_rl.errors import RunError, UserError
    from vgc_rl.live.poke_env_player import PokeEnvPlayer
    from vgc_rl.runtime.loaded_agent import Agent
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        homes = {"PokeEnvPlayer": ".live.poke_env_player", "load_config": ".config"}
        module = homes.get(name, ".api")
        return getattr(importlib.import_module(module, __name__), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})

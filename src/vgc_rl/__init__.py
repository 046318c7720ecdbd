"""Train Pokémon VGC agents on Pokémon Showdown.

    agent = vgc_rl.load_agent("pretrained")
    score = vgc_rl.evaluate(agent, "fuzzy_heuristic", battles=200)

Names are imported lazily, so importing this package loads neither torch nor poke-env.
"""

import importlib
from typing import TYPE_CHECKING

from vgc_rl import compiled

compiled.use_if_built()

__all__ = [
    "ActorCritic",
    "Agent",
    "Config",
    "PokeEnvPlayer",
    "ReplayDataset",
    "RunError",
    "Score",
    "UserError",
    "evaluate",
    "load_agent",
    "load_config",
    "train",
]
_HOMES = {
    "ActorCritic": ".actor_critic",
    "Agent": ".api.agent",
    "Config": ".config",
    "PokeEnvPlayer": ".live.poke_env_player",
    "ReplayDataset": ".api.dataset",
    "RunError": ".errors",
    "UserError": ".errors",
    "load_config": ".config",
}
"""The module that defines each public name. Names not listed here are in `api.calls`."""

if TYPE_CHECKING:
    from vgc_rl.actor_critic import ActorCritic
    from vgc_rl.api.agent import Agent
    from vgc_rl.api.calls import Score, evaluate, load_agent, train
    from vgc_rl.api.dataset import ReplayDataset
    from vgc_rl.config import Config, load_config
    from vgc_rl.errors import RunError, UserError
    from vgc_rl.live.poke_env_player import PokeEnvPlayer
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(_HOMES.get(name, ".api.calls"), __name__), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})

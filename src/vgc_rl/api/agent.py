"""The `Agent` class that `load_agent` and `train` return."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from vgc_rl.agents.roster import AgentSpec, SearchSpec
from vgc_rl.api.opening import PathOrText, opened
from vgc_rl.config import Config
from vgc_rl.errors import UserError
from vgc_rl.runtime.loaded_agent import LoadedAgent, checkpoint_of, spec_of

if TYPE_CHECKING:
    import gymnasium
    from torch import nn

    from vgc_rl.api.analysis import RatedChoice


class Agent(LoadedAgent):
    """A loaded agent. It has its own copy of the weights, so later training does not change it."""

    @property
    def network(self) -> "nn.Module":
        """The torch module, which maps a tensor batch to logits [batch, 900] and values [batch].

        Changing its weights changes this agent in all later calls.
        """
        return self._policy.as_plain_module()

    def predict(
        self,
        observation: Mapping[str, Any],
        *,
        deterministic: bool = False,
        state: None = None,
        episode_start: Any = None,
        action_masks: Any = None,
    ) -> tuple[NDArray[np.int64], None]:
        """Returns `(action, None)` for one observation or a batch, as in Stable-Baselines3.

        `action_masks` is ignored, because the observation has its own mask.
        """
        from vgc_rl.api.prediction import actions_for

        if isinstance(self._spec, SearchSpec):
            raise UserError(f"{self.name} needs a whole battle to search in. Use `analyse`.")
        return actions_for(self._policy, observation, None if deterministic else self._rng), None

    def analyse(
        self,
        position: "PathOrText | gymnasium.Env[Any, Any]",
        turn: int | None = None,
        *,
        side: str | None = None,
        my_team: PathOrText | None = None,
    ) -> "list[RatedChoice]":
        """Returns a position's legal choices with their probabilities and values, likeliest first.

        `position` is a `VGC-v0` environment, or the path of a replay to analyse at `turn`.
        `side` and `my_team` are as in `vgc-rl review`.
        """
        from vgc_rl.api import analysis

        with opened(self.config) as context:
            found = analysis.position_in(context, position, turn, side, my_team)
            return analysis.rate_choices(context, checkpoint_of(self), found)

    def save(self, path: PathOrText) -> None:
        """Writes a checkpoint, whose path `load_agent` and every command accept as an agent."""
        from vgc_rl.runtime.checkpoints import save_agent

        save_agent(checkpoint_of(self), Path(path).expanduser())

    def __reduce__(self) -> tuple[Any, ...]:
        """The format's `Dex` cannot be pickled, so unpickling loads it again."""
        return _restored, (self.name, self.config, spec_of(self, self.config, self._dex, "greedy"))

    @functools.cached_property
    def _rng(self) -> np.random.Generator:
        return np.random.default_rng(self.config.rng("predict").getrandbits(64))


def _restored(name: str, config: Config, spec: AgentSpec) -> Agent:
    with opened(config) as context:
        return Agent(name, config, context.dex, spec)

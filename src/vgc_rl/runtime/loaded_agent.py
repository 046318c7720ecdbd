"""An agent that holds its own weights, as Python code passes it around."""

import functools
import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, get_args

from vgc_rl.agents.roster import AgentSpec, NeuralSpec, SearchSpec, own_teams, with_network
from vgc_rl.config import Config
from vgc_rl.errors import UserError
from vgc_rl.runtime.agent_names import find_player, mention_other_format
from vgc_rl.showdown.dex import Dex

if TYPE_CHECKING:
    from vgc_rl.policy.checkpoint import Checkpoint
    from vgc_rl.policy.network import PolicyNetwork

Mode = Literal["greedy", "sampled", "mixed"]


@dataclass(frozen=True)
class LoadedAgent:
    name: str
    config: Config = field(repr=False)
    _dex: Dex = field(repr=False, compare=False)
    _spec: AgentSpec = field(repr=False)
    """The agent as it was loaded, without any later changes to `_policy`."""

    @functools.cached_property
    def _policy(self) -> "PolicyNetwork":
        """The network, built on first use. The user may change its weights."""
        from vgc_rl.policy.checkpoint import Checkpoint

        spec = self._spec.network if isinstance(self._spec, SearchSpec) else self._spec
        if not isinstance(spec, NeuralSpec):
            raise UserError(f"{self.name} has no network. Load a neural agent.")
        return Checkpoint.from_bytes(spec.checkpoint).network(self._dex).eval()


AgentOrName = LoadedAgent | str | os.PathLike[str]


def checkpoint_of(agent: LoadedAgent) -> "Checkpoint":
    """Returns the agent as a checkpoint, with any changes that the user made to its network."""
    from vgc_rl.policy.checkpoint import Checkpoint

    return Checkpoint.of(agent._policy, teams=own_teams(agent._spec))


def name_of(agent: AgentOrName) -> str:
    if not isinstance(agent, LoadedAgent | str | os.PathLike):
        raise UserError(
            f"{agent!r:.80} is not an agent or an agent's name. Name a function, an EnvPolicy or a "
            'poke-env Player of your own as "module:attribute".'
        )
    return agent.name if isinstance(agent, LoadedAgent) else os.fspath(agent)


def spec_of(agent: AgentOrName, config: Config, dex: Dex, mode: Mode) -> AgentSpec:
    """Returns the agent's spec for playing under `config`, whose format may not be the agent's."""
    if mode not in get_args(Mode):
        raise UserError(f'mode is "greedy", "sampled" or "mixed", not {mode!r:.80}.')
    if not isinstance(agent, LoadedAgent):
        return find_player(config, dex, name_of(agent), mode)
    if isinstance(spec := agent._spec, str):
        return spec
    mention_other_format(agent.name, agent._dex.format, dex.format)
    changes: dict[str, Any] = {"greedy": mode == "greedy", "mixes": mode == "mixed"}
    if agent._dex.format != dex.format:  # A specialist's team is for its own format.
        changes["teams"] = ()
    if "_policy" in vars(agent):
        changes["checkpoint"] = checkpoint_of(agent).to_bytes()
    return with_network(spec, **changes)

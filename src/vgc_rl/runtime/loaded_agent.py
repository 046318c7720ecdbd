"""An agent as the Python API hands it out."""

import os
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

from vgc_rl.agents.roster import AgentSpec, NeuralSpec, SearchSpec
from vgc_rl.config import Config
from vgc_rl.errors import UserError
from vgc_rl.runtime.agent_names import find_agent, mention_other_format
from vgc_rl.showdown.dex import Dex

Mode = Literal["greedy", "sampled"]


@dataclass(frozen=True)
class Agent:
    """From `load_agent` or `train`. It holds its weights, so later training leaves it as it is."""

    name: str
    config: Config = field(repr=False)
    _spec: AgentSpec = field(repr=False)


AgentOrName = Agent | str | os.PathLike[str]


def load(agent: AgentOrName, config: Config, dex: Dex) -> Agent:
    if isinstance(agent, str | os.PathLike):
        name = os.fspath(agent)
        return Agent(name, config, find_agent(config, dex, name, greedy=True))
    if not isinstance(agent, Agent):
        raise UserError(
            f"{agent!r:.80} is not an agent or an agent's name. Name a function or a poke-env "
            'Player of your own as "module:attribute".'
        )
    if not isinstance(agent._spec, str):
        mention_other_format(agent.name, agent.config.base_format, dex.format)
    if agent.config.base_format != dex.format:  # A specialist's team is for its own format.
        return replace(agent, _spec=_changed(agent._spec, teams=()))
    return agent


def spec_of(agent: Agent, mode: Mode) -> AgentSpec:
    if mode not in get_args(Mode):
        raise UserError(f'mode is "greedy" or "sampled", not {mode!r:.80}.')
    return _changed(agent._spec, greedy=mode == "greedy")


def _changed(spec: AgentSpec, **changes: Any) -> AgentSpec:
    """The same agent, with these changes to its network's spec if it has one."""
    if isinstance(spec, SearchSpec):
        return replace(spec, network=replace(spec.network, **changes))
    return replace(spec, **changes) if isinstance(spec, NeuralSpec) else spec

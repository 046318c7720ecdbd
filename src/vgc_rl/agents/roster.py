"""The agents that have a name, and how a worker builds any agent."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from vgc_rl.agents.fuzzy import FuzzyHeuristic
from vgc_rl.agents.mixing import MixingAgent
from vgc_rl.agents.neural import InferenceRequest, InferenceResponse, NeuralAgent
from vgc_rl.agents.own import own_agent
from vgc_rl.agents.random_agent import RandomAgent
from vgc_rl.agents.seat import Chooser
from vgc_rl.policy.architecture import Architecture
from vgc_rl.showdown.dex import Dex
from vgc_rl.showdown.process import Showdown
from vgc_rl.stopwatch import Stopwatch
from vgc_rl.teams.borrowing import carried_over
from vgc_rl.teams.packed import OwnTeams

if TYPE_CHECKING:
    from vgc_rl.agents.search.lookahead import Lookahead
    from vgc_rl.agents.search.playouts import Helpers
    from vgc_rl.policy.network import PolicyNetwork

YARDSTICK = "simple_heuristic_mega"
HEURISTICS = ("random", "max_base_power", "simple_heuristic", YARDSTICK, "fuzzy_heuristic")
TEACHERS = {"fuzzy_heuristic": 3, "simple_heuristic": 1, "max_base_power": 1}
"""Each teacher's version. Increase it when its play changes, so that old replays are replaced."""


@dataclass(frozen=True)
class NeuralSpec:
    checkpoint: bytes
    """The file's contents, so that a worker needs no access to it."""
    greedy: bool
    device: str = "cpu"
    teams: OwnTeams = ()
    teaches: bool = False
    """Whether it gives its opinion with each action, as search always does."""
    mixes: bool = False
    """Whether to wrap it in `MixingAgent`, for play against people. `greedy` then has no effect."""


@dataclass(frozen=True)
class CentralSpec:
    """A network that the worker's parent holds."""

    key: int
    architecture: Architecture
    greedy: bool
    teaches: bool = False


@dataclass(frozen=True)
class SearchSpec:
    network: NeuralSpec
    outcomes: int | None
    seconds: float | None
    usage: str = ""


AgentSpec = str | NeuralSpec | CentralSpec | SearchSpec
"""A string is a heuristic's name, or a user's `module:attribute`."""
AskParent = Callable[[int, InferenceRequest], InferenceResponse]


def own_teams(spec: AgentSpec) -> OwnTeams:
    """Returns a specialist's own teams; empty for any other agent."""
    network = spec.network if isinstance(spec, SearchSpec) else spec
    return network.teams if isinstance(network, NeuralSpec) else ()


def with_network(spec: AgentSpec, **changes: Any) -> AgentSpec:
    """Returns `spec` with `changes` applied to its `NeuralSpec`, if it has one."""
    if isinstance(spec, SearchSpec):
        return replace(spec, network=replace(spec.network, **changes))
    return replace(spec, **changes) if isinstance(spec, NeuralSpec) else spec


class Link(NamedTuple):
    """A worker's callbacks to its parent: a heartbeat, and inference requests."""

    heartbeat: Callable[[], None] = lambda: None
    ask: AskParent | None = None


def build_agent(
    spec: AgentSpec,
    dex: Dex,
    stopwatch: Stopwatch,
    link: Link | None = None,
    showdown: Showdown | None = None,
    helpers: "Helpers | None" = None,
) -> Chooser:
    """Search needs a `showdown` to simulate in, and shares its work with any `helpers`."""
    link = link or Link()
    network = spec.network if isinstance(spec, SearchSpec) else spec
    if isinstance(network, NeuralSpec) and network.mixes:
        plain = with_network(spec, mixes=False, teaches=True)
        return MixingAgent(build_agent(plain, dex, stopwatch, link, showdown, helpers))
    # torch and poke-env are slow to import, and many workers need only one of them.
    if isinstance(spec, NeuralSpec):
        from vgc_rl.agents.inference import respond

        loaded = network_from(spec.checkpoint, dex, spec.device)
        ask = functools.partial(respond, loaded)
        encoder = loaded.architecture.encoder(dex)
        return NeuralAgent(encoder, ask, spec.greedy, stopwatch, spec.teaches)
    if isinstance(spec, CentralSpec):
        assert link.ask
        ask = functools.partial(link.ask, spec.key)
        return NeuralAgent(
            spec.architecture.encoder(dex), ask, spec.greedy, stopwatch, spec.teaches
        )
    if isinstance(spec, SearchSpec):
        from vgc_rl.agents.search import SearchAgent

        assert showdown
        lookahead = build_lookahead(spec, dex, showdown)
        return SearchAgent(
            lookahead, spec.network.greedy, spec.outcomes, spec.seconds, link.heartbeat, helpers
        )
    if ":" in spec:
        return own_agent(spec, dex)
    if spec == "random":
        return RandomAgent()
    if spec == "fuzzy_heuristic":
        return FuzzyHeuristic()
    from vgc_rl.agents import poke_env_players

    if spec == "max_base_power":
        return poke_env_players.max_base_power()
    return poke_env_players.simple_heuristic(
        mega={"simple_heuristic": False, YARDSTICK: True}[spec]
    )


def build_lookahead(spec: SearchSpec, dex: Dex, showdown: Showdown) -> "Lookahead":
    from vgc_rl.agents.search.lookahead import Lookahead

    network = network_from(spec.network.checkpoint, dex)
    return Lookahead(showdown, network, _peoples_clone(dex), carried_over(spec.usage, dex))


@functools.lru_cache(maxsize=2)
def _peoples_clone(dex: Dex) -> "PolicyNetwork":
    from vgc_rl.policy.export import PEOPLE_FOLDER, read_export

    return read_export(PEOPLE_FOLDER, "The clone of people's games").network(dex).freeze()


@functools.lru_cache(maxsize=4)
def network_from(checkpoint: bytes, dex: Dex, device: str = "cpu") -> "PolicyNetwork":
    from vgc_rl.agents.inference import made_ready
    from vgc_rl.policy.checkpoint import Checkpoint

    return made_ready(Checkpoint.from_bytes(checkpoint).network(dex).to(device))

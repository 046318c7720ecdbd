"""Finds the agent that a name stands for."""

import functools
import logging
import re
from pathlib import Path
from typing import TYPE_CHECKING

from vgc_rl.agents.own import own_agent
from vgc_rl.agents.roster import (
    HEURISTICS,
    AgentSpec,
    NeuralSpec,
    SearchSpec,
    build_agent,
    with_network,
)
from vgc_rl.agents.seat import Chooser
from vgc_rl.config import Config
from vgc_rl.config.groups import PLUG_IN_NAME
from vgc_rl.errors import UserError
from vgc_rl.policy.architecture import extra_features_of
from vgc_rl.runtime import workspace
from vgc_rl.showdown.dex import Dex
from vgc_rl.showdown.process import Showdown
from vgc_rl.stopwatch import Stopwatch
from vgc_rl.teams.usage_files import load_usage

if TYPE_CHECKING:
    from vgc_rl.policy.checkpoint import Checkpoint

HUB, SEARCH = "hf:", "search:"
PRETRAINED, PRETRAINED_FORMAT = "pretrained", "gen9championsvgc2026regmb"
PEOPLE = "people"
USUAL_OUTCOMES = 96
"""The default number of turns that search simulates for a decision."""

_HOW_TO_MAKE = {
    "latest": f"Train one with `vgc-rl run`, or try `{PRETRAINED}`.",
    "best": "Training chooses it at its evaluations, unless eval_battles=0.",
}

log = logging.getLogger(__name__)


def is_neural(name: str) -> bool:
    is_own = PLUG_IN_NAME.fullmatch(name) and not (
        name.startswith((HUB, SEARCH)) or Path(name).is_file()
    )
    return not (name in HEURISTICS or is_own)


def slug_of(name: str) -> str:
    """Converts an agent's name or a file's name into a safe folder name."""
    if name.startswith(SEARCH):
        return f"search-{slug_of(name.removeprefix(SEARCH))}"
    name = Path(name).stem if Path(name).suffix else name
    return re.sub(r"[^\w-]+", "-", name).strip("-")[:40]


def ready_agent(config: Config) -> str:
    """Returns the default agent for coaching and team commands, which need no training first."""
    has_own = config.base_format != PRETRAINED_FORMAT and config.checkpoint_path.exists()
    return "latest" if has_own else PRETRAINED


@functools.cache
def mention_other_format(name: str, trained_for: str, playing: str) -> None:
    """Warns, once per agent and format, if the agent was trained for another format."""
    if trained_for != playing:
        log.warning("%s was trained for %s, and may be weaker in %s.", name, trained_for, playing)


@functools.cache
def _mention_team_left_behind(name: str, trained_for: str) -> None:
    log.warning("%s is a specialist, but its team is for %s and is not used.", name, trained_for)


def find_agent(config: Config, dex: Dex, name: str, greedy: bool) -> AgentSpec:
    if name.startswith(SEARCH):
        inner = name.removeprefix(SEARCH)
        network = find_agent(config, dex, inner, greedy)
        if not isinstance(network, NeuralSpec):
            raise UserError(f"Search needs a neural agent, which {inner} is not.")
        outcomes = config.search_outcomes or (None if config.search_seconds else USUAL_OUTCOMES)
        usage = load_usage(dex, config.usage).to_text()
        return SearchSpec(network, outcomes, config.search_seconds, usage)
    if is_neural(name):
        checkpoint = find_checkpoint(config, dex, name)
        return NeuralSpec(checkpoint.to_bytes(), greedy, teams=checkpoint.teams)
    if name not in HEURISTICS:
        own_agent(name, dex)  # Fail here, not in each worker.
    return name


def find_player(config: Config, dex: Dex, name: str, mode: str) -> AgentSpec:
    """`mode` is "greedy", "sampled" or "mixed"."""
    return with_network(find_agent(config, dex, name, mode == "greedy"), mixes=mode == "mixed")


def local_agent(config: Config, dex: Dex, showdown: Showdown, name: str, greedy: bool) -> Chooser:
    """Builds the agent in this process, not in a worker. Search simulates in `showdown`."""
    return build_agent(find_agent(config, dex, name, greedy), dex, Stopwatch(), showdown=showdown)


def find_target(config: Config, dex: Dex, name: str, greedy: bool) -> AgentSpec:
    """Returns the opponent of an exploiter of `name`: the heuristic, or the run's frozen copy."""
    frozen = name if name in HEURISTICS else str(workspace.target_path(config))
    return find_agent(config, dex, frozen, greedy)


def find_checkpoint(config: Config, dex: Dex, name: str) -> "Checkpoint":
    """Returns an agent's weights, adapted to the current columns, and a specialist's teams."""
    stored = find_stored(config, name)
    mention_other_format(name, stored.format, dex.format)
    is_at_home = stored.format == dex.format
    if stored.teams and not is_at_home:
        _mention_team_left_behind(name, stored.format)
    return stored.of(stored.network(dex), teams=stored.teams if is_at_home else ())


def find_stored(config: Config, name: str) -> "Checkpoint":
    """Returns a neural agent's whole checkpoint, as stored."""
    if name.startswith(SEARCH):
        raise UserError(
            f"{name} is a way of playing, with no weights of its own. Leave out {SEARCH}"
        )
    run, _, which = name.rpartition("/")
    is_alias = which in _HOW_TO_MAKE and (name == "latest" or not Path(name).is_file())
    is_shipped = name in (PRETRAINED, PEOPLE)
    if not (is_alias or is_shipped or name.startswith(HUB) or Path(name).exists()):
        raise UserError(
            f"There is no agent or checkpoint named {name!r}. The agents are "
            f"{', '.join(HEURISTICS)}, {PRETRAINED}, {PEOPLE}, latest, best, RUN/latest, "
            "RUN/best, hf:OWNER/NAME, module:attribute, the path of a checkpoint or an export, or "
            "search:AGENT."
        )
    # Imported here so that heuristics can be compared without waiting for torch.
    from vgc_rl.policy.export import DESCRIPTION, PEOPLE_FOLDER, PRETRAINED_FOLDER
    from vgc_rl.runtime import checkpoints, hub

    if name.startswith(HUB):
        checkpoint = hub.download(name.removeprefix(HUB))
    elif is_alias:
        home = workspace.named_run(config, run) if run else config
        found = checkpoints.load_best(home) if which == "best" else checkpoints.load_latest(home)
        if found is None:
            path = workspace.best_checkpoint(home) if which == "best" else home.checkpoint_path
            raise UserError(f"`{name}` is {path}, which does not exist yet. {_HOW_TO_MAKE[which]}")
        checkpoint = found
    else:
        path = Path(name)
        if is_shipped and not (path.is_file() or (path / DESCRIPTION).exists()):
            path = PEOPLE_FOLDER if name == PEOPLE else PRETRAINED_FOLDER
        checkpoint = checkpoints.load_path(path, name)
    checkpoints.require_trusted(checkpoint, config)
    extra_features_of(checkpoint.architecture)
    return checkpoint

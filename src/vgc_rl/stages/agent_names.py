"""Finds the agent that a name stands for."""

from pathlib import Path
from typing import TYPE_CHECKING

from vgc_rl.agents.roster import HEURISTICS, AgentSpec, NeuralSpec, SearchSpec
from vgc_rl.config import PLUG_IN_NAME, Config
from vgc_rl.errors import UserError
from vgc_rl.plug_ins import load_function
from vgc_rl.policy.architecture import extra_features_of
from vgc_rl.stages import workspace
from vgc_rl.stages.setting import Setting

if TYPE_CHECKING:
    from vgc_rl.policy.checkpoint import Checkpoint

HUB, SEARCH = "hf:", "search:"
PRETRAINED, PRETRAINED_FORMAT = "pretrained", "gen9championsvgc2026regmb"

_HOW_TO_MAKE = {
    "latest": f"Train one with `vgc-rl run`, or try `{PRETRAINED}`.",
    "best": "Training chooses it at its evaluations, unless eval_battles=0.",
}


def is_neural(name: str) -> bool:
    is_own = PLUG_IN_NAME.fullmatch(name) and not (
        name.startswith((HUB, SEARCH)) or Path(name).is_file()
    )
    return not (name in HEURISTICS or is_own)


def ready_agent(config: Config) -> str:
    """For a command that is about teams, and should not have to wait for training."""
    return PRETRAINED if config.base_format == PRETRAINED_FORMAT else "latest"


def find_agent(setting: Setting, name: str, greedy: bool) -> AgentSpec:
    if name.startswith(SEARCH):
        config, inner = setting.config, name.removeprefix(SEARCH)
        network = find_agent(setting, inner, greedy)
        if not isinstance(network, NeuralSpec):
            raise UserError(f"Search needs a network's policy and value, which {inner} is not.")
        if not (config.search_outcomes or config.search_seconds):
            raise UserError("Search needs a budget: set search_outcomes or search_seconds.")
        return SearchSpec(network, config.search_outcomes, config.search_seconds)
    if is_neural(name):
        return NeuralSpec(find_checkpoint(setting, name).to_bytes(), greedy)
    if name not in HEURISTICS:
        load_function(name)
    return name


def find_target(setting: Setting, name: str, greedy: bool) -> AgentSpec:
    """What an exploiter of `name` meets: the heuristic itself, or the run's frozen copy."""
    frozen = name if name in HEURISTICS else str(workspace.target_path(setting.config))
    return find_agent(setting, frozen, greedy)


def find_checkpoint(setting: Setting, name: str) -> "Checkpoint":
    """A neural agent's weights alone, laid out for today's columns."""
    stored = find_stored(setting, name)
    return stored.of(stored.network(setting.dex))


def find_stored(setting: Setting, name: str) -> "Checkpoint":
    """All that is stored of a neural agent."""
    if name.startswith(SEARCH):
        raise UserError(
            f"{name} is a way of playing, with no weights of its own. Leave out {SEARCH}"
        )
    run, _, which = name.rpartition("/")
    is_alias = which in _HOW_TO_MAKE and (name == "latest" or not Path(name).is_file())
    if not (is_alias or name == PRETRAINED or name.startswith(HUB) or Path(name).exists()):
        raise UserError(
            f"There is no agent or checkpoint named {name!r}. The agents are "
            f"{', '.join(HEURISTICS)}, {PRETRAINED}, latest, best, RUN/latest, RUN/best, "
            "hf:OWNER/NAME, module:attribute, the path of a checkpoint or an export, or "
            "search:AGENT."
        )
    # Imported here so that heuristics can be compared without waiting for torch.
    from vgc_rl.policy.checkpoint import Checkpoint
    from vgc_rl.policy.export import DESCRIPTION, PRETRAINED_FOLDER, read_export
    from vgc_rl.stages import hub
    from vgc_rl.stages.models import require_playable

    if name.startswith(HUB):
        checkpoint = hub.download(name.removeprefix(HUB))
    elif is_alias:
        checkpoint = _of_a_run(setting, name, run, which)
    else:
        path = Path(name)
        if name == PRETRAINED and not (path.is_file() or (path / DESCRIPTION).exists()):
            path = PRETRAINED_FOLDER
        checkpoint = read_export(path, name) if path.is_dir() else Checkpoint.load(path)
    require_playable(checkpoint, setting.config)
    extra_features_of(checkpoint.architecture)
    return checkpoint


def _of_a_run(setting: Setting, name: str, run: str, which: str) -> "Checkpoint":
    from vgc_rl.policy.checkpoint import Checkpoint
    from vgc_rl.stages.run_state import load_latest

    config = workspace.named_run(setting.config, run) if run else setting.config
    path = config.checkpoint_path if which == "latest" else workspace.best_checkpoint(config)
    if which == "latest":
        checkpoint = load_latest(config)
    else:
        checkpoint = Checkpoint.load(path) if path.exists() else None
    if checkpoint is None:
        raise UserError(f"`{name}` is {path}, which does not exist yet. {_HOW_TO_MAKE[which]}")
    return checkpoint

"""Finds the agent that a name stands for."""

from pathlib import Path
from typing import TYPE_CHECKING

from vgc_rl.agents.roster import HEURISTICS, AgentSpec, NeuralSpec
from vgc_rl.errors import UserError
from vgc_rl.stages import workspace
from vgc_rl.stages.setting import Setting

if TYPE_CHECKING:
    from vgc_rl.policy.checkpoint import Checkpoint


def find_agent(setting: Setting, name: str, greedy: bool) -> AgentSpec:
    if name in HEURISTICS:
        return name
    return NeuralSpec(find_checkpoint(setting, name).to_bytes(), greedy)


def find_target(setting: Setting, name: str, greedy: bool) -> AgentSpec:
    """What an exploiter of `name` meets: the heuristic itself, or the run's frozen copy."""
    frozen = name if name in HEURISTICS else str(workspace.target_path(setting.config))
    return find_agent(setting, frozen, greedy)


def find_checkpoint(setting: Setting, name: str) -> "Checkpoint":
    """A neural agent's weights alone, laid out for today's columns."""
    run, _, which = name.rpartition("/")
    is_alias = which in ("latest", "best") and (name == "latest" or not Path(name).is_file())
    if not is_alias and not Path(name).is_file():
        raise UserError(
            f"There is no agent or checkpoint named {name!r}. The agents are "
            f"{', '.join(HEURISTICS)}, latest, best, RUN/latest, RUN/best, or a checkpoint's path."
        )
    # Imported here so that heuristics can be compared without waiting for torch.
    from vgc_rl.policy.checkpoint import Checkpoint
    from vgc_rl.stages.run_state import load_latest

    checkpoint: Checkpoint | None
    if is_alias:
        config = workspace.named_run(setting.config, run) if run else setting.config
        path = config.checkpoint_path if which == "latest" else workspace.best_checkpoint(config)
        if which == "latest":
            checkpoint = load_latest(config)
        else:
            checkpoint = Checkpoint.load(path) if path.exists() else None
        if checkpoint is None:
            raise UserError(f"`{name}` is {path}, which does not exist yet. {_HOW_TO_MAKE[which]}")
    else:
        checkpoint = Checkpoint.load(Path(name))
    if checkpoint.format != setting.dex.format:
        raise UserError(
            f"{name} was trained for {checkpoint.format}, not {setting.dex.format}. Add "
            f"--set format={checkpoint.format}."
        )
    return Checkpoint.of(checkpoint.network(setting.dex))


_HOW_TO_MAKE = {
    "latest": "Train one with `vgc-rl run`.",
    "best": "Training chooses it at its evaluations, unless eval_battles=0.",
}

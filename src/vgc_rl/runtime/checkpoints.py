"""Reads a workspace's checkpoints, and checks that they may be played."""

import logging
from dataclasses import replace
from pathlib import Path

from vgc_rl.config import Config
from vgc_rl.errors import DamagedFileError, UserError
from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.policy.export import read_export
from vgc_rl.runtime import workspace

_SAVED_BY_USER = {"saved_by": "Agent.save"}

log = logging.getLogger(__name__)


def load_latest(config: Config) -> Checkpoint | None:
    """Loads the checkpoint, or the previous one if it is damaged. None if it does not exist."""
    current, previous = config.checkpoint_path, workspace.previous_checkpoint(config)
    try:
        return Checkpoint.load(current) if current.exists() else None
    except DamagedFileError as error:
        way_out = "Restore it from a copy, or start anew with `vgc-rl train --fresh`."
        if not previous.exists():
            raise DamagedFileError(f"{error} There is no earlier one. {way_out}") from error
        try:
            checkpoint = Checkpoint.load(previous)
        except DamagedFileError as second:
            raise DamagedFileError(f"{error} {second} {way_out}") from error
        log.warning("%s Falling back to the save before it, %s.", error, previous)
        return checkpoint


def load_best(config: Config) -> Checkpoint | None:
    path = workspace.best_checkpoint(config)
    return Checkpoint.load(path) if path.exists() else None


def load_path(path: Path, source: str) -> Checkpoint:
    """Loads a checkpoint file or an export folder. `source` is the name that the user gave."""
    return read_export(path, source) if path.is_dir() else Checkpoint.load(path)


def save_agent(agent: Checkpoint, path: Path) -> None:
    """Saves `agent`. It overwrites an earlier `Agent.save` file, but refuses any other file."""
    try:
        is_free = not path.exists() or Checkpoint.load(path).origin == _SAVED_BY_USER
    except UserError:
        is_free = False
    if not is_free:
        raise UserError(
            f"{path} is not an agent that `save` wrote. Remove it, or give another path."
        )
    replace(agent, origin=_SAVED_BY_USER).save(path)


def require_format(checkpoint: Checkpoint, config: Config) -> None:
    if checkpoint.format != config.base_format:
        raise UserError(
            f"{checkpoint.source} was trained for {checkpoint.format}, not {config.base_format}. "
            f"Add --set format={checkpoint.format}."
        )


def require_trusted(checkpoint: Checkpoint, config: Config) -> None:
    """Refuses a checkpoint that needs code which the user's own settings do not name."""
    for key, code in checkpoint.architecture.code.items():
        if code != getattr(config, key):
            raise UserError(
                f"{checkpoint.source} needs the code {code!r}. If you have that code and trust it, "
                f"set {key} to its name."
            )

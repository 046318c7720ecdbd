"""Decides which files belong to a run, and moves aside other files that it would overwrite.

A path does not prove ownership, since settings change and people copy files. So each snapshot and
each folder of curves records the run that wrote it.
"""

import logging
import shutil
from pathlib import Path
from typing import Any

import torch

from vgc_rl.config import Config
from vgc_rl.errors import UserError
from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.reporting.run_record import RECORD_PATTERN, recorded_runs
from vgc_rl.runtime import workspace
from vgc_rl.runtime.archive import move_into, new_archive

_RUN_DIR_FILES = (
    "events.out.tfevents.*",
    "elo",
    "traces",
    "failed_battles",
    "export",
    "watched",
    "report.html",
    "ratings.png",
    "training.log",
    RECORD_PATTERN,  # Moved last, since it records which run owns the other files.
)

log = logging.getLogger(__name__)


def signature(config: Config, run_id: str | None) -> dict[str, str | None]:
    """Returns a snapshot's `origin`. It includes the path, since a copied run keeps its id."""
    return {"run_id": run_id, "checkpoint_path": config.checkpoint_path.as_posix()}


def run_id_of(checkpoint: Checkpoint | None) -> str | None:
    return checkpoint.training["run_id"] if checkpoint and checkpoint.training else None


def snapshots_of(checkpoint: Checkpoint | None) -> set[str]:
    training = checkpoint and checkpoint.training
    return set(training["pool"]["snapshots"]) if training else set()


def readable(path: Path) -> Checkpoint | None:
    """Returns the checkpoint, or None if it is missing or unreadable, so its owner is unknown."""
    try:
        return Checkpoint.load(path)
    except UserError:
        return None


def origin_of(snapshot: Path) -> dict[str, Any] | None:
    """Returns its `origin`: None if unreadable, and empty for an old snapshot with no signature."""
    checkpoint = readable(snapshot)
    return checkpoint.origin if checkpoint else None


def missing_members(config: Config, checkpoint: Checkpoint) -> list[str]:
    """Returns the pool members whose files are missing or were written by another run."""
    training, own = checkpoint.training, (None, run_id_of(checkpoint))
    members = [*training["pool"]["seeds"], *training["pool"]["snapshots"]] if training else []
    paths = [config.pool_dir / name for name in members]
    return [
        p.name for p in paths if not p.exists() or (origin_of(p) or {}).get("run_id") not in own
    ]


def require_whole_pool(config: Config, checkpoint: Checkpoint) -> None:
    """Raises if pool members are missing, since the next save would make the loss permanent."""
    if not checkpoint.training or not checkpoint.training["progress"]["episode"]:
        return
    missing, clones = missing_members(config, checkpoint), checkpoint.training["pool"]["seeds"]
    # Some of the clones may have been taken out on purpose.
    if missing and not set(missing) < set(clones):
        settings = checkpoint.config.splitlines()
        then = next((line for line in settings if line.startswith("pool_dir=")), "pool_dir")
        raise UserError(
            f"{config.pool_dir} lacks members of the pool of {checkpoint.source}, which was saved "
            f"with {then}: {', '.join(missing)}. Put that setting or those files back, or go on "
            "without them by `vgc-rl train --forget-missing`."
        )


def claim(config: Config, run_id: str) -> None:
    """Moves to an archive any files that this run would overwrite but did not write itself."""
    previous, best = workspace.previous_checkpoint(config), workspace.best_checkpoint(config)
    path = config.checkpoint_path
    resumed = (readable(path) or readable(previous)) if path.exists() else None
    is_own = {
        previous: _is_earlier_save(readable(previous), resumed),
        best: _is_best_of(readable(best), resumed),
    }
    others = [file for file, own in is_own.items() if not own and file.exists()]
    if others:
        archive = new_archive(path.parent)
        move_into(archive, others)
        log.warning(
            "Moved %s to %s, as files that this run did not write.",
            " and ".join(map(str, others)),
            archive,
        )
    # Old curves record no run id. They are assumed to belong to this run if it is resuming.
    is_resumed = bool(resumed and resumed.training)
    if recorded_runs(config.run_dir) - ({run_id, None} if is_resumed else {run_id}):
        log.warning("Moved another run's curves to %s.", _set_curves_aside(config))


def _is_earlier_save(previous: Checkpoint | None, latest: Checkpoint | None) -> bool:
    if not (previous and previous.training and latest and latest.training):
        return False
    then, now = (save["progress"]["episode"] for save in (previous.training, latest.training))
    return run_id_of(previous) == run_id_of(latest) and bool(then <= now)


def _is_best_of(best: Checkpoint | None, latest: Checkpoint | None) -> bool:
    held = latest and latest.training and latest.training["league"]["best_weights"]
    return bool(best and not best.training and held and has_weights(best, held))


def has_weights(agent: Checkpoint | None, weights: dict[str, torch.Tensor]) -> bool:
    if not agent or agent.weights.keys() != weights.keys():
        return False
    return all(torch.equal(weight, weights[name]) for name, weight in agent.weights.items())


def set_run_aside(config: Config, clones_too: bool) -> None:
    """Move the checkpoints, their snapshots and the curves out of the way. Nothing is deleted."""
    saves = [workspace.previous_checkpoint(config), config.checkpoint_path]
    checkpoints = [path for path in (workspace.best_checkpoint(config), *saves) if path.exists()]
    finished = workspace.finished_checkpoint(config, "*")
    checkpoints += finished.parent.glob(finished.name)
    clones = sorted(config.pool_dir.glob(workspace.CLONE_PATTERN))
    clones += config.pool_dir.glob(workspace.target_path(config).name)
    clones = [path for path in clones if path not in checkpoints]
    if not (checkpoints or (clones and clones_too)):
        return
    snapshots = _own_snapshots(config, [readable(path) for path in saves])
    archive = new_archive(config.checkpoint_path.parent)
    (archive / "pool").mkdir()
    move_into(archive, checkpoints)
    move_into(archive / "pool", snapshots + clones if clones_too else snapshots)
    for path in () if clones_too else clones:
        shutil.copy2(path, archive / "pool")
    log.info("Moved the old run to %s.", archive)
    if checkpoints and _curve_files(config.run_dir):
        log.info("Moved its curves to %s.", _set_curves_aside(config))


def _own_snapshots(config: Config, saves: list[Checkpoint | None]) -> list[Path]:
    named = set[str]().union(*map(snapshots_of, saves))
    signatures = [signature(config, run_id_of(save)) for save in saves]
    paths = sorted(config.pool_dir.glob(workspace.SNAPSHOT_PATTERN))
    origins = {path: origin_of(path) for path in paths}
    return [p for p in paths if origins[p] in signatures or (not origins[p] and p.name in named)]


def _curve_files(run_dir: Path) -> list[Path]:
    """Returns only the known files in `run_dir`, since other settings may put anything there."""
    return [path for pattern in _RUN_DIR_FILES for path in run_dir.glob(pattern)]


def _set_curves_aside(config: Config) -> Path:
    run_dir = config.run_dir.resolve()
    with workspace.sole_curve_writer(config):
        archive = new_archive(run_dir.parent, run_dir.name)
        move_into(archive, _curve_files(run_dir))
    return archive

"""Writes the checkpoint, the run's one point of commitment.

It names the pool's snapshots. Each is written before a checkpoint names it, and deleted only when
neither the checkpoint nor the previous one does. It also holds the weights of `best`, whose own
file is a copy.
"""

import logging
import time
from pathlib import Path

from vgc_rl.errors import DamagedFileError
from vgc_rl.files import write_atomically
from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.stages import workspace
from vgc_rl.stages.run_state import RunState, load_latest
from vgc_rl.stages.setting import Setting

log = logging.getLogger(__name__)


class Saver:
    """Keeps the last finished iteration ready to write, whatever happens to the next one."""

    def __init__(self, setting: Setting) -> None:
        self._setting, self._config = setting, setting.config
        self._unsaved: Checkpoint | None = None
        self._saved_at = time.monotonic()
        self._decisions = self._saved_decisions = 0
        self._best: Checkpoint | None = None
        self._best_on_disk: Checkpoint | None = None

    def hold(self, state: RunState) -> None:
        self._unsaved, self._best = state.to_checkpoint(self._setting), state.league.best
        self._decisions = state.progress.decisions

    @property
    def is_due(self) -> bool:
        every = self._config.save_decisions
        passed_a_multiple = every and self._decisions // every > self._saved_decisions // every
        is_time = time.monotonic() - self._saved_at >= self._config.save_seconds
        return bool(is_time or passed_a_multiple)

    def save(self) -> None:
        if self._unsaved is None:
            return
        path, data = self._config.checkpoint_path, self._unsaved.to_bytes()
        needed = _snapshots_of(self._unsaved)
        if path.exists():
            needed |= self._keep_as_previous(path)
        write_atomically(path, data)
        self._unsaved, self._saved_at = None, time.monotonic()
        self._saved_decisions = self._decisions
        if self._best and self._best is not self._best_on_disk:
            self._best.save(workspace.best_checkpoint(self._config))
            self._best_on_disk = self._best
        for snapshot in self._config.pool_dir.glob(workspace.SNAPSHOT_PATTERN):
            if snapshot.name not in needed and snapshot.stem.partition("_")[2].isdecimal():
                snapshot.unlink()

    def _keep_as_previous(self, path: Path) -> set[str]:
        """A copy, not a move, so that the checkpoint's own path is never empty."""
        data = path.read_bytes()
        try:
            snapshots = _snapshots_of(Checkpoint.from_bytes(data, path))
        except DamagedFileError:
            kept = path.with_name(f"{path.name}.damaged-{time.strftime('%Y%m%d-%H%M%S')}")
            write_atomically(kept, data)
            log.warning("The damaged checkpoint is kept as %s.", kept)
            return _snapshots_of(load_latest(self._config))
        write_atomically(workspace.previous_checkpoint(self._config), data)
        return snapshots


def _snapshots_of(checkpoint: Checkpoint | None) -> set[str]:
    return (
        set(checkpoint.training["pool"]["snapshots"])
        if checkpoint and checkpoint.training
        else set()
    )

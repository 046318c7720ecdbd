"""Writes the checkpoint, which is the run's only commit point.

The checkpoint lists the pool's snapshots. A snapshot is written before any checkpoint lists it. It
is deleted only if it has this run's signature, has left the pool, and is not listed by the previous
checkpoint either. The checkpoint also holds the weights of `best`, whose own file is a copy.
"""

import contextlib
import logging
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from vgc_rl.config import Config
from vgc_rl.errors import DamagedFileError, DivergedError
from vgc_rl.files import write_atomically
from vgc_rl.learning.schedule import Progress
from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.runtime import workspace
from vgc_rl.runtime.archive import keep_copies, write_keeping
from vgc_rl.runtime.interrupts import uninterrupted
from vgc_rl.training.ownership import (
    has_weights,
    origin_of,
    readable,
    run_id_of,
    signature,
    snapshots_of,
)
from vgc_rl.training.run_state import RunState

log = logging.getLogger(__name__)


class Saver:
    """Keeps the last finished iteration ready to write, whatever happens to the next one."""

    def __init__(self, config: Config, teams: str, flush_curves: Callable[[], None]) -> None:
        """`teams` is the training teams' fingerprint."""
        self._config, self._teams, self._flush_curves = config, teams, flush_curves
        self._unsaved: Checkpoint | None = None
        self._saved_at = time.monotonic()
        self._held, self._saved_decisions = Progress(), 0
        self._best: Checkpoint | None = None
        self._best_on_disk: Checkpoint | None = None
        self._members = snapshots_of(readable(workspace.previous_checkpoint(config)))
        """Every snapshot that is known to have been in this run's pool."""

    @contextlib.contextmanager
    def guarding(self, state: RunState) -> Iterator[None]:
        """Save before the block and after it, however it ends."""
        try:
            self._keep_finished(state)
            self.hold(state)
            self.save()  # At once, so that no snapshot exists without a checkpoint.
            yield
        except FloatingPointError as error:
            raise DivergedError(
                f"Training diverged: {error}. The last good state is saved; lower lr and go on."
            ) from error
        finally:
            self.save()
            path, iteration = self._config.checkpoint_path, self._held.iteration
            log.info("Saved %s after iteration %d.", path, iteration)

    def hold(self, state: RunState) -> None:
        self._unsaved = state.to_checkpoint(self._config, self._teams)
        best = state.standings.best
        self._held, self._best = replace(state.progress), best and best.agent
        self._members.update(state.pool.snapshots)

    @property
    def is_due(self) -> bool:
        every = self._config.save_decisions
        passed_a_multiple = every and self._held.decisions // every > self._saved_decisions // every
        is_time = time.monotonic() - self._saved_at >= self._config.save_seconds
        return bool(is_time or passed_a_multiple)

    @uninterrupted()
    def save(self) -> None:
        self._flush_curves()  # First, so that the curves never end before the checkpoint.
        if self._unsaved is None:
            return
        path, data = self._config.checkpoint_path, self._unsaved.to_bytes()
        needed, own = snapshots_of(self._unsaved), signature(self._config, run_id_of(self._unsaved))
        if path.exists():
            needed |= self._keep_as_previous(path)
        write_atomically(path, data)
        self._unsaved, self._saved_at = None, time.monotonic()
        self._saved_decisions = self._held.decisions
        if self._best and self._best is not self._best_on_disk:
            self._best.save(workspace.best_checkpoint(self._config))
            self._best_on_disk = self._best
        for retired in (self._config.pool_dir / name for name in self._members - needed):
            if origin_of(retired) == own:
                retired.unlink()
        self._members = needed

    def _keep_finished(self, state: RunState) -> None:
        """Saves a copy of a finished run's agent, since further training can weaken it."""
        iteration = state.progress.iteration
        if iteration and state.finished_at == iteration:
            path, agent = (
                workspace.finished_checkpoint(self._config, iteration),
                state.policy(self._config),
            )
            if not has_weights(readable(path), agent.weights):
                write_keeping(path.parent, {path.name: agent.to_bytes()})
            log.info("The agent of iteration %d is kept as %s.", iteration, path)

    def _keep_as_previous(self, path: Path) -> set[str]:
        """Backs up the checkpoint at `path`, and returns the snapshots that the backup needs.

        It copies the file rather than moving it, so that there is always a checkpoint at `path`.
        """
        data, previous = path.read_bytes(), workspace.previous_checkpoint(self._config)
        try:
            checkpoint = Checkpoint.from_bytes(data, path)
        except DamagedFileError:
            kept = path.with_name(f"{path.name}.damaged-{time.strftime('%Y%m%d-%H%M%S')}")
            write_keeping(kept.parent, {kept.name: data})
            log.warning("The damaged checkpoint is kept as %s.", kept)
            return snapshots_of(readable(previous))
        if checkpoint.training:
            write_atomically(previous, data)
        else:  # An agent with no training state, which the user put there to train from.
            keep_copies([path])
        return snapshots_of(checkpoint)

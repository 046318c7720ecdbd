"""Starts training, for the `run` and `train` commands and for `vgc_rl.train` alike."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass

from vgc_rl.config.file import GivenSettings
from vgc_rl.config.resuming import ConfigFiles
from vgc_rl.runtime.context import RunContext, open_context
from vgc_rl.sharing.export import publish_latest
from vgc_rl.training import pipeline, train_loop
from vgc_rl.training.forked_runs import ForkedRun, open_forked_run
from vgc_rl.training.monitor import Callback
from vgc_rl.training.remembered import settings_of_run


@dataclass(frozen=True)
class Run:
    """A run that is ready to train. `started` and `deadline` are `time.monotonic()` values."""

    context: RunContext
    name: str | None
    """The name of a forked run, or None for the main run."""
    _fresh: bool
    _files: ConfigFiles

    def all_stages(self, started: float, minutes: float, callback: Callback | None = None) -> None:
        if pipeline.run(self.context, started, minutes, self._fresh, self._files, callback):
            publish_latest(self.context)

    def ppo(
        self, deadline: float, forget_missing: bool = False, callback: Callback | None = None
    ) -> None:
        if train_loop.train(
            self.context,
            deadline,
            self._fresh,
            forget_missing=forget_missing,
            config_files=self._files,
            callback=callback,
        ):
            publish_latest(self.context)


@contextlib.contextmanager
def open_run(given: GivenSettings, fresh: bool, fork: ForkedRun | None = None) -> Iterator[Run]:
    """Opens the main run, or the forked run that `fork` describes."""
    name = fork.run_name(given.config()) if fork else None
    defaults = fork.defaults(given.config()) if fork else None
    settings, files = settings_of_run(given, name, fresh, specialist_defaults=defaults)
    with open_context(settings) as context:
        if fork:
            settings = open_forked_run(settings, given, context.dex, fork, fresh)
            context, fresh = context.for_run(settings), False
        yield Run(context, name, fresh, files)

"""The cores that this process may really use."""

import contextlib
import gc
import os
from collections.abc import Iterator

import loky


def usable_cores() -> int:
    """A container often shows all of the host's cores, yet is granted the time of only a few."""
    return int(loky.cpu_count())


def let_idle_threads_sleep() -> None:
    """Else the learner's would spin on the workers' cores. It must come before torch loads."""
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


def collect_garbage_seldom() -> None:
    """Battles make many short-lived objects and few cycles."""
    gc.set_threshold(50_000, 20, 100)


@contextlib.contextmanager
def garbage_collection_paused() -> Iterator[None]:
    """The same gain in a user's process, whose thresholds are not ours to change."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()

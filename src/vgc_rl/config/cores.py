"""Counts the usable CPU cores, and tunes threading and garbage collection."""

import contextlib
import gc
import os
from collections.abc import Iterator

import loky


def usable_cores() -> int:
    """Returns the number of cores, respecting a container's CPU quota."""
    return int(loky.cpu_count())


def let_idle_threads_sleep() -> None:
    """Stops idle OpenMP threads spinning on the workers' cores. Call before importing torch."""
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


def collect_garbage_seldom() -> None:
    """Raises the GC thresholds, since battles make many short-lived objects and few cycles."""
    gc.set_threshold(50_000, 20, 100)


@contextlib.contextmanager
def garbage_collection_paused() -> Iterator[None]:
    """Disables the GC in the block. For a user's process, whose thresholds we must not change."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()

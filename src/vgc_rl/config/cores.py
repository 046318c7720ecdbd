"""The cores that this process may really use."""

import os

import loky


def usable_cores() -> int:
    """A container often shows all of the host's cores, yet is granted the time of only a few."""
    return int(loky.cpu_count())


def let_idle_threads_sleep() -> None:
    """Else the learner's would spin on the workers' cores. It must come before torch loads."""
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

"""The cores that this process may really use."""

import math
import os
from collections.abc import Iterator
from pathlib import Path


def usable_cores(root: Path = Path("/")) -> int:
    """A container often shows all of the host's cores, yet is granted the time of only a few."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min([allowed or 1, *(math.ceil(quota) for quota in _quotas(root))])


def let_idle_threads_sleep() -> None:
    """Else the learner's would spin on the workers' cores. It must come before torch loads."""
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


def _quotas(root: Path) -> Iterator[float]:
    """The limits, in cores, of this process's Linux control group and of those above it."""
    groups = root / "sys/fs/cgroup"
    limits = [_words(groups / "cpu/cpu.cfs_quota_us") + _words(groups / "cpu/cpu.cfs_period_us")]
    for entry in _words(root / "proc/self/cgroup"):
        if entry.startswith("0::/"):
            group = Path(entry.removeprefix("0::/"))
            limits += [_words(groups / each / "cpu.max") for each in (group, *group.parents)]
    for limit in limits:
        if len(limit) == 2 and all(word.isdecimal() for word in limit):  # Else "max", or -1.
            yield int(limit[0]) / int(limit[1])


def _words(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").split() if os.access(path, os.R_OK) else []

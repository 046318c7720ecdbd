"""The base class of the backends that run jobs."""

import logging
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Self, TypeVar

from vgc_rl.errors import RunError
from vgc_rl.rollout.jobs import Job

ATTEMPTS = 4

ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
"""Environment variables that limit a worker to one thread, since the workers fill the cores."""

Result = TypeVar("Result")

log = logging.getLogger(__name__)


class Backend(ABC):
    restarts = 0
    dropped_battles = 0

    @property
    @abstractmethod
    def count(self) -> int:
        """How many jobs can run at once, as of now."""

    @abstractmethod
    def start(self, job: Job[Result]) -> Callable[[], Result]:
        """Begin the job when a worker is free. Calling the result waits for it."""

    @abstractmethod
    def close(self) -> None: ...

    def map(self, jobs: Iterable[Job[Result]]) -> Iterator[Result]:
        return in_order(map(self.start, jobs), self)

    def _note_loss(self, job: Job[Any], cause: str, attempt: int) -> None:
        """Records a lost worker, and raises on the last attempt. `attempt` counts from 1."""
        self.restarts += 1
        self.dropped_battles += job.battles
        if attempt >= ATTEMPTS:
            raise RunError(f"A worker failed {ATTEMPTS} times running on the same job:\n{cause}")
        log.warning(
            "Replacing a worker; its %d battles are dropped and played again. %s",
            job.battles,
            cause.splitlines()[-1],
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def in_order(starts: Iterable[Callable[[], Result]], backend: Backend) -> Iterator[Result]:
    """Yields the results in order. `starts` is advanced only shortly before a worker is free."""
    pending: deque[Callable[[], Result]] = deque()
    for wait in starts:
        pending.append(wait)
        if len(pending) > backend.count + 1:
            yield pending.popleft()()
    while pending:
        yield pending.popleft()()

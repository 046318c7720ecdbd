"""Adds up the time spent in each phase of some work."""

import contextlib
import time
from collections import defaultdict
from collections.abc import Iterator


class Stopwatch:
    def __init__(self) -> None:
        self.seconds: defaultdict[str, float] = defaultdict(float)

    @contextlib.contextmanager
    def __call__(self, phase: str) -> Iterator[None]:
        start = time.perf_counter()
        try:
            yield
        finally:
            self.seconds[phase] += time.perf_counter() - start

    def reassign(self, seconds: float, source: str, phase: str) -> None:
        self.seconds[source] -= seconds
        self.seconds[phase] += seconds

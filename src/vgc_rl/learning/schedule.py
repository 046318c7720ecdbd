"""How far along a run is, and what follows from that."""

import math
import time
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from vgc_rl.config import Config

DEFAULT_HORIZON = 2000
"""Iterations that the schedule spans when nothing else gives a length."""
WARMUP_SHARE = 0.25


@dataclass
class Progress:
    iteration: int = 0
    battles: int = 0
    decisions: int = 0
    seconds: float = 0.0

    @classmethod
    def from_stored(cls, episode: int = 0, **others: Any) -> Self:
        """A checkpoint calls the iteration `episode`."""
        return cls(episode, **others)

    def to_stored(self) -> dict[str, Any]:
        stored = asdict(self)
        return {"episode": stored.pop("iteration"), **stored}

    def after(self, battles: int, decisions: int) -> Self:
        """One more iteration, of that size."""
        return replace(
            self,
            iteration=self.iteration + 1,
            battles=self.battles + battles,
            decisions=self.decisions + decisions,
        )

    def limit_reached(self, config: Config) -> str | None:
        """The key of the limit, if the run has got to one."""
        if self.iteration >= (config.num_episodes or math.inf):
            return "num_episodes"
        return "max_decisions" if self.decisions >= (config.max_decisions or math.inf) else None


class RunClock:
    """A run's training time, earlier commands included. `deadline` is a `time.monotonic()`."""

    def __init__(self, seconds_done: float, deadline: float) -> None:
        self._origin, self._deadline = time.monotonic() - seconds_done, deadline
        self.total_seconds = deadline - self._origin if deadline < math.inf else None

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._origin

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()


@dataclass(frozen=True)
class Schedule:
    config: Config
    total_seconds: float | None
    """The run's training time once the time budget is spent, earlier commands included."""

    def share_done(self, done: Progress) -> float:
        config = self.config
        counts = (done.iteration, config.num_episodes), (done.decisions, config.max_decisions)
        if shares := [count / limit for count, limit in counts if limit]:
            return min(1.0, max(shares))
        if self.total_seconds is None:
            return min(1.0, done.iteration / DEFAULT_HORIZON)
        return min(1.0, done.seconds / self.total_seconds) if self.total_seconds > 0 else 1.0

    def learning_rate(self, done: Progress) -> float:
        start = self.config.lr
        return start + (min(self.config.min_lr, start) - start) * self.share_done(done)

    def is_warming_up(self, done: Progress) -> bool:
        """`done` counts the iteration in question."""
        return (
            done.iteration <= self.config.warmup_episodes and self.share_done(done) <= WARMUP_SHARE
        )

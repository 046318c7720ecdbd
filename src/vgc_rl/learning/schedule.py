"""A run's progress, its clock and its learning-rate schedule."""

import math
import time
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from vgc_rl.config import Config

DEFAULT_HORIZON = 2000
"""Iterations that the schedule spans when nothing else gives a length."""
WARMUP_SHARE = 0.25
CLIMB_FACTOR, CLIMB_STEP = 1.2, 0.004
"""Limit how fast the learning rate climbs: at the default rates, by a fifth per iteration."""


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
        """Returns the progress after one more iteration of that size."""
        return replace(
            self,
            iteration=self.iteration + 1,
            battles=self.battles + battles,
            decisions=self.decisions + decisions,
        )

    def limit_reached(self, config: Config) -> str | None:
        """Returns the name of the setting whose limit the run has reached, or None."""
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


@dataclass
class Schedule:
    """The learning rate falls in a straight line to `min_lr` at the end of the run.

    If the run's length changes, the rate does not jump. It falls from its current value, or climbs
    gradually to the new line.
    """

    height: float = 1.0
    """Where the next iteration's rate lies, from 0 at `min_lr` to 1 at `lr`."""
    total_seconds: float | None = None
    """The training time at which the time budget runs out, earlier commands included."""

    @classmethod
    def at_rate(cls, config: Config, rate: float) -> Self:
        span = config.lr - config.min_lr
        return cls(min(1.0, max(0.0, (rate - config.min_lr) / span)) if span > 0 else 1.0)

    def learning_rate(self, config: Config) -> float:
        least = min(config.min_lr, config.lr)
        return least + (config.lr - least) * self.height

    def is_warming_up(self, config: Config, done: Progress) -> bool:
        """Whether only the value head should train. `done` includes the iteration in question."""
        is_early = self._share_done(config, done) <= WARMUP_SHARE
        return is_early and done.iteration <= config.warmup_episodes

    def advance(self, config: Config, before: Progress, after: Progress) -> None:
        was_left, left = (1 - self._share_done(config, done) for done in (before, after))
        falling = self.height * left / was_left if was_left else 0.0
        climbing = min(left, self.height * CLIMB_FACTOR + CLIMB_STEP)
        self.height = max(falling, climbing)
        if self.total_seconds is not None and after.seconds >= self.total_seconds:
            self.total_seconds = None

    def _share_done(self, config: Config, done: Progress) -> float:
        counts = (done.iteration, config.num_episodes), (done.decisions, config.max_decisions)
        if shares := [count / limit for count, limit in counts if limit]:
            return min(1.0, max(shares))
        if self.total_seconds is None:
            return min(1.0, done.iteration / DEFAULT_HORIZON)
        return min(1.0, done.seconds / self.total_seconds) if self.total_seconds > 0 else 1.0

"""How far along a run is, and what follows from that."""

import math
from dataclasses import dataclass

from vgc_rl.config import Config

DEFAULT_HORIZON = 2000
"""Iterations that the schedule spans when nothing else gives a length."""
WARMUP_SHARE = 0.25


@dataclass
class Progress:
    episode: int = 0
    battles: int = 0
    decisions: int = 0
    seconds: float = 0.0

    def limit_reached(self, config: Config) -> str | None:
        """The key of the limit, if the run has got to one."""
        if self.episode >= (config.num_episodes or math.inf):
            return "num_episodes"
        return "max_decisions" if self.decisions >= (config.max_decisions or math.inf) else None


@dataclass(frozen=True)
class Schedule:
    config: Config
    total_seconds: float | None
    """The run's training time once the time budget is spent, earlier commands included."""

    def share_done(self, done: Progress) -> float:
        config = self.config
        counts = (done.episode, config.num_episodes), (done.decisions, config.max_decisions)
        if shares := [count / limit for count, limit in counts if limit]:
            return min(1.0, max(shares))
        if self.total_seconds is None:
            return min(1.0, done.episode / DEFAULT_HORIZON)
        return min(1.0, done.seconds / self.total_seconds) if self.total_seconds > 0 else 1.0

    def learning_rate(self, done: Progress) -> float:
        start = self.config.lr
        return start + (min(self.config.min_lr, start) - start) * self.share_done(done)

    def is_warming_up(self, done: Progress) -> bool:
        """`done` counts the iteration in question."""
        return done.episode <= self.config.warmup_episodes and self.share_done(done) <= WARMUP_SHARE

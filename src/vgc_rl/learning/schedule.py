"""How far along a run is, and what follows from that."""

from dataclasses import dataclass

from vgc_rl.config import Config

DEFAULT_HORIZON = 2000
"""Iterations that the schedule spans when nothing else gives a length."""
WARMUP_SHARE = 0.25


@dataclass(frozen=True)
class Schedule:
    config: Config
    total_seconds: float | None
    """The run's training time once the time budget is spent, earlier commands included."""

    def progress(self, episode: int, seconds: float) -> float:
        """From 0 to 1, after `episode` iterations and `seconds` of training."""
        if self.config.num_episodes is None and self.total_seconds is not None:
            return min(1.0, seconds / self.total_seconds) if self.total_seconds > 0 else 1.0
        return min(1.0, episode / (self.config.num_episodes or DEFAULT_HORIZON))

    def learning_rate(self, episode: int, seconds: float) -> float:
        start = self.config.lr
        return start + (min(self.config.min_lr, start) - start) * self.progress(episode, seconds)

    def is_warming_up(self, episode: int, seconds: float) -> bool:
        """For the iteration after `episode`, whose collection ends at `seconds`."""
        within_share = self.progress(episode + 1, seconds) <= WARMUP_SHARE
        return episode < self.config.warmup_episodes and within_share

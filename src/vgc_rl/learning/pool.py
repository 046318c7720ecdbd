"""The opponent pool: its members, and the sampling of the next opponent."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

OLD_SCORE_WEIGHT = 50
"""A member's earlier score counts as this many battles against new results."""
LEAST_WEIGHT = 0.02


def opponent_weights(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    """Returns sampling probabilities from the learner's win rates: harder members are likelier."""
    weights = (1 - scores) ** 2 + LEAST_WEIGHT
    return weights / float(weights.sum())


@dataclass
class Pool:
    clones: list[str] = field(default_factory=list)
    snapshots: list[str] = field(default_factory=list)
    """Oldest first."""
    scores: dict[str, float] = field(default_factory=dict)
    """The learner's recent win rate against each member that it has met."""

    @classmethod
    def from_stored(cls, seeds: Sequence[str] = (), **others: Any) -> Self:
        """A checkpoint calls the clones `seeds`."""
        return cls(list(seeds), **others)

    def to_stored(self) -> dict[str, Any]:
        return {"seeds": self.clones[:], "snapshots": self.snapshots[:], "scores": {**self.scores}}

    @property
    def members(self) -> list[str]:
        return self.clones + self.snapshots

    def draw(self, rng: np.random.Generator) -> str:
        scores = np.array([self.scores.get(name, 0.5) for name in self.members])
        return self.members[rng.choice(len(scores), p=opponent_weights(scores))]

    def record(self, name: str, results: Sequence[float]) -> None:
        """`results` are the learner's: 1 for a win, 0.5 for a tie, 0 for a loss."""
        if results:
            trust = len(results) / (len(results) + (OLD_SCORE_WEIGHT if name in self.scores else 2))
            earlier = self.scores.get(name, 0.5)
            self.scores[name] = earlier + trust * (sum(results) / len(results) - earlier)

    def add_snapshot(self, name: str, capacity: int) -> None:
        """Adds a snapshot. A full pool drops its easiest older snapshot, and never a clone."""
        self.snapshots.append(name)
        while len(self.snapshots) > capacity:
            self.remove(max(self.snapshots[:-1], key=lambda old: self.scores.get(old, 0.5)))

    def remove(self, name: str) -> None:
        (self.clones if name in self.clones else self.snapshots).remove(name)
        self.scores.pop(name, None)

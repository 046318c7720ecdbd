"""Statistics of search: its time per decision, and its fall-backs to the policy."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from statistics import median
from typing import Any, Self

from vgc_rl.agents.seat import SearchNote


@dataclass
class SearchTally:
    seconds: list[float] = field(default_factory=list)
    fallbacks: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of_all(cls, tallies: Iterable["SearchTally"]) -> Self:
        total = cls()
        for tally in tallies:
            total.seconds += tally.seconds
            total.fallbacks += tally.fallbacks
        return total

    def add(self, notes: Iterable[SearchNote]) -> None:
        for note in notes:
            self.seconds.append(note.seconds)
            self.fallbacks.update([note.fallback] if note.fallback else [])

    def as_json(self) -> dict[str, Any]:
        return {
            "decisions": len(self.seconds),
            "median_seconds": median(self.seconds),
            "longest_seconds": max(self.seconds),
            "fallbacks": dict(self.fallbacks.most_common()),
        }

    def describe(self) -> Iterator[str]:
        if self.seconds:
            yield (
                f"Search took a median of {median(self.seconds):.2f} s over {len(self.seconds):,} "
                f"decisions, and fell back to the policy in {self.fallbacks.total():,}."
            )
        for reason, count in self.fallbacks.most_common():
            yield f"{count:>7}  {reason}"

"""One agent's wins and losses against another."""

from collections import Counter
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from vgc_rl.errors import UserError
from vgc_rl.evaluation.ratings import Result
from vgc_rl.reporting.intervals import wilson_interval
from vgc_rl.reporting.search_tally import SearchTally
from vgc_rl.rollout.blunder_tally import BlunderTally
from vgc_rl.rollout.jobs import Outcome

A, B = "A", "B"
"""The two agents' names in a match."""


@dataclass
class MatchScore:
    """Results from A's side. A battle cut at the turn limit is a tie; a failed one is an error."""

    wins: int = 0
    losses: int = 0
    ties: int = 0
    invalid_choices: int = 0
    errors: int = 0
    search: SearchTally = field(default_factory=SearchTally, compare=False)
    """Search statistics, for both agents combined."""
    stand_ins: Counter[str] = field(default_factory=Counter, compare=False)
    """By agent: the answers that were not legal, and were replaced."""
    blunders: dict[str, BlunderTally] = field(default_factory=dict, compare=False)
    """Each agent's blunders. Empty unless they were counted."""

    def add(self, outcome: Outcome) -> None:
        for notes in outcome.searches:
            self.search.add(notes)
        for name, count in zip(outcome.match.players, outcome.stand_ins, strict=True):
            self.stand_ins[name] += count
        for name, tally in zip(outcome.match.players, outcome.blunders, strict=False):
            self.blunders.setdefault(name, BlunderTally()).add(tally)
        if outcome.error:
            self.errors += 1
            self.invalid_choices += "[Invalid choice]" in outcome.error
        elif outcome.winner is None:
            self.ties += 1
        elif outcome.match.players[outcome.winner] == A:
            self.wins += 1
        else:
            self.losses += 1

    @property
    def battles(self) -> int:
        return self.wins + self.losses + self.ties

    @property
    def win_rate(self) -> float:
        return self.wins / self.battles if self.battles else float("nan")

    def require_battles(self, of: str = "") -> None:
        if not self.battles:
            which = f"Every battle of {of}" if of else "Every battle"
            raise UserError(f"{which} failed, so there is no result.")

    def reversed(self) -> Self:
        return replace(self, wins=self.losses, losses=self.wins)

    def as_result(self, a: str, b: str) -> Result:
        return Result(a, b, self.wins + self.ties / 2, self.losses + self.ties / 2)

    def describe(self, a: str, b: str) -> str:
        low, high = wilson_interval(self.wins, self.battles)
        return (
            f"{a} wins {self.win_rate:.1%} against {b} (95% interval {low:.1%} to {high:.1%}): "
            f"{self.wins} won, {self.losses} lost and {self.ties} tied"
        )

    def counts(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self) if each.compare}

    def as_json(self) -> dict[str, Any]:
        interval = wilson_interval(self.wins, self.battles)
        search = {"search": self.search.as_json()} if self.search.seconds else {}
        blunders = {name.lower(): tally.as_json() for name, tally in self.blunders.items()}
        return {
            "battles": self.battles,
            **self.counts(),
            "win_rate": self.win_rate,
            "ci95": interval,
            **search,
            **({"blunders": blunders} if blunders else {}),
        }

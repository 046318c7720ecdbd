"""Counts one agent's obvious blunders."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Self

from vgc_rl.agents.seat import Seat
from vgc_rl.battle.choices import Choices, legal_choices
from vgc_rl.battle.state import BattleState
from vgc_rl.battle.tracker import track
from vgc_rl.rules.blunders import ALLY_HARM, IMMUNITY, KINDS, MUST_FAIL, Blunders
from vgc_rl.rules.effects import option_effects
from vgc_rl.rules.matchups import Matchups

_WORDS = {
    ALLY_HARM: "harm to its ally",
    IMMUNITY: "into an immunity",
    MUST_FAIL: "bound to fail",
}


@dataclass
class BlunderTally:
    turns: int = 0
    counts: Counter[str] = field(default_factory=Counter)
    forced: int = 0
    """Blunders left out of `counts` because no legal pair had fewer."""

    @classmethod
    def of(cls, seat: Seat) -> Self:
        tally, state = cls(), BattleState(seat.dex, seat.role)
        for step in seat.steps:
            track(state, step.lines, step.request)
            if not (step.request and "active" in step.request and step.action) or step.refused:
                continue
            tally.turns += 1
            choices = legal_choices(step.request)
            if not choices.only_pair():
                tally._count(state, choices, step.action.first, step.action.second)
        return tally

    def _count(self, state: BattleState, choices: Choices, first: int, second: int) -> None:
        blunders = Blunders(choices, option_effects(Matchups(state), choices))
        made = blunders.in_pair(first, second)
        others = (blunders.in_pair(*pair) for pair in choices.pairs())
        if made and all(len(other) >= len(made) for other in others):
            self.forced += len(made)
        else:
            self.counts.update(made)

    def add(self, other: "BlunderTally") -> None:
        self.turns += other.turns
        self.counts += other.counts
        self.forced += other.forced

    def describe(self, agent: str) -> str:
        kinds = ", ".join(f"{self._rate(self.counts[k]):.2f} {_WORDS[k]}" for k in KINDS)
        total = self._rate(self.counts.total())
        said = (
            f"{agent} makes {total:.2f} blunders per 100 turns, over {self.turns:,} turns: {kinds}."
        )
        forced = f" Another {self._rate(self.forced):.2f} had no better choice."
        return said + forced * bool(self.forced)

    def as_json(self) -> dict[str, Any]:
        counts = {kind: self.counts[kind] for kind in KINDS}
        rate = self._rate(self.counts.total())
        return {"turns": self.turns, **counts, "forced": self.forced, "per_100_turns": rate}

    def _rate(self, count: int) -> float:
        return 100 * count / max(1, self.turns)

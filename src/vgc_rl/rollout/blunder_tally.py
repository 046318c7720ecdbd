"""Counts one agent's plain blunders."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Self

from vgc_rl.agents.seat import Seat
from vgc_rl.battle.blunders import ALLY_HARM, IMMUNITY, KINDS, MUST_FAIL, blunders_in
from vgc_rl.battle.choices import legal_choices
from vgc_rl.battle.state import BattleState
from vgc_rl.battle.tracker import track

_WORDS = {
    ALLY_HARM: "harm to its ally",
    IMMUNITY: "into an immunity",
    MUST_FAIL: "bound to fail",
}


@dataclass
class BlunderTally:
    turns: int = 0
    counts: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(cls, seat: Seat) -> Self:
        tally, state = cls(), BattleState(seat.dex, seat.role)
        for step in seat.steps:
            track(state, step.lines, step.request)
            if not (step.request and "active" in step.request and step.action) or step.refused:
                continue
            tally.turns += 1
            choices = legal_choices(step.request)
            first, second = choices.slots
            if not choices.only_pair():
                pair = first[step.action.first], second[step.action.second]
                tally.counts.update(blunders_in(state, pair))
        return tally

    def add(self, other: "BlunderTally") -> None:
        self.turns += other.turns
        self.counts += other.counts

    def describe(self, agent: str) -> str:
        kinds = ", ".join(f"{self._rate(self.counts[k]):.2f} {_WORDS[k]}" for k in KINDS)
        total = self._rate(self.counts.total())
        return f"{agent} makes {total:.2f} blunders in 100 turns, over {self.turns:,}: {kinds}."

    def as_json(self) -> dict[str, Any]:
        counts = {kind: self.counts[kind] for kind in KINDS}
        return {"turns": self.turns, **counts, "per_100_turns": self._rate(self.counts.total())}

    def _rate(self, count: int) -> float:
        return 100 * count / max(1, self.turns)

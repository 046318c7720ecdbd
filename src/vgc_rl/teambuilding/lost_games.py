"""What happens in the games that a team loses."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from vgc_rl.rollout.box_score import BoxScore, KnockOut

COMMONEST = 3
LEAST_PRESENCE = 0.2
"""Minimum share of the lost games that a Pokémon must have entered to be reported."""


@dataclass
class LostGames:
    games: int = 0
    knock_outs: Counter[KnockOut] = field(default_factory=Counter)
    attacked_first: Counter[bool] = field(default_factory=Counter)
    entries: Counter[str] = field(default_factory=Counter)
    damage: dict[str, float] = field(default_factory=dict)
    never_moved: Counter[str] = field(default_factory=Counter)

    def add(self, score: BoxScore) -> None:
        self.games += 1
        self.knock_outs.update({each for each in score.losses if each.attacker})
        self.attacked_first += score.attacked_first
        self.entries.update(score.entered)
        self.never_moved.update(score.entered - {user for user, _ in score.moves})
        for name in score.entered:
            self.damage[name] = self.damage.get(name, 0.0) + score.damage.get(name, 0.0)

    def as_json(self) -> dict[str, Any]:
        """Returns the statistics, with `pokemon` sorted by damage dealt, least first."""
        commonest = sorted(self.knock_outs.items(), key=lambda item: (-item[1], item[0]))
        meetings = self.attacked_first.total()
        pokemon = [
            {
                "name": name,
                "share": count / self.games,
                "damage": self.damage[name] / count,
                "never_moved": self.never_moved[name] / count,
            }
            for name, count in sorted(self.entries.items())
            if count >= LEAST_PRESENCE * self.games
        ]
        return {
            "games": self.games,
            "knock_outs": [
                k._asdict() | {"share": n / self.games} for k, n in commonest[:COMMONEST]
            ],
            "foe_first": self.attacked_first[False] / meetings if meetings else None,
            "pokemon": sorted(pokemon, key=lambda row: row["damage"]),
        }

"""Finds the moves of a team that the agent rarely uses, since it may then undervalue the team."""

from collections import Counter
from typing import NamedTuple

from vgc_rl.config import to_id
from vgc_rl.rollout.jobs import Outcome
from vgc_rl.showdown.dex import Dex
from vgc_rl.teams.packed import unpack

RARE = 0.1
LEAST_BATTLES = 50


class RareMove(NamedTuple):
    pokemon: str
    move: str
    share: float
    """Share of the battles that the Pokémon entered in which it used the move."""


class MoveUse:
    def __init__(self, dex: Dex, team: str) -> None:
        self._dex, self._members = dex, unpack(team)
        self._entries, self._uses = Counter[str](), Counter[tuple[str, str]]()

    def add(self, outcome: Outcome) -> None:
        if score := outcome.box_score:
            self._entries.update(score.entered)
            self._uses.update(score.moves)

    def rare(self) -> list[RareMove]:
        """Returns the rarely used status moves, rarest first.

        A team's plan can depend on a status move, whereas a rare attack may just cover one foe.
        """
        dex, found = self._dex, []
        names = {dex.species[to_id(name)].number: name for name in self._entries}
        for member in self._members:
            species = dex.species[member.species]
            name = names.get(species.number, "")
            for move in map(dex.moves.__getitem__, member.moves):
                if move.category == "Status" and self._entries[name] >= LEAST_BATTLES:
                    share = self._uses[name, move.id] / self._entries[name]
                    found += [RareMove(species.name, move.name, share)] * (share < RARE)
        return sorted(found, key=lambda each: each.share)

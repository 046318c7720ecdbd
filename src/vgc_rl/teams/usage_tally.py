"""Counts teams into usage statistics."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from vgc_rl.showdown.dex import Dex
from vgc_rl.teams.packed import unpack
from vgc_rl.teams.usage import Moveset, SpeciesUsage, Spread, Usage

MOST_APPEARANCES = 3
"""The most times that one team is counted, so that a prolific player cannot dominate."""
ENOUGH_WHOLE_SETS = 10
"""With fewer complete sets, a species' partial sets count too (biased to what battles reveal)."""
MOST_SETS, MOST_SPREADS, MOST_TEAMMATES = 24, 8, 30
ALWAYS_KEPT = 6
"""The number of top sets or teammates always kept. Others must appear in more than one team."""

Key = TypeVar("Key")


class Member(NamedTuple):
    species: str
    moveset: Moveset
    points: tuple[int, ...] = ()
    """Stat points or EVs. Empty if unknown."""


def members_of(dex: Dex, packed: str) -> list[Member]:
    """Returns the members of a packed team or an open sheet."""
    members = []
    for each in unpack(packed):
        tera_type = None if dex.is_champions else each.tera_type or None
        moveset = Moveset(each.item, each.ability, each.nature or None, tera_type, each.moves)
        points = each.points if any(each.points) else ()
        members.append(Member(dex.species[each.species].id, moveset, points))
    return members


class UsageTally:
    def __init__(self, dex: Dex) -> None:
        self._dex = dex
        self._appearances: Counter[int] = Counter()
        self._teams: Counter[str] = Counter()
        self._whole: defaultdict[str, Counter[Moveset]] = defaultdict(Counter)
        self._partial: defaultdict[str, Counter[Moveset]] = defaultdict(Counter)
        self._spreads: defaultdict[str, Counter[Spread]] = defaultdict(Counter)
        self._teammates: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def add(self, team: Sequence[Member], is_whole: bool, times: int = 1) -> None:
        """`is_whole` is false for the sets that a game with closed sheets showed."""
        key = hash(frozenset(team if is_whole else (member.species for member in team)))
        times = min(times, MOST_APPEARANCES - self._appearances[key])
        if not times:
            return
        self._appearances[key] += times
        for species, moveset, points in team:
            self._teams[species] += times
            if moveset.moves:
                (self._whole if is_whole else self._partial)[species][moveset.in_order()] += times
            if points and moveset.nature:
                self._spreads[species][Spread(moveset.nature, points)] += times
        for one, other in itertools.permutations(team, 2):
            self._teammates[one.species][other.species] += times

    def usage(self) -> Usage:
        return Usage(self._dex, {species: self._of(species) for species in sorted(self._teams)})

    def _of(self, species: str) -> SpeciesUsage:
        whole = self._whole[species]
        sets = _commonest(whole, MOST_SETS)
        if whole.total() < ENOUGH_WHOLE_SETS:
            partial = self._partial[species]
            fullest = sorted(partial, key=lambda moveset: -partial[moveset] * len(moveset.moves))
            sets = {moveset: partial[moveset] for moveset in fullest[:ALWAYS_KEPT]} | sets
        return SpeciesUsage(
            self._teams[species],
            sets,
            dict(self._spreads[species].most_common(MOST_SPREADS)),
            _commonest(self._teammates[species], MOST_TEAMMATES),
        )


def _commonest(counts: Counter[Key], most: int) -> dict[Key, int]:
    ranked = enumerate(counts.most_common(most))
    return {key: n for rank, (key, n) in ranked if rank < ALWAYS_KEPT or n > MOST_APPEARANCES}

"""Makes whole sets from Smogon's statistics, which count items, moves and so on separately."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import TypeVar

from vgc_rl.config import to_id
from vgc_rl.showdown.dex import STATS, Dex, Species
from vgc_rl.teams.smogon_files import Entry, Shares
from vgc_rl.teams.usage import Moveset, SpeciesUsage, Spread, Usage
from vgc_rl.teams.usage_tally import MOST_SETS, MOST_TEAMMATES
from vgc_rl.teams.written import MOVES, TEAM_SIZE

TEAMS = 1_000_000
"""The number of teams that counts are scaled to, so that even rare species get whole counts."""
SPREADS_A_NATURE = 4
NOT_NAMES = ("", "other", "nothing", "empty")

Key = TypeVar("Key")


class SetBuilder:
    def __init__(self, dex: Dex, entries: Sequence[Entry], shipped: Usage) -> None:
        """`shipped` may know which ability a Pokémon has before it Mega Evolves."""
        self._dex, self._shipped = dex, shipped
        self.unknown: dict[str, None] = {}
        """The names that this Showdown does not have, which are left out."""
        known = self._known({entry.name: 1 for entry in entries}, dex.species)
        self._entries = {to_id(e.name): e for e in entries if to_id(e.name) in known}
        self._stones = {
            mega: (item.id, base)
            for item in dex.items.values()
            for base, mega in item.megas.items()
        }

    def usage(self) -> Usage:
        by_holder = defaultdict(list)
        for name in self._entries:
            by_holder[self._holder(name).id].append(name)
        total = sum(entry.weight for entry in self._entries.values())
        scale = TEAMS * TEAM_SIZE / total if total else 0
        species = {holder: self._merged(names, scale) for holder, names in by_holder.items()}
        return Usage(self._dex, species)

    def _holder(self, name: str) -> Species:
        """Returns the named species or, for a Mega, the base species that holds its stone."""
        return self._dex.species[self._stones[name][1] if name in self._stones else name]

    def _merged(self, names: list[str], scale: float) -> SpeciesUsage:
        teams, sets, spreads, teammates = 0, Counter[Moveset](), Counter[Spread](), Counter[str]()
        for name in names:
            entry = self._entries[name]
            count = max(MOST_SETS, round(entry.weight * scale))
            teams += count
            sets.update(_scaled(self._sets(name), count))
            for spread, share in _spreads(self._dex, entry.spreads).items():
                spreads[spread] += max(1, round(share * count))
            for mate, share in self._known(entry.teammates, self._dex.species).items():
                teammates[self._holder(mate).id] += max(1, round(share * count))
        natures = {moveset.nature for moveset in sets}
        kept = (
            [each for each in spreads.most_common() if each[0].nature == nature][:SPREADS_A_NATURE]
            for nature in sorted(filter(None, natures))
        )
        return SpeciesUsage(
            teams,
            dict(sets.most_common()),
            {spread: count for commonest in kept for spread, count in commonest},
            dict(teammates.most_common(MOST_TEAMMATES)),
        )

    def _sets(self, name: str) -> Counter[Moveset]:
        """Builds sets by assigning each item, move and so on independently to its share of them."""
        dex, entry, rng = self._dex, self._entries[name], random.Random(name)
        stone = self._stones[name][0] if name in self._stones else None
        items = {stone: 1.0} if stone else self._known(entry.items, dex.items)
        natures: Shares = defaultdict(float)
        spreads = _spreads(dex, entry.spreads)
        for spread, share in spreads.items():
            natures[spread.nature] += share
        types = {to_id(kind): kind for kind in (*dex.weaknesses(()), "Stellar")}
        tera_types = {} if dex.is_champions else self._known(entry.tera_types, types)
        tables = [
            items,
            self._abilities(name),
            natures,
            {types[k]: n for k, n in tera_types.items()},
        ]
        moves = self._known(entry.moves, dex.moves)
        if not moves:
            return Counter()

        fields = list(zip(*(_dealt(table, rng) for table in tables), strict=True))
        dealt = _dealt_moves(dex, moves, [item for item, *_ in fields], rng)
        sets = Counter(Moveset._make([*each, m]) for each, m in zip(fields, dealt, strict=True))

        usual = [max(table, key=table.__getitem__, default=None) for table in tables]
        usual[2] = max(spreads, key=spreads.__getitem__).nature if spreads else None
        usable = {move: moves[move] for move in _usable(dex, usual[0], moves)}
        commonest = Moveset._make([*usual, tuple(sorted(_largest(usable, MOVES)))])
        # With so few sets, rounding can flip a close vote. Make the file's commonest choices win.
        while not _wins_vote(dex, name, sets, commonest):
            sets[commonest] += 1
        return sets

    def _abilities(self, name: str) -> Shares:
        """Returns the base species' ability shares. For a Mega, Smogon lists the Mega's ability."""
        holder = self._holder(name)
        for source in filter(None, map(self._entries.get, (name, holder.id))):
            shares = self._known(source.abilities, self._dex.names)
            if legal := {each: n for each, n in shares.items() if each in holder.abilities}:
                return legal
        usual = self._shipped.likeliest(holder.id, Moveset()).ability
        return {usual if usual and usual in holder.abilities else holder.abilities[0]: 1.0}

    def _known(self, shares: Shares, ids: Collection[str]) -> Shares:
        """Returns the shares of the names in `ids`, by id, and adds the others to `unknown`."""
        named = {name: n for name, n in shares.items() if n > 0 and to_id(name) not in NOT_NAMES}
        self.unknown |= dict.fromkeys(name for name in named if to_id(name) not in ids)
        return {to_id(name): share for name, share in named.items() if to_id(name) in ids}


def _spreads(dex: Dex, shares: Shares) -> dict[Spread, float]:
    """Returns the shares of the 200 commonest spreads. A full file lists thousands."""
    spreads = {}
    for text in _largest({text: n for text, n in shares.items() if ":" in text and n > 0}, 200):
        nature, _, numbers = text.partition(":")
        points = tuple(map(int, numbers.split("/")))
        if len(points) != len(STATS) or to_id(nature) not in dex.natures:
            raise ValueError(f"{text[:60]} is not a spread")
        spreads[Spread(to_id(nature), points)] = shares[text]
    return spreads


def _usable(dex: Dex, item: str | None, moves: Iterable[str]) -> list[str]:
    """Returns the moves that suit the item: no status with Assault Vest, no Protect with Choice."""
    every = [dex.moves[move] for move in moves]
    if item == "assaultvest":
        usable = [move for move in every if move.category != "Status"]
    else:
        usable = [move for move in every if not (move.protects and str(item).startswith("choice"))]
    return [move.id for move in usable or every]


def _largest(shares: dict[Key, float], count: int) -> list[Key]:
    return sorted(shares, key=lambda key: -shares[key])[:count]


def _dealt(shares: Shares, rng: random.Random) -> list[str | None]:
    """Returns one name for each set, in proportion to `shares` and in random order."""
    total, dealt = sum(shares.values()), list[str | None]()
    quotas = {name: share / total * MOST_SETS for name, share in shares.items()}
    while quotas and len(dealt) < MOST_SETS:
        dealt.append(name := max(quotas, key=quotas.__getitem__))
        quotas[name] -= 1
    rng.shuffle(dealt)
    return dealt or [None] * MOST_SETS


def _dealt_moves(
    dex: Dex, shares: Shares, items: list[str | None], rng: random.Random
) -> list[tuple[str, ...]]:
    """Returns the moves of each set, given the sets' `items`.

    The commonest moves are assigned first, and to the emptiest sets, so that a rare move appears
    alongside common ones.
    """
    ranked = _largest(shares, len(shares))
    usable = [_usable(dex, item, ranked) for item in items]
    hands: list[list[str]] = [[] for _ in items]
    for move in ranked:
        takers = [hand for hand, each in zip(hands, usable, strict=True) if move in each]
        rng.shuffle(takers)
        for hand in sorted(takers, key=len)[: round(shares[move] * len(items))]:
            hand.append(move)
    filled = (dict.fromkeys([*hand, *each]) for hand, each in zip(hands, usable, strict=True))
    return [tuple(sorted([*moves][:MOVES])) for moves in filled]


def _scaled(sets: Counter[Moveset], total: int) -> dict[Moveset, int]:
    """Scales the counts to about `total`, by an integer factor so that ties are preserved."""
    factor = max(1, round(total / (sets.total() or 1)))
    return {moveset: count * factor for moveset, count in sets.items()}


def _wins_vote(dex: Dex, name: str, sets: Counter[Moveset], wanted: Moveset) -> bool:
    usage = Usage(dex, {name: SpeciesUsage(1, dict(sets.most_common()), {}, {})})
    winner = usage.complete(name, Moveset())
    return winner[:-1] == wanted[:-1] and set(winner.moves) >= set(wanted.moves)

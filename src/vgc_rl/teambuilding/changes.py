"""Proposes legal, plausible changes to a team from the usage statistics."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from vgc_rl.showdown.dex import STATS, Dex
from vgc_rl.showdown.process import Showdown
from vgc_rl.teams.files import completed
from vgc_rl.teams.packed import PackedSet, pack, unpack
from vgc_rl.teams.realistic import MOST_MEGAS, fits_with
from vgc_rl.teams.usage import Moveset, Usage
from vgc_rl.teams.written import MOVES, TEAM_SIZE

NEW_MOVES, NEW_ITEMS, NEW_NATURES, NEW_SPREADS = 4, 4, 2, 3
NEW_MEMBERS, SIXTH_MEMBERS = 14, 48
UNLIKE = 0.4
"""Factor on a set's usage count for each move, item or nature in which it differs from ours."""
LEAST_SHARE = 0.02
WORTH_OF_FASHION = 0.006
"""Prior gain in win rate for a choice that is e (2.718) times as popular."""
COST_OF_A_STRANGER = 0.03
"""Prior loss in win rate from replacing a member, since the team was built around the old one."""


class Kind(StrEnum):
    MOVE = "move"
    ITEM = "item"
    SPREAD = "spread"
    MEMBER = "member"


class Change(NamedTuple):
    kind: Kind
    place: int
    after: PackedSet
    """The set at `place` if this were the only change."""
    prior: float
    """Expected gain in win rate before any battles."""
    removes: str = ""
    adds: str = ""
    """`removes` and `adds` are each the id of a move, an item, a nature or a species."""

    def applied_to(self, member: PackedSet) -> PackedSet:
        if self.kind is Kind.MOVE:
            return member._replace(moves=self.after.moves)
        if self.kind is Kind.ITEM:
            return member._replace(item=self.after.item)
        if self.kind is Kind.SPREAD:
            return member._replace(nature=self.after.nature, points=self.after.points)
        return self.after

    def describe(self, dex: Dex, team: Sequence[PackedSet]) -> str:
        species, after = dex.species[self.after.species].name, self.after
        if self.kind is Kind.MEMBER:
            item = f" with {dex.names[after.item]}" if after.item else ""
            old = f" in place of {dex.species[self.removes].name}" if self.removes else ""
            return f"{species}{item}{old}"
        if self.kind is Kind.SPREAD:
            old, new = team[self.place].describe_spread(), after.describe_spread()
        else:
            names = {name: move.name for name, move in dex.moves.items()}
            names = dex.names if self.kind is Kind.ITEM else names
            old, new = names.get(self.removes, f"no {self.kind}"), names[self.adds]
        return f"{species}: {new} in place of {old}"


def changed(team: Sequence[PackedSet], changes: Iterable[Change]) -> list[PackedSet]:
    members = dict(enumerate(team))
    for change in changes:
        members[change.place] = change.applied_to(members.get(change.place, change.after))
    return list(members.values())


def can_combine(dex: Dex, team: Sequence[PackedSet], changes: Sequence[Change]) -> bool:
    """Whether the changes can be made together.

    At most one member may be new, and each other member may have one change of each kind. The
    changes must not duplicate an item or add too many Mega Stones.
    """
    newcomers = [change.place for change in changes if change.kind is Kind.MEMBER]
    slots = {(change.place, change.kind) for change in changes}
    if len(slots) < len(changes) or len(newcomers) > 1:
        return False
    if any(place in newcomers and kind is not Kind.MEMBER for place, kind in slots):
        return False
    items = [member.item for member in changed(team, changes) if member.item]
    new_items = {change.after.item for change in changes if change.kind in (Kind.ITEM, Kind.MEMBER)}
    stones = max(MOST_MEGAS, sum(bool(dex.items[member.item].megas) for member in team))
    is_repeated = any(items.count(item) > 1 for item in new_items)
    return not is_repeated and sum(bool(dex.items[item].megas) for item in items) <= stones


def propose(
    showdown: Showdown,
    usage: Usage,
    team: Sequence[PackedSet],
    kinds: Collection[Kind],
    locked: Collection[int],
) -> list[Change]:
    """Returns changes that are each legal alone. A team of five gains a member and loses none."""
    places = [place for place in range(len(team)) if place not in locked]
    drafts = [
        change
        for kind, changes_to in _PROPOSERS.items()
        for place in places * (kind in kinds)
        for change in changes_to(usage, place, team[place])
    ]
    if Kind.MEMBER in kinds:
        vacancies = places if len(team) == TEAM_SIZE else [len(team)]
        drafts += [change for place in vacancies for change in _members(usage, team, place)]
    results = completed(showdown, usage, [pack(changed(team, [draft])) for draft in drafts])
    legal = (
        draft._replace(after=unpack(result)[draft.place])
        for draft, result in zip(drafts, results, strict=True)
        if result
    )
    distinct = {(change.place, change.after): change for change in legal}
    return [
        change
        for change in distinct.values()
        if change.after not in team and can_combine(usage.dex, team, [change])
    ]


def _shares(
    usage: Usage, member: PackedSet, parts_of: Callable[[Moveset], Iterable[Hashable]]
) -> defaultdict[str, float]:
    """Returns each move, item or nature's share among sets like this one, commonest first."""
    known, votes, total = usage.of(member.species), defaultdict[str, float](float), 0.0
    for moveset, count in known.sets.items() if known else ():
        differences = len(set(moveset.moves) - set(member.moves))
        differences += (moveset.item != member.item) + (moveset.nature != member.nature)
        total += (vote := count * UNLIKE**differences)
        for part in filter(None, parts_of(moveset)):
            votes[str(part)] += vote
    ranked = sorted(votes, key=lambda part: -votes[part])
    return defaultdict(float, {part: votes[part] / total for part in ranked})


def _prior(old_share: float, new_share: float) -> float:
    return WORTH_OF_FASHION * math.log((new_share + LEAST_SHARE) / (old_share + LEAST_SHARE))


def _moves(usage: Usage, place: int, member: PackedSet) -> Iterator[Change]:
    shares = _shares(usage, member, lambda moveset: moveset.moves)
    for new in [move for move in shares if move not in member.moves][:NEW_MOVES]:
        for old in member.moves if len(member.moves) == MOVES else [""]:
            moves = tuple(new if move == old else move for move in member.moves) + (new,) * (
                not old
            )
            after, prior = member._replace(moves=moves), _prior(shares[old], shares[new])
            yield Change(Kind.MOVE, place, after, prior, old, new)


def _items(usage: Usage, place: int, member: PackedSet) -> Iterator[Change]:
    shares = _shares(usage, member, lambda moveset: [moveset.item])
    for new in [item for item in shares if item != member.item][:NEW_ITEMS]:
        prior = _prior(shares[member.item], shares[new])
        yield Change(Kind.ITEM, place, member._replace(item=new), prior, member.item, new)


def _spreads(usage: Usage, place: int, member: PackedSet) -> Iterator[Change]:
    """Yields spread changes: another nature with the same points, or a commonly used spread."""
    shares, known = (
        _shares(usage, member, lambda moveset: [moveset.nature]),
        usage.of(member.species),
    )
    natures = [nature for nature in shares if nature != member.nature][:NEW_NATURES]
    counted = known.spreads if known else {}
    usual = sorted(counted, key=lambda spread: -counted[spread] * shares[spread.nature])
    for nature, points in [*((nature, member.points) for nature in natures), *usual[:NEW_SPREADS]]:
        after = member._replace(nature=nature, points=points)
        prior = _prior(shares[member.nature], shares[nature])
        yield Change(Kind.SPREAD, place, after, prior, member.nature, nature)


def _members(usage: Usage, team: Sequence[PackedSet], place: int) -> Iterator[Change]:
    """Yields new members as bare species. Their sets are filled in later from usage statistics."""
    old = team[place].species if place < len(team) else ""
    chances = fits_with(usage, [each.species for n, each in enumerate(team) if n != place])
    strangers = [name for name in chances if name != old]
    for new in strangers[: NEW_MEMBERS if old else SIXTH_MEMBERS]:
        bare = PackedSet(new, "", "", (), "", (0,) * len(STATS), "|||50|")
        prior = _prior(chances.get(old, 0.0), chances[new]) - COST_OF_A_STRANGER * bool(old)
        yield Change(Kind.MEMBER, place, bare, prior, old, new)


_PROPOSERS = {Kind.MOVE: _moves, Kind.ITEM: _items, Kind.SPREAD: _spreads}

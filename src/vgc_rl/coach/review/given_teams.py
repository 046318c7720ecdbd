"""Matches a team that the user has given to a side of a replay, in place of the guesses."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Self

from vgc_rl.errors import UserError
from vgc_rl.replays.human.decisions import sheet_of
from vgc_rl.replays.human.reveals import RevealedTeam
from vgc_rl.showdown.dex import Dex, Species
from vgc_rl.teams.library import TeamLibrary
from vgc_rl.teams.usage import Moveset
from vgc_rl.teams.usage_tally import Member
from vgc_rl.teams.written import MOVES, TEAM_SIZE


class GivenTeam(NamedTuple):
    """A team that the user gave. It may list only some members, and only parts of their sets."""

    members: list[Member]
    source: str
    """The team's name in messages."""
    is_whole: bool
    """Whether every set is complete, apart from its spread."""
    in_the_back: tuple[str, ...] = ()
    """The species that were brought and have not come in."""

    @classmethod
    def of(cls, members: list[Member], source: str) -> Self:
        sets = [member.moveset for member in members]
        is_whole = len(sets) == TEAM_SIZE and all(each.ability and each.moves for each in sets)
        return cls(members, source, is_whole)


class GivenTeams(NamedTuple):
    mine: GivenTeam | None = None
    theirs: GivenTeam | None = None

    @classmethod
    def read(
        cls,
        library: TeamLibrary,
        mine: Path | None,
        theirs: Path | None,
        flag: str = "--their-team",
    ) -> Self:
        files = (mine, "--my-team"), (theirs, flag)
        return cls(*(GivenTeam.of(library.as_written(p), name) if p else None for p, name in files))


def side_holding(dex: Dex, teams: list[RevealedTeam], given: GivenTeam) -> int:
    """Returns the side that best matches `given`. If neither does, `with_sets` reports why."""

    def misfit(team: RevealedTeam) -> tuple[bool, int, int]:
        if not (placed := _by_place(dex, team, given)):
            return True, 0, 0
        # With closed sheets an item is only inferred, so it counts for less.
        items = sum(_has_other_item(own, team.members[place]) for place, own in placed.items())
        return False, len(_differences(dex, team, given)), items

    first, second = map(misfit, teams)
    if first == second and first[:2] == (False, 0):
        raise UserError(f"Both sides fit {given.source}. Say which is yours with --side.")
    return int(second < first)


def with_sets(dex: Dex, team: RevealedTeam, given: GivenTeam) -> RevealedTeam:
    if not (placed := _by_place(dex, team, given)):
        names = ", ".join(dex.species[member.species].name for member in team.members)
        raise UserError(f"{given.source} is not the team that was played: {names}.")
    if differences := _differences(dex, team, given):
        raise UserError(f"The game does not match {given.source}: {differences[0]}.")
    members = [merged(placed.get(place, seen), seen) for place, seen in enumerate(team.members)]
    sheet = sheet_of(members) if given.is_whole else team.sheet
    back = [place for place, own in placed.items() if own.species in given.in_the_back]
    return replace(team, members=members, sheet=sheet, entered=[*team.entered, *back])


def merged(first: Member, second: Member) -> Member:
    """Returns `first`, with anything that it leaves out taken from `second`."""
    pairs = zip(first.moveset[:-1], second.moveset[:-1], strict=True)
    fields = [other if own is None else own for own, other in pairs]
    moves = tuple(dict.fromkeys(first.moveset.moves + second.moveset.moves))
    return Member(first.species, Moveset._make([*fields, moves]), first.points or second.points)


def telling_of(role: str, team: RevealedTeam, given: GivenTeam, dex: Dex) -> list[str]:
    """Returns protocol lines that reveal the given sets to the other side."""
    if given.is_whole:
        return [f"|showteam|{role}|{team.sheet}"]
    lines = []
    for place, own in _by_place(dex, team, given).items():
        item, ability, nature, tera_type, moves = own.moveset
        facts = [("item", item), ("ability", ability), ("nature", nature), ("tera", tera_type)]
        facts += [("move", move) for move in moves]
        lines += [f"|-stated|{role}|{place}|{k}|{value}" for k, value in facts if value is not None]
    return lines


def _by_place(dex: Dex, team: RevealedTeam, given: GivenTeam) -> dict[int, Member]:
    """Returns the given members by index in `team`, matching species whatever their forme.

    The result is empty if `team` lacks any of them.
    """
    places = {dex.species[member.species].number: n for n, member in enumerate(team.members)}
    found = {places.get(dex.species[own.species].number, -1): own for own in given.members}
    return {} if -1 in found else found


def _has_other_item(own: Member, seen: Member) -> bool:
    items = own.moveset.item, seen.moveset.item
    return None not in items and items[0] != items[1]


def _differences(dex: Dex, team: RevealedTeam, given: GivenTeam) -> list[str]:
    found = []
    for place, own in _by_place(dex, team, given).items():
        seen = team.members[place]
        species, played = dex.species[own.species], dex.species[seen.species]
        if place not in team.hidden_formes and _traits(dex, species) != _traits(dex, played):
            found.append(f"it shows {played.name}, and not {species.name}")
        lacking = sorted(set(seen.moveset.moves) - set(own.moveset.moves))
        if given.is_whole or len(own.moveset.moves) + len(lacking) > MOVES:
            found += [f"it shows that {species.name} has {dex.moves[m].name}" for m in lacking]
        if team.sheet and _has_other_item(own, seen):
            held, listed = (dex.names.get(m.moveset.item or "", "no item") for m in (seen, own))
            found.append(f"it shows {species.name} with {held}, and not {listed}")
    return found


def _traits(dex: Dex, species: Species) -> object:
    """Returns a key that is equal for formes that differ only in appearance.

    Crowned Zacian and Zamazenta count as their base formes, since they change forme on entry.
    """
    species = dex.species[species.id.removesuffix("crowned")]
    return species.types, species.base_stats, species.abilities

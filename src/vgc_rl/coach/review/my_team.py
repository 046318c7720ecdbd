"""Matches a player's own team file to a side of a replay."""

from dataclasses import replace

from vgc_rl.errors import UserError
from vgc_rl.replays.human.reveals import RevealedTeam
from vgc_rl.showdown.dex import Dex, Species
from vgc_rl.teams.usage_tally import Member, members_of


def side_holding(dex: Dex, teams: list[RevealedTeam], packed: str) -> int:
    """The side that fits best. `with_sets` says what is wrong if neither does."""

    def misfit(team: RevealedTeam) -> tuple[bool, int, int]:
        if not (given := _in_order_of(dex, team, packed)):
            return True, 0, 0
        pairs = zip(given, team.members, strict=True)
        # With closed sheets an item is only inferred, so it counts for less.
        items = sum(seen.moveset.item not in (None, own.moveset.item) for own, seen in pairs)
        return False, len(_differences(dex, team, given)), items

    first, second = map(misfit, teams)
    if first == second and first[:2] == (False, 0):
        raise UserError("Both sides fit --my-team. Say which is yours with --side.")
    return int(second < first)


def with_sets(dex: Dex, team: RevealedTeam, packed: str) -> RevealedTeam:
    if not (given := _in_order_of(dex, team, packed)):
        names = ", ".join(dex.species[member.species].name for member in team.members)
        raise UserError(f"--my-team is not the team that was played: {names}.")
    if differences := _differences(dex, team, given):
        raise UserError(f"In this game {differences[0]} in --my-team.")
    return replace(team, members=given, sheet=packed)


def _in_order_of(dex: Dex, team: RevealedTeam, packed: str) -> list[Member]:
    """Empty if the species differ, whatever their formes."""
    given = {dex.species[member.species].number: member for member in members_of(dex, packed)}
    numbers = [dex.species[member.species].number for member in team.members]
    return [given[number] for number in numbers] if sorted(given) == sorted(numbers) else []


def _differences(dex: Dex, team: RevealedTeam, given: list[Member]) -> list[str]:
    found = []
    for place, (own, seen) in enumerate(zip(given, team.members, strict=True)):
        species, played = dex.species[own.species], dex.species[seen.species]
        if place not in team.hidden_formes and _traits(dex, species) != _traits(dex, played):
            found.append(f"the team has {played.name}, which is {species.name}")
        for move in sorted(set(seen.moveset.moves) - set(own.moveset.moves)):
            found.append(f"{species.name} has {dex.moves[move].name}, which it lacks")
        if team.sheet and seen.moveset.item != own.moveset.item:
            held, listed = (dex.names.get(m.moveset.item or "", "no item") for m in (seen, own))
            found.append(f"{species.name} holds {held}, but it has {listed}")
    return found


def _traits(dex: Dex, species: Species) -> object:
    """Equal for formes that differ only in looks. Zacian and Zamazenta are crowned on entry."""
    species = dex.species[species.id.removesuffix("crowned")]
    return species.types, species.base_stats, species.abilities

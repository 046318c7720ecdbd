"""Teams in Showdown's packed format."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from vgc_rl.config import to_id
from vgc_rl.errors import UserError
from vgc_rl.showdown.dex import STATS, Dex

STAT_NAMES = dict(zip(STATS, ("HP", "Atk", "Def", "SpA", "SpD", "Spe"), strict=True))

OwnTeams = tuple[str, ...] | str
"""A specialist's packed teams. A checkpoint older than version 4 has only their file's path."""


class PackedSet(NamedTuple):
    """One Pokémon of a packed team or an open sheet, by ids."""

    species: str
    item: str
    ability: str
    moves: tuple[str, ...]
    nature: str
    points: tuple[int, ...]
    """Stat points or EVs, whichever the format has, in the order of `STATS`."""
    rest: str
    """The gender, IVs, level, Tera type and so on, still packed."""

    def packed(self) -> str:
        moves, points = ",".join(self.moves), ",".join(map(str, self.points))
        nature = self.nature.capitalize()
        return "|".join(
            ["", self.species, self.item, self.ability, moves, nature, points, self.rest]
        )

    def with_points(self, stat: str, points: int) -> "PackedSet":
        spread = dict(zip(STATS, self.points, strict=True)) | {stat: points}
        return self._replace(points=tuple(spread.values()))

    @property
    def tera_type(self) -> str:
        return "".join(self.rest.rpartition("|")[2].split(",")[5:])

    def with_tera_type(self, name: str) -> "PackedSet":
        return self._replace(rest=f"{self.rest.rpartition('|')[0]}|,,,,,{name}")

    @property
    def speed_iv(self) -> int:
        return int(self.rest.split("|")[1].rpartition(",")[2] or 31)

    def with_speed_iv(self, value: int) -> "PackedSet":
        gender, ivs, others = self.rest.split("|", 2)
        kept = ivs.rpartition(",")[0] or ",,,,"
        return self._replace(rest=f"{gender}|{kept},{value}|{others}")

    def points_in(self, stat: str) -> int:
        return self.points[STATS.index(stat)]

    def describe_spread(self) -> str:
        named = zip(self.points, STAT_NAMES.values(), strict=True)
        spent = " / ".join(f"{points} {name}" for points, name in named if points)
        iv = f", {self.speed_iv} Spe IV" * (self.speed_iv < 31)
        return f"{self.nature.capitalize() or 'Serious'}, {spent or 'no points'}{iv}"


def unpack(team: str) -> list[PackedSet]:
    members = []
    for text in team.split("]"):
        name, species, item, ability, moves, nature, evs, rest = text.split("|", 7)
        points = tuple(int(n or 0) for n in evs.split(",")) if evs else (0,) * len(STATS)
        ids = to_id(species or name), to_id(item), to_id(ability)
        members.append(
            PackedSet(*ids, tuple(map(to_id, moves.split(","))), to_id(nature), points, rest)
        )
    return members


def pack(members: Iterable[PackedSet]) -> str:
    return "]".join(member.packed() for member in members)


def stat_points(dex: Dex, spread: Iterable[int]) -> list[int]:
    """Returns each stat's gain at level 50, given the format's own stat points or EVs."""
    return [each if dex.is_champions else (each + 4) // 8 for each in spread]


def place_of(dex: Dex, members: Sequence[PackedSet], name: str) -> int:
    """Returns the index of the member that a user named, by any of its formes."""
    species = [dex.species[member.species] for member in members]
    words = {to_id(name), *map(to_id, re.split(r"[\s-]", name))}
    numbers = {dex.species[word].number for word in words if word in dex.species}
    for place, each in enumerate(species):
        if each.number in numbers:
            return place
    raise UserError(f"The team has no {name}. It has {', '.join(each.name for each in species)}.")


def species_of(packed: str) -> list[str]:
    return [member.split("|")[1] or member.split("|")[0] for member in packed.split("]")]


def fingerprint(teams: Sequence[str]) -> str:
    """A short name for a set of packed teams, whatever their order and files."""
    return hashlib.sha256("\n".join(sorted(teams)).encode()).hexdigest()[:16]

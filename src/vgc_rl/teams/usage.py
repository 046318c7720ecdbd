"""Usage statistics: each species' common sets, spreads and teammates."""

import functools
import json
import random
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from vgc_rl.config import to_id
from vgc_rl.errors import DamagedFileError, UserError, check_version
from vgc_rl.showdown.dex import STATS, Dex
from vgc_rl.teams.written import MOVES

KIND = "vgc-rl usage"
VERSION = 1
MISMATCH = 0.003
"""The factor applied to a set's vote for each known fact that it contradicts."""
SILENCE = 0.3
"""The factor applied to a partly seen set's vote for each known fact that it lacks."""

_SHIPPED = Path(__file__).parent / "usage_tables"


class Moveset(NamedTuple):
    """A set, as ids (the Tera type is a name). `None` is unknown; `moves` may be incomplete."""

    item: str | None = None
    ability: str | None = None
    nature: str | None = None
    tera_type: str | None = None
    moves: tuple[str, ...] = ()

    def in_order(self) -> "Moveset":
        return self._replace(moves=tuple(sorted(self.moves)))


class Spread(NamedTuple):
    nature: str
    points: tuple[int, ...]
    """Stat points or EVs, whichever the format has, in the order of `STATS`."""


@dataclass(frozen=True)
class SpeciesUsage:
    """One species' statistics. Every count is a number of teams."""

    teams: int
    sets: dict[Moveset, int]
    spreads: dict[Spread, int]
    teammates: dict[str, int]


class Usage:
    def __init__(self, dex: Dex, species: dict[str, SpeciesUsage]) -> None:
        self.dex, self.species = dex, species
        self.likeliest = functools.lru_cache(maxsize=20_000)(self.complete)
        self.of = functools.cache(self._of)

    def _of(self, name: str) -> SpeciesUsage | None:
        """Returns a species' usage. A Mega or cosmetic forme falls back on its commonest forme."""
        if (own := self.species.get(name)) and own.sets:
            return own
        species = self.dex.species[name]
        relatives = (
            usage
            for other, usage in self.species.items()
            if usage.sets
            and self.dex.species[other].number == species.number
            and (species.is_mega or self.dex.species[other].types == species.types)
        )
        return max(relatives, key=lambda usage: usage.teams, default=None)

    def complete(
        self,
        species: str,
        known: Moveset,
        barred_items: Collection[str] = (),
        rng: random.Random | None = None,
    ) -> Moveset:
        """Fills in the unknown fields with the likeliest values, or by sampling if `rng` is given.

        The counted sets vote on one field at a time, weighted by how well they agree with the
        fields so far. A field that none of them gives stays unknown.
        """
        usage = self.of(species)
        votes: dict[Moveset, float] = dict(usage.sets) if usage else {}
        fields: list[Any] = list(known[:-1])
        moves = list(known.moves)
        for place, value in enumerate(fields):
            _heed_field(votes, place, value)
        for move in moves:
            _heed_move(votes, move)
        for place in (place for place, value in enumerate(fields) if value is None):
            tally: defaultdict[Any, float] = defaultdict(float)
            for moveset, vote in votes.items():
                if moveset[place] is not None and moveset[place] not in barred_items:
                    tally[moveset[place]] += vote
            fields[place] = _elect(tally, rng)
            _heed_field(votes, place, fields[place])
        while len(moves) < MOVES:
            tally = defaultdict(float)
            for moveset, vote in votes.items():
                for move in moveset.moves:
                    if move not in moves:
                        tally[move] += vote
            if not tally:
                break
            moves.append(_elect(tally, rng))
            _heed_move(votes, moves[-1])
        return Moveset._make([*fields, tuple(moves)])

    def spread(
        self, species: str, nature: str | None, rng: random.Random | None = None
    ) -> tuple[int, ...] | None:
        usage = self.of(species)
        spreads = usage.spreads.items() if usage else ()
        points: tuple[int, ...] | None = _elect(
            {spread.points: count for spread, count in spreads if spread.nature == nature}, rng
        )
        return points

    def to_text(self) -> str:
        """JSON, with a line for each species."""
        lines = [
            f"{json.dumps(name)}:{json.dumps(_stored(usage), separators=(',', ':'))}"
            for name, usage in sorted(self.species.items())
        ]
        heading = json.dumps({"kind": KIND, "version": VERSION, "format": self.dex.format})
        return heading[:-1] + ', "species": {\n' + ",\n".join(lines) + "\n}}\n"


def _heed_field(votes: dict[Moveset, float], place: int, value: object) -> None:
    for moveset in votes if value is not None else ():
        if moveset[place] != value:
            votes[moveset] *= SILENCE if moveset[place] is None else MISMATCH


def _heed_move(votes: dict[Moveset, float], move: str) -> None:
    for moveset in votes:
        if move not in moveset.moves:
            votes[moveset] *= SILENCE if len(moveset.moves) < MOVES else MISMATCH


def _elect(tally: Mapping[Any, float], rng: random.Random | None) -> Any:
    if rng and tally:
        return rng.choices(list(tally), list(tally.values()))[0]
    return max(tally, key=tally.__getitem__, default=None)


def _stored(usage: SpeciesUsage) -> dict[str, Any]:
    return {
        "teams": usage.teams,
        "sets": [[count, *s[:-1], *s.moves] for s, count in usage.sets.items()],
        "spreads": [[count, s.nature, *s.points] for s, count in usage.spreads.items()],
        "teammates": usage.teammates,
    }


def shipped_text(format_id: str) -> str:
    """Returns the format's shipped statistics as JSON text, or "" if there are none."""
    shipped = _SHIPPED / f"{to_id(format_id)}.json"
    return shipped.read_text("utf-8") if shipped.exists() else ""


@functools.lru_cache(maxsize=8)
def parse_usage(dex: Dex, text: str, source: str = "The usage statistics") -> Usage:
    """Parses stored statistics. Empty text gives empty statistics."""
    if not text:
        return Usage(dex, {})
    try:
        stored = json.loads(text)
        check_version(source, stored["version"], VERSION)
        if stored["format"] != dex.format:
            raise UserError(f"{source} is for {stored['format']}, not {dex.format}.")
        rows = stored["species"].items()
        return Usage(dex, {dex.species[name].id: _species(dex, **row) for name, row in rows})
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise DamagedFileError(f"{source} is damaged: {error!r}.") from error


def _species(
    dex: Dex, teams: int, sets: list[Any], spreads: list[Any], teammates: dict[str, int]
) -> SpeciesUsage:
    movesets = {
        Moveset(item, ability, nature, tera_type, tuple(moves)): count
        for count, item, ability, nature, tera_type, *moves in sets
    }
    for moveset in movesets:
        require_known(dex, moveset)
    counted = {Spread(nature, tuple(points)): count for count, nature, *points in spreads}
    if any(len(spread.points) != len(STATS) for spread in counted):
        raise ValueError("a spread needs six numbers")
    if min([teams, *movesets.values(), *counted.values(), *teammates.values()]) <= 0:
        raise ValueError("a count is not above 0")
    return SpeciesUsage(teams, movesets, counted, teammates)


def require_known(dex: Dex, moveset: Moveset) -> None:
    names = [
        (moveset.item, dex.items),
        (moveset.ability, dex.names),
        (moveset.nature, dex.natures),
    ]
    for name, table in [*names, *((move, dex.moves) for move in moveset.moves)]:
        if name is not None and name not in table:
            raise KeyError(name)

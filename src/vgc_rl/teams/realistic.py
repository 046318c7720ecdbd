"""Draws teams like those that people play, from usage statistics."""

import functools
import math
import random
from collections.abc import Collection

from vgc_rl.config import to_id
from vgc_rl.errors import UserError
from vgc_rl.showdown.dex import Dex
from vgc_rl.showdown.process import Showdown
from vgc_rl.teams.borrowing import carried_over, nearest_format
from vgc_rl.teams.completion import blank_set, complete_team
from vgc_rl.teams.packed import species_of
from vgc_rl.teams.usage import Usage, shipped_text
from vgc_rl.teams.written import TEAM_SIZE, PokemonSet

AFFINITY = 0.7
"""The exponent on each teammate's lift. Below 1, since the teammates' evidence overlaps."""
STRANGERS = 0.25
"""The lift (co-occurrence relative to chance) assumed for a pair with no teammate count."""
MOST_MEGAS = 2
ROUNDS = 30

Roster = frozenset[int]
"""A team's species, whatever their formes."""


def roster_of(dex: Dex, packed: str) -> Roster:
    return frozenset(dex.species[to_id(name)].number for name in species_of(packed))


def usage_for_teams(showdown: Showdown, usage: Usage) -> Usage:
    """Returns `usage` or, if it is empty, another regulation's statistics for the legal species."""
    if usage.species:
        return usage
    legal = set(showdown.call("legalSpecies", format=usage.dex.format))
    borrowed = carried_over(shipped_text(nearest_format(usage.dex)), usage.dex).species
    return Usage(usage.dex, {name: each for name, each in borrowed.items() if name in legal})


def realistic_teams(
    showdown: Showdown, usage: Usage, count: int, seed: int, barred: Collection[Roster] = ()
) -> list[str]:
    """Returns `count` distinct legal teams, packed. None has a roster in `barred`."""
    dex, rng, teams = usage.dex, random.Random(seed), dict[str, None]()
    if (
        len({dex.species[name].number for name, each in usage.species.items() if each.sets})
        < TEAM_SIZE
    ):
        raise UserError(
            f"Realistic teams need usage statistics for {dex.format}. Make some with `vgc-rl "
            "replays usage`, and set usage=PATH."
        )
    drawer = _Drawer(usage, rng)
    for _ in range(ROUNDS):
        drafts = [drawer.team() for _ in range(count - len(teams) + 2)]
        verdicts = showdown.call("validateTeams", format=dex.format, teams=[*filter(None, drafts)])
        legal = (verdict["packed"] for verdict in verdicts if "packed" in verdict)
        teams |= dict.fromkeys(team for team in legal if roster_of(dex, team) not in barred)
        if len(teams) >= count:
            return list(teams)[:count]
    raise UserError(f"The usage statistics give only {len(teams)} legal teams, and not {count}.")


def fits_with(usage: Usage, teammates: Collection[str]) -> dict[str, float]:
    """Each species' chance of being the next member of a team, the likeliest first."""
    return _Drawer(usage, random.Random(0)).chances_after(teammates)


class _Drawer:
    def __init__(self, usage: Usage, rng: random.Random) -> None:
        self._usage, self._rng = usage, rng
        self._names = [name for name, each in usage.species.items() if each.sets]
        self._counts = [float(usage.species[name].teams) for name in self._names]
        self._pull_of = functools.cache(self._pulls)

    def chances_after(self, teammates: Collection[str]) -> dict[str, float]:
        pulls = [self._pull_of(name) for name in teammates if name in self._names]
        weights = [math.prod(factors) for factors in zip(self._counts, *pulls, strict=True)]
        total = math.fsum(weights)
        chances = zip(self._names, (weight / total for weight in weights), strict=True)
        return dict(sorted(chances, key=lambda each: -each[1]))

    def _pulls(self, member: str) -> list[float]:
        """Returns the factor by which `member` scales each species' weight; 0 for its own."""
        dex, counted = self._usage.dex, self._usage.species[member]
        teams = math.fsum(self._counts) / TEAM_SIZE
        pulls = []
        for name, count in zip(self._names, self._counts, strict=True):
            by_chance = counted.teams * count / teams
            lift = counted.teammates.get(name, 0) / by_chance or STRANGERS
            is_twin = dex.species[name].number == dex.species[member].number
            pulls.append(0.0 if is_twin else lift**AFFINITY)
        return pulls

    def team(self) -> list[PokemonSet] | None:
        """Samples a team. Returns None if it has too many Mega Stones."""
        dex, weights, sets = self._usage.dex, self._counts, []
        for _ in range(TEAM_SIZE):
            [name] = self._rng.choices(self._names, weights)
            weights = [w * pull for w, pull in zip(weights, self._pull_of(name), strict=True)]
            sets.append(blank_set(dex.species[name].name))
        complete_team(self._usage, sets, rng=self._rng)
        stones = sum(bool(dex.items[to_id(pokemon["item"])].megas) for pokemon in sets)
        return sets if stones <= MOST_MEGAS else None

"""Samples complete sets that a foe may have, given only what has been revealed outright."""

import functools
import random
from typing import NamedTuple

from vgc_rl.agents.search.clues import Build
from vgc_rl.battle.stats import FULL_INVESTMENT, typical_shares
from vgc_rl.showdown.dex import STATS, Dex, Move, Species
from vgc_rl.teams.packed import stat_points
from vgc_rl.teams.usage import Moveset, Usage
from vgc_rl.teams.written import MOVES

CANDIDATES = 48
UNCOUNTED_SPREADS = 2
"""Pseudo-count of rule-based spreads, against the number of distinct spreads in the statistics."""
ODD_SPEED = 0.25
"""The chance of an unusual Speed investment, since players tune it to just outspeed a rival."""
NO_SPEED_IVS = -15
MOST_POWER = 95
"""The highest power of a filler attack. Stronger ones have a drawback, or are signature moves."""


class Candidate(NamedTuple):
    moveset: Moveset
    build: Build


@functools.lru_cache(maxsize=1024)
def candidates(
    usage: Usage, species: Species, known: Moveset, barred_items: frozenset[str]
) -> list[Candidate]:
    """Returns equally likely sets. An item that the statistics cannot supply has no effect."""
    rng, found = random.Random(repr((species.id, known))), []
    for _ in range(CANDIDATES):
        moveset = usage.complete(species.id, known, barred_items, rng)
        if moveset.ability not in species.abilities:
            moveset = moveset._replace(ability=rng.choice(species.abilities))
        moveset = moveset._replace(moves=_four_moves(usage.dex, species, moveset.moves))
        points = _points(usage, species, moveset.nature, rng)
        found.append(Candidate(moveset, Build(*moveset[:3], points)))
    return found


def _points(
    usage: Usage, species: Species, nature: str | None, rng: random.Random
) -> tuple[int, ...]:
    dex, counted = usage.dex, usage.of(species.id)
    kinds = sum(spread.nature == nature for spread in counted.spreads) if counted else 0
    is_counted = rng.random() < kinds / (kinds + UNCOUNTED_SPREADS)
    if spread := is_counted and usage.spread(species.id, nature, rng):
        points = stat_points(dex, spread)
    else:  # Players mostly invest in a stat fully or not at all.
        shares = typical_shares(dex, species, nature)
        points = [FULL_INVESTMENT * (rng.random() < shares.get(stat, 0)) for stat in STATS]
    is_odd = rng.random() < ODD_SPEED
    if dex.natures[nature or "serious"][1] != "spe":
        points[-1] = rng.randrange(0, FULL_INVESTMENT + 1, 4) if is_odd else points[-1]
    elif not (dex.is_champions or is_odd):
        points[-1] = NO_SPEED_IVS
    return tuple(points)


def _four_moves(dex: Dex, species: Species, moves: tuple[str, ...]) -> tuple[str, ...]:
    base = species.base_stats
    category = "Physical" if base["atk"] >= base["spa"] else "Special"
    attacks = (_plain_attack(dex, kind, category) for kind in species.types)
    plain = [*(move.id for move in attacks if move), "protect"]
    return tuple(dict.fromkeys([*moves, *plain]))[: max(MOVES, len(moves))]


@functools.cache
def _plain_attack(dex: Dex, kind: str, category: str) -> Move | None:
    """A reliable attack of that type, whether or not the species learns it."""
    plain = (
        move
        for move in dex.moves.values()
        if (move.type, move.category, move.target, move.priority, move.hits)
        == (kind, category, "normal", 0, 1)
        and move.accuracy == 1
        and move.power <= MOST_POWER
        and "metronome" in move.flags
        and "charge" not in move.flags
    )
    return max(plain, key=lambda move: (move.power, move.id), default=None)

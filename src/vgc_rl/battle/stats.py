"""A Pokémon's stats: the true ones for our side, and a typical spread's for the opponent."""

import functools
from typing import Final

from vgc_rl.battle.state import Pokemon
from vgc_rl.showdown.dex import STATS, Dex, Species

# At level 50, 252 EVs and 32 stat points both add 32 to a stat, so one formula serves both.
FULL_INVESTMENT: Final = 32
FAST_BASE_SPEED: Final = 85


def stats_of(dex: Dex, mon: Pokemon, forme: Species | None = None) -> dict[str, int]:
    """Returns its stats before boosts. With `forme`, returns those it would have in that forme."""
    if mon.stats is None:
        stats = _typical_stats(
            dex, forme or (mon.base if mon.transformed else mon.species), mon.nature
        )
    elif forme:
        now, later = mon.species.base_stats, forme.base_stats
        stats = {
            stat: value + int((later[stat] - now[stat]) * nature_factor(dex, mon.nature, stat))
            for stat, value in mon.stats.items()
        }
    else:
        stats = mon.stats
    return stats | mon.altered_stats if mon.altered_stats else stats


def level_50_stat(base: int, stat: str, points: float, nature: float) -> int:
    if stat == "hp":
        return int(base + points + 75)
    return int((base + points + 20) * nature + 1e-9)


def nature_factor(dex: Dex, nature: str | None, stat: str) -> float:
    raised, lowered = dex.natures[nature or "serious"]
    return 1.1 if stat == raised else 0.9 if stat == lowered else 1.0


def typical_shares(dex: Dex, species: Species, nature: str | None) -> dict[str, float]:
    """Returns a typical spread, as a fraction of `FULL_INVESTMENT` for each invested stat."""
    base = species.base_stats
    raised, lowered = dex.natures[nature or "serious"]
    if raised == "spe" or (nature is None and base["spe"] >= FAST_BASE_SPEED):
        shares = {"hp": 0.25, "atk": 0.9, "spa": 0.9, "spe": 1.0}
    elif raised in ("def", "spd"):
        shares = {"hp": 1.0, "def": 0.4, "spd": 0.4, "spe": 0.1, raised: 0.6}
    else:
        shares = {"hp": 0.7, "atk": 0.85, "spa": 0.85, "def": 0.1, "spd": 0.1}
        shares["spe"] = 0.0 if lowered == "spe" else 0.6 if base["spe"] >= 70 else 0.2
    return shares


@functools.cache
def _typical_stats(dex: Dex, species: Species, nature: str | None) -> dict[str, int]:
    base, shares = species.base_stats, typical_shares(dex, species, nature)
    return {
        stat: level_50_stat(
            base[stat],
            stat,
            FULL_INVESTMENT * shares.get(stat, 0),
            nature_factor(dex, nature, stat),
        )
        for stat in STATS
    }

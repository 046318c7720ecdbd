"""How a Pokémon's types, ability, item and side scale the moves that reach it."""

import functools
from dataclasses import dataclass
from typing import Any, Final, NamedTuple

from vgc_rl.rules.passive import NO_EFFECT, Flag, Passive, factor_for
from vgc_rl.showdown.dex import Dex

SCREENS: Final = ("reflect", "lightscreen", "auroraveil")
SCREEN_BREAKERS: Final = frozenset({"brickbreak", "psychicfangs", "ragingbull", "defog"})

_IMMUNE_TYPES: Final = {
    "powder": "Grass",
    "leechseed": "Grass",
    "prankster": "Dark",
    "sheercold": "Ice",
}
_NUMBERS: Final[dict[float, Any]] = {}
"""Interned multipliers. The `Any` type stops mypyc from allocating a new float on each use."""


@dataclass(frozen=True, slots=True, eq=False)
class Strike:
    """The properties of a move that affect a defender's multiplier. `strike_of` interns them."""

    type: str
    tags: frozenset[str]
    flags: tuple[Flag, ...]
    if_super_effective: float
    if_resisted: float


strike_of = functools.cache(Strike)


class Defence(NamedTuple):
    """A Pokémon's defensive properties. Hashable, so multipliers are cached across battles."""

    dex: Dex
    types: tuple[str, ...]
    terastallized: bool
    grounded: bool
    ability: Passive
    is_breakable: bool
    item: Passive
    ally_ability: Passive
    in_psychic_terrain: bool
    screens: tuple[str, ...]
    exposed: bool
    """Whether it takes double damage, after using Glaive Rush."""


class Multipliers:
    """One defence's damage multiplier for each strike, computed lazily. For a status move, it
    matters only whether the multiplier is 0 (immune)."""

    def __init__(self, defence: Defence) -> None:
        self._defence = defence
        self._known: dict[Strike, Any] = {}
        self._tags: dict[Strike, frozenset[str]] = {}

    def of(self, strike: Strike) -> float:
        known: float | None = self._known.get(strike)
        if known is None:
            known = self._multiplier(strike)
            self._known[strike] = _NUMBERS.setdefault(known, known)
        return known

    def tags(self, strike: Strike) -> frozenset[str]:
        """Returns the strike's tags, plus those for its type effectiveness against this defence."""
        tags = self._tags.get(strike)
        if tags is None:
            tags = self._tags[strike] = self._tags_of(strike)
        return tags

    def _tags_of(self, strike: Strike) -> frozenset[str]:
        tags, effectiveness = strike.tags, self._effectiveness(strike)
        if effectiveness > 1:
            tags |= {"super effective", f"super effective {strike.type}"}
        elif effectiveness < 1:
            tags |= {"resisted"}
        return _interned(tags)

    def _ability(self, strike: Strike) -> Passive:
        is_broken = self._defence.is_breakable and "ignores abilities" in strike.flags
        return NO_EFFECT if is_broken else self._defence.ability

    def _multiplier(self, strike: Strike) -> float:
        target, tags = self._defence, self._tags_of(strike)
        if "priority" in tags and target.in_psychic_terrain:
            return 0.0
        if any(tag in tags and kind in target.types for tag, kind in _IMMUNE_TYPES.items()):
            return 0.0
        factor = self._effectiveness(strike) * factor_for(self._ability(strike).takes, tags)
        factor *= factor_for(target.item.takes, tags)
        if "ignores abilities" not in strike.flags:
            factor *= factor_for(target.ally_ability.ally_takes, tags)
        factor *= strike.if_super_effective if "super effective" in tags else 1.0
        factor *= strike.if_resisted if "resisted" in tags else 1.0
        fitting = "reflect" if "Physical" in tags else "lightscreen"
        if ("auroraveil" in target.screens or fitting in target.screens) and not (
            "critical" in tags or tags & SCREEN_BREAKERS or "ignores screens" in strike.flags
        ):
            factor *= 2 / 3
        return factor * (2 if target.exposed else 1)

    def _effectiveness(self, strike: Strike) -> float:
        target, kind, ability = self._defence, strike.type, self._ability(strike)
        if "Status" in strike.tags and "thunderwave" not in strike.tags:
            return 1.0
        if kind == "Stellar":
            return 2.0 if target.terastallized else 1.0
        is_brought_down = "floats" in target.ability.flags and ability is NO_EFFECT
        if kind == "Ground" and not (target.grounded or is_brought_down):
            return 0.0
        hits_anyone = (
            "loses immunities" in target.item.flags
            or (kind == "Ground" and target.grounded)
            or (kind in ("Normal", "Fighting") and "hits ghosts" in strike.flags)
        )
        multiplier = 1.0
        for defending in target.types:
            row = target.dex.weaknesses((defending,))
            by_chart = 2.0 if defending == "Water" and "freezedry" in strike.tags else row[kind]
            multiplier *= by_chart or float(hits_anyone)
            multiplier *= row["Flying"] if "flyingpress" in strike.tags else 1.0
        return 0.5 if multiplier >= 1 and "resists all" in ability.flags else multiplier


@functools.cache
def _interned(tags: frozenset[str]) -> frozenset[str]:
    return tags


multipliers_of = functools.lru_cache(maxsize=4096)(Multipliers)

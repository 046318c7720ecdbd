"""How a Pokémon's types, ability, item and side scale the attacks that it takes."""

import functools
from dataclasses import dataclass
from typing import NamedTuple

from vgc_rl.battle import modifiers
from vgc_rl.showdown.dex import Dex, Move


@dataclass(frozen=True, slots=True, eq=False)
class Strike:
    """All that a defence needs to know of an attack. `strike_of` makes equal ones the same one."""

    move: Move
    type: str
    physical: bool
    has_priority: bool
    ignores_ability: bool
    piercing: str
    """Its user's ability, if that is one that gets past defences."""
    expert_belt: bool
    on_ally: bool


strike_of = functools.cache(Strike)


class Defence(NamedTuple):
    """A plain value that recurs from battle to battle, so its multipliers can be cached."""

    dex: Dex
    types: tuple[str, ...]
    terastallized: bool
    grounded: bool
    ability: str
    item: str
    """Empty unless it bears on the multipliers."""
    ability_is_primed: bool
    """It has the full HP that its ability needs."""
    friend_guard: bool
    blocks_priority: bool
    screens: tuple[str, ...]
    exposed: bool
    """After Glaive Rush."""

    def ability_against(self, strike: Strike) -> str:
        is_broken = strike.ignores_ability and self.ability in self.dex.breakable_abilities
        return "" if is_broken and self.item != "abilityshield" else self.ability


class Multipliers:
    """One defence's multiplier for each strike, worked out when first asked for."""

    def __init__(self, defence: Defence) -> None:
        self._defence = defence
        self._known: dict[Strike, float] = {}

    def of(self, strike: Strike) -> float:
        known = self._known.get(strike)
        if known is None:
            known = self._known[strike] = _multiplier(strike, self._defence)
        return known


multipliers_of = functools.lru_cache(maxsize=4096)(Multipliers)


def _multiplier(strike: Strike, target: Defence) -> float:
    ability = target.ability_against(strike)
    if strike.on_ally:
        if ability == "telepathy":
            return 0.0
    elif strike.has_priority and target.blocks_priority:
        return 0.0
    if strike.move.one_hit_ko and ability == "sturdy":
        return 0.0
    effectiveness = _effectiveness(strike, target, ability)
    return effectiveness * _guard(strike, target, ability, effectiveness)


def _effectiveness(strike: Strike, target: Defence, ability: str) -> float:
    kind = strike.type
    if kind == "Stellar":
        return 2.0 if target.terastallized else 1.0
    multiplier = _by_chart(target, kind)
    if kind == "Ground" and not target.grounded:
        floats_by_ability = not ability and target.ability in modifiers.FLOATING
        return multiplier if floats_by_ability else 0.0
    sees_ghosts = strike.piercing in ("scrappy", "mindseye")
    if not multiplier and sees_ghosts and kind in ("Normal", "Fighting"):
        return _without_immunity(target, kind)
    if strike.move.id == "freezedry" and "Water" in target.types:
        multiplier *= 4
    elif strike.move.id == "flyingpress":
        multiplier *= _by_chart(target, "Flying")
    return 0.5 if multiplier and ability == "terashell" and target.ability_is_primed else multiplier


def _by_chart(target: Defence, kind: str) -> float:
    if target.item == "ringtarget" or (kind == "Ground" and target.grounded):
        return _without_immunity(target, kind)
    return target.dex.weaknesses(target.types)[kind]


def _without_immunity(target: Defence, kind: str) -> float:
    multiplier = 1.0
    for defending in target.types:
        multiplier *= target.dex.weaknesses((defending,))[kind] or 1.0
    return multiplier


def _guard(strike: Strike, target: Defence, ability: str, effectiveness: float) -> float:
    move = strike.move
    factor = 0.75 if target.friend_guard and not strike.ignores_ability else 1.0
    if ability in modifiers.GUARDS:
        for trait, multiplier in modifiers.GUARDS[ability].items():
            if trait == strike.type or trait in move.flags:
                factor *= multiplier
    elif (ability in ("multiscale", "shadowshield") and target.ability_is_primed) or (
        ability == "icescales" and not strike.physical
    ):
        factor *= 0.5
    if effectiveness > 1:
        factor *= 0.75 if ability in ("filter", "solidrock", "prismarmor") else 1.0
        factor *= 1.2 if strike.expert_belt else 1.0
        factor *= 4 / 3 if move.id in ("collisioncourse", "electrodrift") else 1.0
    elif effectiveness < 1 and strike.piercing == "tintedlens":
        factor *= 2
    wakes_berry = effectiveness > 1 or strike.type == "Normal"
    if wakes_berry and target.dex.items[target.item].resisted_type == strike.type:
        factor *= 0.5
    if _is_screened(strike, target.screens):
        factor *= 2 / 3
    return factor * (2 if target.exposed else 1)


def _is_screened(strike: Strike, screens: tuple[str, ...]) -> bool:
    fitting = "reflect" if strike.physical else "lightscreen"
    return ("auroraveil" in screens or fitting in screens) and not (
        strike.move.always_crits
        or strike.move.id in modifiers.SCREEN_BREAKERS
        or strike.piercing == "infiltrator"
    )

"""Moves whose power or damage depends on the battle. Showdown keeps these as code, not data."""

from collections.abc import Callable
from typing import Final

from vgc_rl.battle.fighter import Fighter
from vgc_rl.battle.modifiers import RAIN, SUN
from vgc_rl.battle.traits import Traits

Rule = Callable[[Fighter, Fighter, float], float]
"""From the user, the target and the move's listed power."""

_DIMMING: Final = (*RAIN, "sandstorm", "snowscape")


def _by_steps(value: float, steps: tuple[tuple[float, int], ...], least: int) -> int:
    return next((power for threshold, power in steps if value >= threshold), least)


def _by_weight(user: Fighter, target: Fighter, power: float) -> float:
    return _by_steps(target.weight, ((200, 120), (100, 100), (50, 80), (25, 60), (10, 40)), 20)


def _by_weight_ratio(user: Fighter, target: Fighter, power: float) -> float:
    return _by_steps(user.weight / target.weight, ((5, 120), (4, 100), (3, 80), (2, 60)), 40)


def _by_hp_left(user: Fighter, target: Fighter, power: float) -> float:
    return max(1, int(power * user.hp))


def _by_hp_lost(user: Fighter, target: Fighter, power: float) -> float:
    return _by_steps(user.hp * 48, ((33, 20), (17, 40), (10, 80), (5, 100), (2, 150)), 200)


def _by_boosts(user: Fighter, target: Fighter, power: float) -> float:
    return power + 20 * sum(stage for stage in user.boosts.values() if stage > 0)


def _times(factor: float, applies: Callable[[Fighter, Fighter], object]) -> Rule:
    return lambda user, target, power: power * (factor if applies(user, target) else 1)


def _can_lose_item(user: Fighter, target: Fighter) -> bool:
    item = target.mon.item
    return item is None or (item != "" and not user.traits.dex.items[item].is_fixed)


def _when(factor: float, applies: Callable[[Traits], object]) -> Callable[[Traits, float], float]:
    return lambda user, power: power * (factor if applies(user) else 1)


def _dimmed(user: Traits) -> bool:
    return user.ability != "megasol" and user.weather in _DIMMING


# These depend on the user's traits alone, so they are settled once for all targets.
POWER_BY_TRAITS: Final[dict[str, Callable[[Traits, float], float]]] = {
    **dict.fromkeys(["solarbeam", "solarblade"], _when(0.5, _dimmed)),
    # Their hits grow in power; this is the mean.
    **dict.fromkeys(["tripleaxel", "triplekick"], lambda u, power: 2 * power),
    "expandingforce": _when(1.5, lambda u: u.terrain == "psychicterrain" and u.grounded),
    "fling": lambda u, power: u.dex.items[u.item].fling_power,
    "gravapple": _when(1.5, lambda u: u.gravity),
    "mistyexplosion": _when(1.5, lambda u: u.terrain == "mistyterrain" and u.grounded),
    "psyblade": _when(1.5, lambda u: u.terrain == "electricterrain"),
    "steelroller": _when(0, lambda u: not u.terrain),
    "terablast": _when(1.25, lambda u: u.tera_type == "Stellar"),
    "terrainpulse": _when(2, lambda u: u.terrain and u.grounded),
    "weatherball": _when(2, lambda u: u.weather or u.ability == "megasol"),
}

POWER: Final[dict[str, Rule]] = {
    **dict.fromkeys(["lowkick", "grassknot"], _by_weight),
    **dict.fromkeys(["heavyslam", "heatcrash"], _by_weight_ratio),
    **dict.fromkeys(["eruption", "waterspout", "dragonenergy"], _by_hp_left),
    **dict.fromkeys(["flail", "reversal"], _by_hp_lost),
    **dict.fromkeys(["storedpower", "powertrip"], _by_boosts),
    **dict.fromkeys(["hex", "infernalparade"], _times(2, lambda u, t: t.mon.status)),
    **dict.fromkeys(
        ["venoshock", "barbbarrage"], _times(2, lambda u, t: t.mon.status in ("psn", "tox"))
    ),
    "acrobatics": _times(2, lambda u, t: u.mon.item == ""),
    "beatup": lambda u, t, power: 15 * u.side.remaining(),
    "brine": _times(2, lambda u, t: t.hp <= 0.5),
    "crushgrip": lambda u, t, power: max(1, int(120 * t.hp)),
    "electroball": lambda u, t, power: _by_steps(
        u.speed / t.speed, ((4, 150), (3, 120), (2, 80), (1, 60)), 40
    ),
    "facade": _times(2, lambda u, t: u.mon.status not in ("", "slp")),
    "gyroball": lambda u, t, power: min(150, int(25 * t.speed / u.speed) + 1),
    "hardpress": lambda u, t, power: max(1, int(100 * t.hp)),
    "knockoff": _times(1.5, _can_lose_item),
    "lastrespects": lambda u, t, power: power + 50 * u.side.faints,
    "poltergeist": _times(0, lambda u, t: t.mon.item == ""),
    "ragefist": lambda u, t, power: min(350, power + 50 * u.mon.times_hit),
    "risingvoltage": _times(2, lambda u, t: u.traits.terrain == "electricterrain" and t.grounded),
}

FIXED_DAMAGE: Final[dict[str, Callable[[Fighter, Fighter], float]]] = {
    **dict.fromkeys(["seismictoss", "nightshade"], lambda user, target: user.mon.level),
    **dict.fromkeys(["superfang", "ruination"], lambda u, t: max(1, t.hp * t.max_hp // 2)),
    "endeavor": lambda user, target: max(0, target.hp * target.max_hp - user.hp * user.max_hp),
    "finalgambit": lambda user, target: user.hp * user.max_hp,
}

COMBINED_PLEDGE_POWER: Final = 150
COMBINED_PLEDGE_TYPES: Final = {
    frozenset({"firepledge", "grasspledge"}): "Fire",
    frozenset({"grasspledge", "waterpledge"}): "Grass",
    frozenset({"waterpledge", "firepledge"}): "Water",
}

_WEATHER_TYPES: Final = {
    **dict.fromkeys(SUN, "Fire"),
    **dict.fromkeys(RAIN, "Water"),
    "sandstorm": "Rock",
    "snowscape": "Ice",
}
_TERRAIN_TYPES: Final = {
    "electricterrain": "Electric",
    "grassyterrain": "Grass",
    "mistyterrain": "Fairy",
    "psychicterrain": "Psychic",
}

TYPE: Final[dict[str, Callable[[Traits], str | None]]] = {
    "aurawheel": lambda u: "Dark" if u.species.id == "morpekohangry" else None,
    "ivycudgel": lambda u: u.species.types[-1] if u.species.id.startswith("ogerpon") else None,
    "judgment": lambda u: u.dex.items[u.item].boosted_type if u.item.endswith("plate") else None,
    "ragingbull": lambda u: u.species.types[-1] if u.species.id.startswith("tauros") else None,
    "revelationdance": lambda u: u.types[0],
    "struggle": lambda u: "???",
    "terablast": lambda u: u.tera_type,
    "terastarstorm": lambda u: "Stellar" if u.species.id == "terapagosstellar" else None,
    "terrainpulse": lambda u: _TERRAIN_TYPES.get(u.terrain) if u.grounded else None,
    "weatherball": lambda u: "Fire" if u.ability == "megasol" else _WEATHER_TYPES.get(u.weather),
}

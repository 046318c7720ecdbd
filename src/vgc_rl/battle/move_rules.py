"""Moves whose power or damage depends on the battle. Showdown keeps these as code, not data."""

from collections.abc import Callable

from vgc_rl.battle.fighter import RAIN, SUN, Fighter, Scene

Rule = Callable[[Scene, Fighter, Fighter, float], float]
"""From the scene, the user, the target and the move's listed power."""


def _by_steps(value: float, steps: tuple[tuple[float, int], ...], least: int) -> int:
    return next((power for threshold, power in steps if value >= threshold), least)


def _by_weight(scene: Scene, user: Fighter, target: Fighter, power: float) -> float:
    return _by_steps(target.weight, ((200, 120), (100, 100), (50, 80), (25, 60), (10, 40)), 20)


def _by_weight_ratio(scene: Scene, user: Fighter, target: Fighter, power: float) -> float:
    return _by_steps(user.weight / target.weight, ((5, 120), (4, 100), (3, 80), (2, 60)), 40)


def _by_hp_left(scene: Scene, user: Fighter, target: Fighter, power: float) -> float:
    return max(1, int(power * user.hp))


def _by_hp_lost(scene: Scene, user: Fighter, target: Fighter, power: float) -> float:
    return _by_steps(user.hp * 48, ((33, 20), (17, 40), (10, 80), (5, 100), (2, 150)), 200)


def _by_boosts(scene: Scene, user: Fighter, target: Fighter, power: float) -> float:
    return power + 20 * sum(stage for stage in user.boosts.values() if stage > 0)


def _times(factor: float, applies: Callable[[Scene, Fighter, Fighter], object]) -> Rule:
    return lambda scene, user, target, power: (
        power * (factor if applies(scene, user, target) else 1)
    )


def _can_lose_item(scene: Scene, user: Fighter, target: Fighter) -> bool:
    item = target.mon.item
    return item is None or (item != "" and not scene.dex.items[item].is_fixed)


def _dimmed(scene: Scene, user: Fighter, target: Fighter) -> bool:
    return user.ability != "megasol" and user.weather in (*RAIN, "sandstorm", "snowscape")


def _on(terrain: str) -> Callable[[Scene, Fighter, Fighter], bool]:
    return lambda scene, user, target: scene.terrain == terrain and user.grounded


POWER: dict[str, Rule] = {
    **dict.fromkeys(["lowkick", "grassknot"], _by_weight),
    **dict.fromkeys(["heavyslam", "heatcrash"], _by_weight_ratio),
    **dict.fromkeys(["eruption", "waterspout", "dragonenergy"], _by_hp_left),
    **dict.fromkeys(["flail", "reversal"], _by_hp_lost),
    **dict.fromkeys(["storedpower", "powertrip"], _by_boosts),
    **dict.fromkeys(["solarbeam", "solarblade"], _times(0.5, _dimmed)),
    **dict.fromkeys(["hex", "infernalparade"], _times(2, lambda s, u, t: t.mon.status)),
    **dict.fromkeys(
        ["venoshock", "barbbarrage"], _times(2, lambda s, u, t: t.mon.status in ("psn", "tox"))
    ),
    # Their hits grow in power; this is the mean.
    **dict.fromkeys(["tripleaxel", "triplekick"], lambda s, u, t, power: 2 * power),
    "acrobatics": _times(2, lambda s, u, t: u.mon.item == ""),
    "beatup": lambda s, u, t, power: 15 * u.side.remaining(),
    "brine": _times(2, lambda s, u, t: t.hp <= 0.5),
    "crushgrip": lambda s, u, t, power: max(1, int(120 * t.hp)),
    "electroball": lambda s, u, t, power: _by_steps(
        u.speed / t.speed, ((4, 150), (3, 120), (2, 80), (1, 60)), 40
    ),
    "expandingforce": _times(1.5, _on("psychicterrain")),
    "facade": _times(2, lambda s, u, t: u.mon.status not in ("", "slp")),
    "fling": lambda s, u, t, power: s.dex.items[u.item].fling_power,
    "gravapple": _times(1.5, lambda s, u, t: s.gravity),
    "gyroball": lambda s, u, t, power: min(150, int(25 * t.speed / u.speed) + 1),
    "hardpress": lambda s, u, t, power: max(1, int(100 * t.hp)),
    "knockoff": _times(1.5, _can_lose_item),
    "lastrespects": lambda s, u, t, power: power + 50 * u.side.faints,
    "mistyexplosion": _times(1.5, _on("mistyterrain")),
    "poltergeist": _times(0, lambda s, u, t: t.mon.item == ""),
    "psyblade": _times(1.5, lambda s, u, t: s.terrain == "electricterrain"),
    "ragefist": lambda s, u, t, power: min(350, power + 50 * u.mon.times_hit),
    "risingvoltage": _times(2, lambda s, u, t: s.terrain == "electricterrain" and t.grounded),
    "steelroller": _times(0, lambda s, u, t: not s.terrain),
    "terablast": _times(1.25, lambda s, u, t: u.tera_type == "Stellar"),
    "terrainpulse": _times(2, lambda s, u, t: s.terrain and u.grounded),
    "weatherball": _times(2, lambda s, u, t: u.weather or u.ability == "megasol"),
}

FIXED_DAMAGE: dict[str, Callable[[Fighter, Fighter], float]] = {
    **dict.fromkeys(["seismictoss", "nightshade"], lambda user, target: user.mon.level),
    **dict.fromkeys(["superfang", "ruination"], lambda u, t: max(1, t.hp * t.max_hp // 2)),
    "endeavor": lambda user, target: max(0, target.hp * target.max_hp - user.hp * user.max_hp),
    "finalgambit": lambda user, target: user.hp * user.max_hp,
}

_WEATHER_TYPES = {
    **dict.fromkeys(SUN, "Fire"),
    **dict.fromkeys(RAIN, "Water"),
    "sandstorm": "Rock",
    "snowscape": "Ice",
}
_TERRAIN_TYPES = {
    "electricterrain": "Electric",
    "grassyterrain": "Grass",
    "mistyterrain": "Fairy",
    "psychicterrain": "Psychic",
}

TYPE: dict[str, Callable[[Scene, Fighter], str | None]] = {
    "aurawheel": lambda s, u: "Dark" if u.species.id == "morpekohangry" else None,
    "ivycudgel": lambda s, u: u.species.types[-1] if u.species.id.startswith("ogerpon") else None,
    "judgment": lambda s, u: s.dex.items[u.item].boosted_type if u.item.endswith("plate") else None,
    "ragingbull": lambda s, u: u.species.types[-1] if u.species.id.startswith("tauros") else None,
    "revelationdance": lambda s, u: u.types[0],
    "struggle": lambda s, u: "???",
    "terablast": lambda s, u: u.tera_type,
    "terastarstorm": lambda s, u: "Stellar" if u.species.id == "terapagosstellar" else None,
    "terrainpulse": lambda s, u: _TERRAIN_TYPES.get(s.terrain) if u.grounded else None,
    "weatherball": lambda s, u: "Fire" if u.ability == "megasol" else _WEATHER_TYPES.get(u.weather),
}

"""Moves with rules of their own. Showdown keeps these as code, not data."""

from collections.abc import Callable
from typing import Final

from vgc_rl.rules.fighter import Fighter, Traits
from vgc_rl.rules.passive import RAIN, SAND, SNOW, SUN, Boosts

Rule = Callable[[Fighter, Fighter, float], float]
"""Computes a move's power from the user, the target and the listed power."""

REDIRECTING: Final = ("followme", "ragepowder")
FIRST_TURN_ONLY: Final = ("fakeout", "firstimpression")
GROWING: Final = ("tripleaxel", "triplekick")
"""The second hit has twice the power of the first, and the third three times."""
COUNTERS: Final = ("counter", "mirrorcoat", "metalburst", "comeuppance")
"""Their damage is not known until their user has been hit."""
BOOSTS_WHILE_CHARGING: Final = ("meteorbeam", "electroshot")
SKIPS_CHARGING_IN: Final = {"solarbeam": SUN, "solarblade": SUN, "electroshot": RAIN}
NEEDS: Final = {"suckerpunch": "attack", "thunderclap": "attack", "upperhand": "priority"}
"""For each move, the tag that the target's move must have. The target must not have moved yet."""
GUARDS: Final = {"wideguard": "spread", "quickguard": "priority"}
"""For each guard, the tag of the moves that it blocks for the user's side."""
HP_COSTS: Final = {
    "bellydrum": 0.5,
    "clangoroussoul": 0.33,
    "shedtail": 0.5,
    "steelbeam": 0.5,
    "substitute": 0.25,
}
TARGET_BOOSTS: Final[dict[str, Boosts]] = {
    "partingshot": {"atk": -1, "spa": -1},
    "strengthsap": {"atk": -1},
}
SELF_BOOSTS: Final[dict[str, Boosts]] = {
    "bellydrum": {"atk": 12},
    "stockpile": {"def": 1, "spd": 1},
}
IF_SUPER_EFFECTIVE: Final = {"collisioncourse": 4 / 3, "electrodrift": 4 / 3}
ACCURACY_IN_WEATHER: Final = {
    **{(move, SUN): 0.5 for move in ("thunder", "hurricane")},
    **{(move, RAIN): 1.0 for move in ("thunder", "hurricane")},
    **{(f"{kind}storm", RAIN): 1.0 for kind in ("bleakwind", "wildbolt", "sandsear")},
    ("blizzard", SNOW): 1.0,
}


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


def _by_party(user: Fighter, target: Fighter, power: float) -> float:
    """Returns the mean power of Beat Up's hits."""
    return sum(beat_up_powers(user)) / len(beat_up_powers(user))


def beat_up_powers(user: Fighter) -> list[int]:
    party = user.side.party or [mon for mon in user.side.team if mon.brought]
    able = (mon for mon in party if mon is not user.mon and mon.hp and not mon.status)
    return [5 + mon.base.base_stats["atk"] // 10 for mon in (user.mon, *able)]


def _times(factor: float, applies: Callable[[Fighter, Fighter], object]) -> Rule:
    return lambda user, target, power: power * (factor if applies(user, target) else 1)


def _can_lose_item(user: Fighter, target: Fighter) -> bool:
    item = target.mon.item
    return item is None or (item != "" and not user.traits.dex.items[item].is_fixed)


def _when(factor: float, applies: Callable[[Traits], object]) -> Callable[[Traits, float], float]:
    return lambda user, power: power * (factor if applies(user) else 1)


def _has_unused_move(user: Fighter, target: Fighter) -> bool:
    """Whether Last Resort would fail. Approximate: PP do not show what it used since entry."""
    mon, moves = user.mon, user.scene.dex.moves
    is_unused = [name != "lastresort" and left == moves[name].pp for name, left in mon.pp.items()]
    return user.is_active and (not mon.has_acted or any(is_unused))


def _last_move_failed(user: Fighter, target: Fighter) -> bool:
    return user.mon.failed_turn == user.scene.state.turn - 1


# These depend on the user's traits alone, so they are computed once for all targets.
POWER_BY_TRAITS: Final[dict[str, Callable[[Traits, float], float]]] = {
    **dict.fromkeys(["solarbeam", "solarblade"], _when(0.5, lambda u: u.weather not in ("", SUN))),
    "expandingforce": _when(1.5, lambda u: u.terrain == "psychicterrain" and u.grounded),
    "fling": lambda u, power: u.dex.items[u.item_id].fling_power,
    "gravapple": _when(1.5, lambda u: u.gravity),
    "mistyexplosion": _when(1.5, lambda u: u.terrain == "mistyterrain" and u.grounded),
    "psyblade": _when(1.5, lambda u: u.terrain == "electricterrain"),
    "steelroller": _when(0, lambda u: not u.terrain),
    "terablast": _when(1.25, lambda u: u.tera_type == "Stellar"),
    "terrainpulse": _when(2, lambda u: u.terrain and u.grounded),
    "weatherball": _when(2, lambda u: u.weather),
}

POWER: Final[dict[str, Rule]] = {
    **dict.fromkeys(["lowkick", "grassknot"], _by_weight),
    **dict.fromkeys(["heavyslam", "heatcrash"], _by_weight_ratio),
    **dict.fromkeys(["eruption", "waterspout", "dragonenergy"], _by_hp_left),
    **dict.fromkeys(["flail", "reversal"], _by_hp_lost),
    **dict.fromkeys(["storedpower", "powertrip"], _by_boosts),
    **dict.fromkeys(["stompingtantrum", "temperflare"], _times(2, _last_move_failed)),
    **dict.fromkeys(FIRST_TURN_ONLY, _times(0, lambda u, t: u.mon.has_acted)),
    **dict.fromkeys(["hex", "infernalparade"], _times(2, lambda u, t: t.mon.status)),
    **dict.fromkeys(
        ["venoshock", "barbbarrage"], _times(2, lambda u, t: t.mon.status in ("psn", "tox"))
    ),
    "acrobatics": _times(2, lambda u, t: u.mon.item == ""),
    "beatup": _by_party,
    "brine": _times(2, lambda u, t: t.hp <= 0.5),
    "crushgrip": lambda u, t, power: max(1, int(120 * t.hp)),
    "electroball": lambda u, t, power: _by_steps(
        u.speed / t.speed, ((4, 150), (3, 120), (2, 80), (1, 60)), 40
    ),
    "facade": _times(2, lambda u, t: u.mon.status not in ("", "slp")),
    "gyroball": lambda u, t, power: min(150, int(25 * t.speed / u.speed) + 1),
    "hardpress": lambda u, t, power: max(1, int(100 * t.hp)),
    "knockoff": _times(1.5, _can_lose_item),
    "lastresort": _times(0, _has_unused_move),
    "lastrespects": lambda u, t, power: power + 50 * u.side.faints,
    "poltergeist": _times(0, lambda u, t: t.mon.item == ""),
    "ragefist": lambda u, t, power: min(350, power + 50 * u.mon.times_hit),
    "risingvoltage": _times(2, lambda u, t: u.terrain == "electricterrain" and t.grounded),
}

FIXED_DAMAGE: Final[dict[str, Callable[[Fighter, Fighter], float]]] = {
    **dict.fromkeys(["seismictoss", "nightshade"], lambda user, target: user.mon.level),
    **dict.fromkeys(["superfang", "ruination"], lambda u, t: max(1, round(t.hp * t.max_hp) // 2)),
    "endeavor": lambda user, target: max(0, target.hp * target.max_hp - user.hp * user.max_hp),
    "finalgambit": lambda user, target: user.hp * user.max_hp,
}

_WEATHER_TYPES: Final = {SUN: "Fire", RAIN: "Water", SAND: "Rock", SNOW: "Ice"}
_TERRAIN_TYPES: Final = {
    "electricterrain": "Electric",
    "grassyterrain": "Grass",
    "mistyterrain": "Fairy",
    "psychicterrain": "Psychic",
}

TYPE: Final[dict[str, Callable[[Traits], str | None]]] = {
    "aurawheel": lambda u: "Dark" if u.species.id == "morpekohangry" else None,
    "ivycudgel": lambda u: u.species.types[-1] if u.species.id.startswith("ogerpon") else None,
    "judgment": lambda u: u.dex.items[u.item_id].boosted_type if "plate" in u.item_id else None,
    "ragingbull": lambda u: u.species.types[-1] if u.species.id.startswith("tauros") else None,
    "revelationdance": lambda u: u.types[0],
    "struggle": lambda u: "???",
    "terablast": lambda u: u.tera_type,
    "terastarstorm": lambda u: "Stellar" if u.species.id == "terapagosstellar" else None,
    "terrainpulse": lambda u: _TERRAIN_TYPES.get(u.terrain) if u.grounded else None,
    "weatherball": lambda u: _WEATHER_TYPES.get(u.weather),
}

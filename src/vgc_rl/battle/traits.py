"""What shapes a Pokémon's moves whatever their target, and from that, when they go and land."""

from typing import NamedTuple

from vgc_rl.battle.modifiers import RAIN, SUN
from vgc_rl.showdown.dex import Dex, Move, Species


class Traits(NamedTuple):
    """A plain value that recurs from battle to battle, so what follows from it can be cached."""

    dex: Dex
    species: Species
    types: tuple[str, ...]
    native_types: tuple[str, ...]
    """Those that it would have without Terastallizing."""
    tera_type: str
    """Empty until it Terastallizes."""
    ability: str
    ally_boost: str
    """Its ally's ability, if that is one that strengthens moves."""
    item: str
    grounded: bool
    weather: str
    terrain: str
    gravity: bool
    auras: tuple[tuple[str, float], ...]
    volatiles: tuple[str, ...]
    burned: bool
    ability_is_primed: bool
    """Its HP is where its ability wants it: low for Blaze and its kin, full for Gale Wings."""
    has_acted: bool
    accuracy_stage: int
    tera_is_physical: bool


def priority_of(user: Traits, move: Move) -> int:
    ability = user.ability
    if (
        (ability == "prankster" and move.category == "Status")
        or (ability == "galewings" and move.type == "Flying" and user.ability_is_primed)
        or (move.id == "grassyglide" and user.terrain == "grassyterrain" and user.grounded)
    ):
        return move.priority + 1
    return move.priority + (3 if ability == "triage" and "heal" in move.flags else 0)


def accuracy_of(user: Traits, move: Move) -> float:
    accuracy, stage = move.accuracy, user.accuracy_stage
    if user.ability == "noguard" or (accuracy == 1 and stage >= 0):
        return 1.0
    if move.id in ("thunder", "hurricane") or move.id.endswith(
        ("windstorm", "boltstorm", "searstorm")
    ):
        if user.weather in RAIN:
            return 1.0
        if user.weather in SUN and move.id in ("thunder", "hurricane"):
            accuracy = 0.5
    elif move.id == "blizzard" and user.weather == "snowscape":
        return 1.0
    accuracy *= (3 + max(stage, 0)) / (3 - min(stage, 0))
    accuracy *= 1.3 if user.ability == "compoundeyes" else 1.0
    accuracy *= 1.1 if user.item == "widelens" else 1.0
    return min(1.0, accuracy * (5 / 3 if user.gravity else 1.0))

"""When a move goes, and whether it lands."""

from vgc_rl.battle.fighter import RAIN, SUN, Fighter, Scene
from vgc_rl.showdown.dex import Move

_PRIORITY_BLOCKERS = ("armortail", "queenlymajesty", "dazzling")


def priority_of(scene: Scene, user: Fighter, move: Move) -> int:
    ability = user.ability
    if (
        (ability == "prankster" and move.category == "Status")
        or (ability == "galewings" and move.type == "Flying" and user.hp == 1)
        or (move.id == "grassyglide" and scene.terrain == "grassyterrain" and user.grounded)
    ):
        return move.priority + 1
    return move.priority + (3 if ability == "triage" and "heal" in move.flags else 0)


def blocks_priority(scene: Scene, target: Fighter) -> bool:
    return (
        target.ability in _PRIORITY_BLOCKERS
        or target.ally_ability in _PRIORITY_BLOCKERS
        or (scene.terrain == "psychicterrain" and target.grounded)
    )


def accuracy_of(scene: Scene, user: Fighter, move: Move) -> float:
    accuracy, stage = move.accuracy, user.boosts.get("accuracy", 0)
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
    return min(1.0, accuracy * (5 / 3 if scene.gravity else 1.0))

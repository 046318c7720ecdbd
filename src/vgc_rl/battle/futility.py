"""Whether a status move is bound to do nothing."""

from typing import Final

from vgc_rl.battle.fighter import Fighter, Scene
from vgc_rl.battle.traits import priority_of
from vgc_rl.showdown.dex import Move

REDIRECTION: Final = ("followme", "ragepowder")

_NEEDS_ALLY: Final = (*REDIRECTION, "allyswitch")
_IMMUNE_TYPES: Final = {
    "brn": ("Fire",),
    "par": ("Electric",),
    "psn": ("Poison", "Steel"),
    "tox": ("Poison", "Steel"),
}
_IMMUNE_ABILITIES: Final = {
    "brn": ("waterveil", "waterbubble", "thermalexchange", "flashfire", "wellbakedbody"),
    "par": ("limber", "voltabsorb", "lightningrod", "motordrive"),
    "slp": ("insomnia", "vitalspirit", "sweetveil"),
}
KEEPS_STATS: Final = ("clearbody", "whitesmoke", "fullmetalbody", "mirrorarmor")


def is_futile(scene: Scene, user: Fighter, move: Move, target: Fighter | None) -> bool:
    """`target` is who the move is aimed at, for one that takes aim."""
    if move.target in ("normal", "any", "adjacentFoe", "adjacentAlly"):
        return target is None or _is_unaffected(scene, user, move, target)
    if move.side_condition and move.target == "allySide":
        no_snow = move.id == "auroraveil" and user.weather != "snowscape"
        return no_snow or move.side_condition in user.side.conditions
    if move.field_effect:
        return move.field_effect in (scene.state.weather, scene.terrain)
    if move.id in _NEEDS_ALLY:
        return len(user.side.standing()) < 2
    if "heal" in move.flags and not move.faints_user:
        patients = user.side.standing() if move.target == "allies" else [user.mon]
        return move.id != "revivalblessing" and all(mon.hp == 1 for mon in patients)
    if move.self_boosts:
        return all(user.boosts.get(s, 0) == 6 for s, gain in move.self_boosts.items() if gain > 0)
    return move.volatile in user.mon.volatiles


def _is_unaffected(scene: Scene, user: Fighter, move: Move, target: Fighter) -> bool:
    ability, mon = target.ability, target.mon
    if ability == "goodasgold" or (ability == "magicbounce" and "reflectable" in move.flags):
        return True
    if target.side is not user.side and priority_of(user.traits, move) > 0:
        pranked = user.ability == "prankster" and "Dark" in target.types
        if pranked or target.defence.blocks_priority:
            return True
    if ("powder" in move.flags or move.id == "leechseed") and "Grass" in target.types:
        return True
    if "powder" in move.flags and (ability == "overcoat" or target.item == "safetygoggles"):
        return True
    if "substitute" in mon.volatiles and "bypasssub" not in move.flags:
        return True
    if status := "slp" if move.id == "yawn" else move.status:
        return "yawn" in mon.volatiles or _resists_status(scene, move, status, target)
    if move.id in ("encore", "disable") and not mon.last_move:
        return True
    if move.target_boosts and all(change < 0 for change in move.target_boosts.values()):
        return ability in KEEPS_STATS or target.item == "clearamulet"
    return move.volatile in mon.volatiles


def _resists_status(scene: Scene, move: Move, status: str, target: Fighter) -> bool:
    shielding = ("mistyterrain", "electricterrain") if status == "slp" else ("mistyterrain",)
    return bool(
        target.mon.status
        or any(kind in target.types for kind in _IMMUNE_TYPES.get(status, ()))
        or target.ability == "purifyingsalt"
        or target.ability in _IMMUNE_ABILITIES.get(status, ())
        or (move.id == "thunderwave" and "Ground" in target.types)
        or (target.grounded and scene.terrain in shielding)
        or "safeguard" in target.side.conditions
    )

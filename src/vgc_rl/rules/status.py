"""Statuses and volatiles: who can get them, and what they cost in moves and in HP."""

from typing import Final

from vgc_rl.battle.state import Pokemon
from vgc_rl.rules.fighter import Fighter
from vgc_rl.rules.passive import SAND, Passive
from vgc_rl.rules.stat_changes import is_protected_by_type
from vgc_rl.showdown.dex import Dex, Move

LONGEST_FREEZE: Final = 3
"""The most turns that a freeze lasts in Champions, counting the turn of the thaw."""
_USED_ASLEEP: Final = ("sleeptalk", "snore")
_IMMUNE_TYPES: Final = {
    "brn": ("Fire",),
    "frz": ("Ice",),
    "par": ("Electric",),
    "psn": ("Poison", "Steel"),
    "tox": ("Poison", "Steel"),
    SAND: ("Rock", "Ground", "Steel"),
}
_SIXTEENTHS_LOST: Final = {"brn": 1, "psn": 2, "leechseed": 2, "partiallytrapped": 2, "saltcure": 1}


def is_immune(target: Fighter, ability: Passive, condition: str) -> bool:
    """Whether `target` is immune. `ability` is its own, or `NO_EFFECT` if the move ignores it."""
    for kind in _IMMUNE_TYPES.get(condition, ()):
        if kind in target.types:
            return True
    team_immune = ability.team_immune + target.ally_ability.team_immune
    return condition in ability.immune + target.item.immune + team_immune


def takes_status(target: Fighter, ability: Passive, status: str) -> bool:
    shielding = ("mistyterrain", "electricterrain") if status == "slp" else ("mistyterrain",)
    return not (
        target.mon.status
        or is_immune(target, ability, status)
        or is_protected_by_type(target)
        or (target.grounded and target.terrain in shielding)
        or "safeguard" in target.side.conditions
    )


def turns_to_waking(dex: Dex, mon: Pokemon) -> list[int]:
    """Returns the equally likely turns until it wakes. At 1, it wakes in time for its next move."""
    lengths = (2, 3, 3) if dex.is_champions else (2, 3, 4)
    return [length - mon.status_turns for length in lengths if length > mon.status_turns] or [1]


def chance_to_act(dex: Dex, mon: Pokemon, move: Move) -> float:
    """Returns the chance that it can move. Sleep, freeze and paralysis are milder in Champions."""
    if "mustrecharge" in mon.volatiles:
        return 0.0
    if mon.status == "slp":
        turns = turns_to_waking(dex, mon)
        wakes = turns.count(1) / len(turns)
        return 1 - wakes if move.id in _USED_ASLEEP else wakes
    if mon.status == "frz" and "defrost" not in move.flags:
        if not dex.is_champions:
            return 0.2
        return 1.0 if mon.status_turns + 1 >= LONGEST_FREEZE else 0.25
    if mon.status == "par":
        return 0.875 if dex.is_champions else 0.75
    return 1.0


def is_forbidden(mon: Pokemon, move: Move) -> bool:
    volatiles = mon.volatiles
    return bool(volatiles) and (
        ("taunt" in volatiles and move.category == "Status")
        or ("disable" in volatiles and move.id == mon.disabled_move)
        or ("throatchop" in volatiles and "sound" in move.flags)
        or ("healblock" in volatiles and "heal" in move.flags)
    )


def residual_hp(fighter: Fighter) -> float:
    """Returns its end-of-turn HP change as a fraction of max HP; -2 if Perish Song faints it."""
    mon = fighter.mon
    if "perishsong" in mon.volatiles and mon.perish_count <= 1:
        return -2.0
    lost = mon.status_turns + 1 if mon.status == "tox" else _SIXTEENTHS_LOST.get(mon.status, 0)
    for volatile in mon.volatiles:
        lost += _SIXTEENTHS_LOST.get(volatile, 0)
    lost += fighter.weather == SAND and not is_immune(fighter, fighter.ability, SAND)
    lost -= fighter.terrain == "grassyterrain" and fighter.grounded
    return fighter.item.residual_heal - lost / 16

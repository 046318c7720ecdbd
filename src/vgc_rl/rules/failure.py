"""Why a move would fail. Showdown checks only when it runs, and most causes may be gone by then."""

from enum import Enum, auto
from typing import Final

from vgc_rl.rules.active_move import ActiveMove
from vgc_rl.rules.defence import SCREENS
from vgc_rl.rules.fighter import Fighter
from vgc_rl.rules.moves import FIRST_TURN_ONLY
from vgc_rl.rules.passive import SNOW
from vgc_rl.rules.stat_changes import stat_changes

MOST_STOCKPILES: Final = 3


class Failure(Enum):
    CERTAIN = auto()
    """The move fails whatever happens earlier in the turn."""
    WEATHER = auto()
    SCREEN_IS_UP = auto()
    FULL_HP = auto()
    TARGET_HAS_NOT_MOVED = auto()
    UNAFFECTED = auto()
    """The move affects none of its targets."""
    OTHER = auto()


def own_failure(user: Fighter, move: ActiveMove) -> Failure | None:
    """Returns a cause of failure that does not depend on the target, or `None`."""
    data, mon = move.data, user.mon
    if move.is_attack:
        return Failure.CERTAIN if mon.has_acted and move.id in FIRST_TURN_ONLY else None
    if move.is_single or move.is_spread or move.protects or move.guards or move.redirects:
        return None
    if data.side_condition and move.reach == "allySide":
        if data.side_condition in user.side.conditions:
            return Failure.SCREEN_IS_UP if data.side_condition in SCREENS else Failure.CERTAIN
        return Failure.WEATHER if move.id == "auroraveil" and user.weather != SNOW else None
    if data.field_effect and not data.switches_user:
        if data.field_effect == user.scene.sky:
            return Failure.WEATHER
        return Failure.OTHER if data.field_effect == user.terrain else None
    if move.heal:
        patients = user.side.standing() if move.ally_heal else [mon]
        return Failure.FULL_HP if all(each.hp == 1 for each in patients) else None
    if move.id == "stockpile":
        return Failure.CERTAIN if mon.stockpiles >= MOST_STOCKPILES else None
    is_alone = move.id == "allyswitch" and len(user.side.standing()) < 2
    is_maxed = bool(move.self_boosts) and not stat_changes(user, move.self_boosts)
    is_too_weak = not data.faints_user and user.hp <= move.hp_cost
    is_repeat = data.volatile in mon.volatiles and not move.self_boosts
    return Failure.OTHER if is_alone or is_maxed or is_too_weak or is_repeat else None

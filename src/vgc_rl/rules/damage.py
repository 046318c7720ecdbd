"""The damage formula, and the chance of a knock-out."""

import math
from typing import Final

from vgc_rl.rules import moves
from vgc_rl.rules.active_move import ActiveMove
from vgc_rl.rules.fighter import STAGES, Fighter
from vgc_rl.rules.passive import factor_for
from vgc_rl.rules.stat_changes import boosts_when_hit, stage_factor

ROLLS: Final = 16
LOWEST_ROLL: Final = 0.85
MEAN_ROLL: Final = (1 + LOWEST_ROLL) / 2
ROLL_SPREAD: Final = 0.2
"""Width of the damage range for a borderline knock-out, as a fraction of the target's HP."""
ALL_BUT_ONE_HP: Final = 0.99
"""The fraction of max HP lost by a Pokémon that a Focus Sash or Sturdy saves."""
SPREAD_FACTOR: Final = 0.75
LEVEL_FACTOR: Final = 22
"""2 x level / 5 + 2, at level 50."""


def damage(move: ActiveMove, user: Fighter, target: Fighter, spread: bool) -> float:
    """Returns the first hit's damage in HP at the highest roll. `spread` means several targets."""
    factor = move.factor * target.multipliers.of(move.strike_at(user, target))
    if not factor:
        return 0.0
    if move.is_plain and not target.ignores_boosts:
        power = move.power
        offence = user.attack if move.physical else user.special_attack
        ratio = offence / (target.defence if move.defence_stat == "def" else target.special_defence)
    elif fixed := moves.FIXED_DAMAGE.get(move.id):
        return fixed(user, target)
    elif move.data.one_hit_ko:
        return target.max_hp / LOWEST_ROLL
    elif power := _power(move, user, target):
        ratio = _stat_ratio(move, user, target)
    else:
        return 0.0
    return (
        (int(LEVEL_FACTOR * power * ratio / 50) + 2) * factor * (SPREAD_FACTOR if spread else 1.0)
    )


def hit_factor(move: ActiveMove, user: Fighter, target: Fighter, earlier_hits: int) -> float:
    """Returns the damage of a later hit of the same move, relative to the first hit's."""
    if not earlier_hits:
        return 1.0
    factor = 0.25 if move.data.hits == 1 and move.hits == 2 else 1.0  # Parental Bond.
    factor *= earlier_hits + 1 if move.id in moves.GROWING else 1
    tags, ability = target.multipliers.tags(move.strike_at(user, target)), move.ability_of(target)
    # Resist berries and full-HP abilities such as Multiscale weaken only the first hit.
    factor /= factor_for(target.item.takes, tags) or 1.0
    if "full HP" in ability.when:
        factor /= factor_for(ability.takes, tags) or 1.0
    if not (move.data.always_crits or move.data.ignores_boosts):
        change = boosts_when_hit(target, tags).get(move.defence_stat, 0)
        factor /= stage_factor(target, move.defence_stat, change * earlier_hits)
    return factor


def damage_range(
    move: ActiveMove, user: Fighter, target: Fighter, spread: bool, earlier_hits: int = 0
) -> tuple[int, int]:
    """The least and the most HP that one hit deals, allowing for Showdown's rounding."""
    most = damage(move, user, target, spread)
    if not most or move.id in moves.FIXED_DAMAGE:
        return round(most), round(most)
    later = hit_factor(move, user, target, earlier_hits)
    # Showdown rounds before applying these multipliers, which magnify the error.
    step = max(1.0, later * move.factor * target.multipliers.of(move.strike_at(user, target)))
    least, most = most * later * (LOWEST_ROLL - 0.005) - step, most * later * 1.005 + step / 2
    return max(1, int(least)), int(most + 0.2)


def total_hits(move: ActiveMove, user: Fighter, target: Fighter) -> float:
    """Returns the mean total damage of all of a move's hits, relative to the first hit's."""
    hits = len(moves.beat_up_powers(user)) if move.id == "beatup" else move.hits
    total = 0.0
    for earlier in range(math.ceil(hits)):
        total += min(1.0, hits - earlier) * hit_factor(move, user, target, earlier)
    return total


def estimate(
    move: ActiveMove, user: Fighter, target: Fighter, spread: bool
) -> tuple[float, float, float]:
    """Returns the damage at the highest roll (which may exceed 1), the damage at the mean roll
    (capped at the HP left) and the knock-out chance. Damage is a fraction of the target's max
    HP."""
    most, hp = damage(move, user, target, spread) / target.max_hp, target.hp
    if not most:
        return 0.0, 0.0, 0.0
    is_one_hit = move.hits == 1 and (move.is_plain or move.id != "beatup")
    most *= 1.0 if is_one_hit else total_hits(move, user, target)
    if target.is_disguised and not move.ignores_abilities:
        return 0.125, min(0.125, hp), 0.0
    if target.has_substitute and not move.ignores_substitute:
        return min(most, 0.25, hp * ALL_BUT_ONE_HP), min(most, 0.25, hp), 0.0
    roll = MEAN_ROLL if move.is_plain or move.id not in moves.FIXED_DAMAGE else 1.0
    if most < hp:
        return most, most * roll, 0.0
    if is_one_hit and hp == 1 and _survives_at_full_hp(move, target):
        return ALL_BUT_ONE_HP, min(ALL_BUT_ONE_HP, most * roll), 0.0
    return most, min(hp, most * roll), 1.0 if roll == 1 else ko_chance(most, hp)


def _survives_at_full_hp(move: ActiveMove, target: Fighter) -> bool:
    flag = "survives at full HP"
    return flag in move.ability_of(target).flags or flag in target.item.flags


def ko_chance(most: float, hp: float) -> float:
    if most < hp:
        return 0.0
    return min(1.0, (1 - hp / most) / (1 - LOWEST_ROLL) + 1 / ROLLS)


def _power(move: ActiveMove, user: Fighter, target: Fighter) -> float:
    rule = moves.POWER.get(move.id)
    power = move.boosted(rule(user, target, move.data.power)) if rule else move.power
    return power / 2 if move.weakened_by_terrain and target.grounded else power


def _stat_ratio(move: ActiveMove, user: Fighter, target: Fighter) -> float:
    source = target if move.id == "foulplay" else user
    attack_stage = min(6, source.boosts.get(move.attack_stat, 0) + move.boosts_first)
    if "ignores boosts" in move.ability_of(target).flags:
        attack_stage = 0
    defence_stage = target.boosts.get(move.defence_stat, 0)
    if move.data.ignores_boosts or user.ignores_boosts:
        defence_stage = 0
    if move.data.always_crits:
        attack_stage, defence_stage = max(attack_stage, 0), min(defence_stage, 0)
    # Body Press reads Defense, yet takes the modifiers of Attack.
    modifier = user.factors.get("atk" if move.physical else "spa", 1.0)
    offence = source.stats[move.attack_stat] * modifier
    defence = target.stats[move.defence_stat] * target.factors.get(move.defence_stat, 1.0)
    return offence * STAGES[attack_stage] / (defence * STAGES[defence_stage])

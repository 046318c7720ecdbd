"""The damage formula."""

from typing import Final

from vgc_rl.battle import move_rules
from vgc_rl.battle.attack import Attack
from vgc_rl.battle.fighter import STAGES, Fighter

LOWEST_ROLL: Final = 0.85
SPREAD_FACTOR: Final = 0.75
LEVEL_FACTOR: Final = 22
"""2 x level / 5 + 2, at level 50."""


def damage(attack: Attack, user: Fighter, target: Fighter, spread: bool) -> float:
    """HP dealt by one hit at the highest roll. `spread` says that it has several targets."""
    strike = attack.ally_strike if target.side is user.side else attack.strike
    factor = attack.factor * target.multipliers.of(strike)
    if not factor:
        return 0.0
    if attack.is_plain and target.ability != "unaware":
        power = attack.power
        offence = user.attack if attack.physical else user.special_attack
        ratio = offence / (target.bulk if attack.defence_stat == "def" else target.special_bulk)
    elif fixed := move_rules.FIXED_DAMAGE.get(attack.move.id):
        return fixed(user, target)
    elif attack.move.one_hit_ko:
        return target.max_hp / LOWEST_ROLL
    elif power := _power(attack, user, target):
        ratio = _stat_ratio(attack, user, target)
    else:
        return 0.0
    return (LEVEL_FACTOR * power * ratio // 50 + 2) * factor * (SPREAD_FACTOR if spread else 1.0)


def damage_range(attack: Attack, user: Fighter, target: Fighter, spread: bool) -> tuple[int, int]:
    """The least and the most HP that one hit deals, allowing for Showdown's rounding."""
    most = damage(attack, user, target, spread)
    if not most or attack.move.id in move_rules.FIXED_DAMAGE:
        return round(most), round(most)
    return max(1, int(most * (LOWEST_ROLL - 0.015) - 0.5)), int(most * 1.005 + 0.7)


def _power(attack: Attack, user: Fighter, target: Fighter) -> float:
    rule = move_rules.POWER.get(attack.move.id)
    power = attack.boosted(rule(user, target, attack.move.power)) if rule else attack.power
    return power / 2 if attack.weakened_by_terrain and target.grounded else power


def _stat_ratio(attack: Attack, user: Fighter, target: Fighter) -> float:
    move = attack.move
    source = target if move.id == "foulplay" else user
    attack_stage = source.boosts.get(attack.attack_stat, 0)
    if target.ability == "unaware" and target.defence.ability_against(attack.strike):
        attack_stage = 0
    if attack.boosts_first:
        attack_stage = min(6, attack_stage + 1)
    defence_stage = target.boosts.get(attack.defence_stat, 0)
    if move.ignores_boosts or user.ability == "unaware":
        defence_stage = 0
    if move.always_crits:
        attack_stage, defence_stage = max(attack_stage, 0), min(defence_stage, 0)
    # Body Press reads Defense, yet takes the modifiers of Attack.
    modifier = user.factors.get("atk" if attack.physical else "spa", 1.0)
    offence = source.stats[attack.attack_stat] * modifier
    bulk = target.stats[attack.defence_stat] * target.factors.get(attack.defence_stat, 1.0)
    return offence * STAGES[attack_stage] / (bulk * STAGES[defence_stage])

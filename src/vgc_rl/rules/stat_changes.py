"""What a change of stat stages comes to, after abilities and items."""

from vgc_rl.rules.fighter import STAGES, Fighter
from vgc_rl.rules.passive import Boosts, Passive


def stat_changes(
    target: Fighter, changes: Boosts, source: Fighter | None = None, ability: Passive | None = None
) -> Boosts:
    """`source` is whoever else causes them. `ability` replaces the target's own."""
    ability = ability or target.ability
    kept = ability.keeps_stats + target.item.keeps_stats
    stages = dict(target.boosts)
    for stat, change in changes.items():
        before, change = stages.get(stat, 0), change * ability.boost_factor
        if change < 0 and source and (stat in kept or is_protected_by_type(target)):
            continue
        stages[stat] = clamped(before + change)
        if stages[stat] < before and source and source.side is not target.side:
            for raised, gain in ability.when_lowered.items():
                stages[raised] = clamped(stages.get(raised, 0) + gain)
    least = 0 if target.has("restores stats") else -6
    net = {stat: max(least, stage) - target.boosts.get(stat, 0) for stat, stage in stages.items()}
    return {stat: change for stat, change in net.items() if change}


def intimidated(target: Fighter, source: Fighter) -> Boosts:
    """Switches come before Mega Evolution, so give the target as it is now."""
    if target.has_substitute:
        return {}
    if "intimidate" in target.ability.immune:
        return boosts_when_hit(target, frozenset({"intimidate"}))
    return stat_changes(target, {"atk": -1}, source)


def boosts_when_hit(target: Fighter, tags: frozenset[str]) -> Boosts:
    boosts: Boosts = {}
    for passive in (target.ability, target.item):
        for tag, changes in passive.when_hit.items():
            if tag in tags:
                boosts |= changes
    return boosts


def is_protected_by_type(target: Fighter) -> bool:
    types = target.types
    return target.ability.protects_type in types or target.ally_ability.protects_type in types


def stage_factor(fighter: Fighter, stat: str, change: int) -> float:
    """What that change of stage multiplies the stat by."""
    stage = fighter.boosts.get(stat, 0)
    return STAGES[clamped(stage + change)] / STAGES[stage]


def clamped(stage: int) -> int:
    return max(-6, min(6, stage))

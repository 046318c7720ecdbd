"""Net changes to stat stages, after abilities and items."""

from vgc_rl.rules.fighter import STAGES, Fighter
from vgc_rl.rules.passive import Boosts, Passive


def stat_changes(
    target: Fighter, changes: Boosts, source: Fighter | None = None, ability: Passive | None = None
) -> Boosts:
    """Returns the net stage changes. `source` is the Pokémon that causes them, if not the target.
    `ability` overrides the target's own."""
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
    """Returns Intimidate's stage changes. Pass `target` before it Mega Evolves, since switches
    happen first."""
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
    """Returns the factor by which that stage change multiplies the stat."""
    stage = fighter.boosts.get(stat, 0)
    return STAGES[clamped(stage + change)] / STAGES[stage]


def clamped(stage: int) -> int:
    return max(-6, min(6, stage))

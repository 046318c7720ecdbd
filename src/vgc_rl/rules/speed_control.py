"""How much a move would change the order of play."""

from typing import Final

from vgc_rl.rules.effects import Effect
from vgc_rl.rules.fighter import Fighter
from vgc_rl.rules.hit import Hit
from vgc_rl.rules.stat_changes import stage_factor, stat_changes

BENCH_WEIGHT: Final = 0.4


def speed_gain(effect: Effect, hits: list[Hit]) -> float:
    """The change, from -1 to 1, in the share of pairings in which our Pokémon moves first. Of the
    effect's hits, only `hits` count."""
    matchups, move, user = effect.matchups, effect.move, effect.user
    scale: dict[Fighter, float] = {}
    if move.team_speed != 1:
        scale = dict.fromkeys(matchups.mine, move.team_speed)
    elif move.effect_chance == 1:
        for hit in hits:
            if hit.status == "par":
                scale[hit.target] = 0.5
            elif change := hit.boosts.get("spe"):
                scale[hit.target] = stage_factor(hit.target, "spe", change)
        if "spe" in move.self_boosts:
            change = stat_changes(user, move.self_boosts).get("spe", 0)
            scale[matchups.fighters[user.mon]] = stage_factor(user, "spe", change)
    flips = move.id == "trickroom"
    if not scale and not flips:
        return 0.0
    reversed_now = matchups.scene.trick_room
    gain = total = 0.0
    for mine in matchups.mine:
        for foe in matchups.foes:
            weight = (1 if mine.is_active else BENCH_WEIGHT) * (
                1 if foe.is_active else BENCH_WEIGHT
            )
            before = (mine.speed > foe.speed) != reversed_now
            faster = mine.speed * scale.get(mine, 1) > foe.speed * scale.get(foe, 1)
            gain += weight * ((faster != (reversed_now != flips)) - before)
            total += weight
    return gain / total if total else 0.0

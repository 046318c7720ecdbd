"""How much a move would change the order of play."""

from typing import Final

from vgc_rl.battle.fighter import STAGES, Fighter
from vgc_rl.battle.matchups import Matchups
from vgc_rl.showdown.dex import Move

BENCH_WEIGHT: Final = 0.4


def speed_gain(matchups: Matchups, user: Fighter, move: Move, targets: list[Fighter]) -> float:
    """The change, from -1 to 1, in the share of pairings in which our Pokémon moves first."""
    scale: dict[Fighter, float] = {}
    if move.id == "tailwind":
        scale = dict.fromkeys(matchups.mine, 2.0)
    elif move.effect_chance == 1:
        if move.status == "par":
            scale = dict.fromkeys(targets, 0.5)
        elif change := move.target_boosts.get("spe"):
            scale = {target: _stage_change(target, change) for target in targets}
        elif change := move.self_boosts.get("spe"):
            scale = {user: _stage_change(user, change)}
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


def _stage_change(fighter: Fighter, change: int) -> float:
    stage = fighter.boosts.get("spe", 0)
    return STAGES[max(-6, min(6, stage + change))] / STAGES[stage]

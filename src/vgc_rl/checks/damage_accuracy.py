"""Compares damage estimates with the hits that a side really took."""

from collections.abc import Iterator
from typing import NamedTuple

from vgc_rl.agents.seat import Seat
from vgc_rl.battle.attack import Attack
from vgc_rl.battle.damage import damage_range
from vgc_rl.battle.fighter import Fighter, Scene
from vgc_rl.battle.state import BattleState, Pokemon
from vgc_rl.battle.stats import level_50_stat, nature_factor
from vgc_rl.battle.tracker import track
from vgc_rl.battle.tracker.line import effect_id
from vgc_rl.config import to_id
from vgc_rl.showdown.dex import STATS, Dex

_ENDS_A_MOVE = ("move", "cant", "switch", "upkeep")


class Sample(NamedTuple):
    least: int
    most: int
    dealt: int
    description: str

    @property
    def in_range(self) -> bool:
        return self.least <= self.dealt <= self.most


def damage_samples(dex: Dex, seat: Seat, teams: tuple[str, str]) -> Iterator[Sample]:
    """Each single, non-critical hit on `seat`, whose own HP is exact, estimated with true stats.

    A hit that the target's HP cut short counts only if even that was more than the estimate.
    """
    state = BattleState(dex, seat.role)
    expected: dict[Pokemon, Sample] = {}
    for step in seat.steps:
        for line in step.lines:
            _, kind, *args = line.split("|")
            if kind in _ENDS_A_MOVE or (kind == "-end" and args[1].startswith("move: ")):
                expected = _estimates(state, args, teams) if kind == "move" else {}
            elif kind == "-crit":
                expected.pop(state.find(args[0]), None)
            elif kind == "-damage" and len(args) == 2 and state.find(args[0]) in expected:
                mon = state.find(args[0])
                assert mon.stats
                left = int(args[1].split("/")[0].split()[0])
                sample = expected.pop(mon)._replace(dealt=round(mon.hp * mon.stats["hp"]) - left)
                if sample.dealt and (left > 1 or sample.dealt > sample.most):
                    yield sample
            track(state, [line])
        track(state, [], step.request)


def _estimates(
    state: BattleState, args: list[str], teams: tuple[str, str]
) -> dict[Pokemon, Sample]:
    move = state.dex.moves[to_id(args[1])]
    if move.category == "Status" or move.id == "beatup":
        return {}
    for side, team in zip((state.side("p1"), state.side("p2")), teams, strict=True):
        for mon in side.standing():
            mon.stats = _true_stats(state.dex, mon, team.split("]")[mon.index])
    scene = Scene(state)
    user = Fighter(scene, state.side(args[0]), state.find(args[0]))
    source = next((arg for arg in args if arg.startswith("[from]")), "")
    attack = Attack(user.traits, move, partner_move=effect_id(source))
    if attack.hits != 1:
        return {}
    spread = any(arg.startswith("[spread]") for arg in args)
    return {
        mon: Sample(
            *damage_range(attack, user, Fighter(scene, state.mine, mon), spread),
            dealt=0,
            description=f"{user.species.name}'s {move.name} on {mon.species.name}",
        )
        for mon in state.mine.standing()
        if mon is not user.mon
    }


def true_points(dex: Dex, packed: str) -> tuple[int, ...]:
    """A packed set's investment in each stat, in Champions' points."""
    evs, _, ivs = ((field or ",,,,,").split(",") for field in packed.split("|")[6:9])
    if dex.is_champions:
        return tuple(int(ev or 0) for ev in evs)
    spread = zip(evs, ivs, strict=True)
    return tuple((int(iv or 31) + int(ev or 0) // 4) // 2 - 15 for ev, iv in spread)


def _true_stats(dex: Dex, mon: Pokemon, packed: str) -> dict[str, int]:
    nature, stats = packed.split("|")[5], {}
    for stat, points in zip(STATS, true_points(dex, packed), strict=True):
        base = (mon.base if stat == "hp" else mon.species).base_stats[stat]
        stats[stat] = level_50_stat(base, stat, points, nature_factor(dex, to_id(nature), stat))
    return stats

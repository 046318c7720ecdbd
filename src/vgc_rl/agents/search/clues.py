"""What one event says of a foe's hidden set: who moved first, or how hard a hit was."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import NamedTuple

from vgc_rl.battle.state import BattleState, Pokemon
from vgc_rl.battle.stats import level_50_stat, nature_factor
from vgc_rl.rules.active_move import ActiveMove
from vgc_rl.rules.damage import damage_range
from vgc_rl.rules.fighter import Fighter
from vgc_rl.rules.scene import Scene
from vgc_rl.showdown.dex import STATS, Dex, Move

HP_BLUR = 0.011
"""Tolerance on a foe's HP fraction, which is shown only in hundredths."""
DAMAGE_SLACK = 0.02
"""Relative tolerance on damage, for rounding that the estimate does not model."""


class Build(NamedTuple):
    """The parts of a set that clues give evidence about."""

    item: str | None
    ability: str | None
    nature: str | None
    points: tuple[int, ...]
    """What each stat gains at level 50."""

    def stats(self, dex: Dex, mon: Pokemon) -> dict[str, int]:
        base = (mon.base if mon.transformed else mon.species).base_stats
        return {
            stat: level_50_stat(base[stat], stat, points, nature_factor(dex, self.nature, stat))
            for stat, points in zip(STATS, self.points, strict=True)
        }


class Act(NamedTuple):
    """A move and its user, which belongs to the clue's `state`."""

    user: Pokemon
    move: Move


@dataclass
class Clue(ABC):
    state: BattleState
    """A copy of the battle from just before the event."""
    foe: Pokemon
    _verdicts: dict[Build, bool] = field(default_factory=dict, init=False)

    def allows(self, build: Build) -> bool:
        if build not in self._verdicts:
            foe = self.foe
            known = foe.item, foe.ability, foe.stats
            foe.item = build.item if foe.item is None else foe.item
            foe.ability, foe.stats = foe.ability or build.ability, build.stats(self.state.dex, foe)
            self._verdicts[build] = self._fits(Scene(self.state))
            foe.item, foe.ability, foe.stats = known
        return self._verdicts[build]

    @abstractmethod
    def _fits(self, scene: Scene) -> bool: ...

    def _fighter(self, scene: Scene, mon: Pokemon) -> Fighter:
        return Fighter(scene, self.state.foe if mon is self.foe else self.state.mine, mon)


@dataclass
class Order(Clue):
    first: Act
    second: Act

    def _fits(self, scene: Scene) -> bool:
        one, other = self._fighter(scene, self.first.user), self._fighter(scene, self.second.user)
        first = ActiveMove(one.traits, self.first.move)
        second = ActiveMove(other.traits, self.second.move)
        lead = first.priority - second.priority
        if not lead and (first.moves_last or second.moves_last):
            return True
        faster = int(one.speed) - int(other.speed)
        # Showdown rounds after each multiplier, so a point either way may be a tie.
        return lead > 0 if lead else (-faster if scene.trick_room else faster) >= -1


@dataclass
class Blow(Clue):
    act: Act
    target: Pokemon
    is_spread: bool
    lost: float
    """The HP lost, as a fraction of the target's max HP."""
    is_cut_short: bool
    """Whether the damage may have been capped: the target fainted, or survived on about 1 HP."""

    def _fits(self, scene: Scene) -> bool:
        user, target = self._fighter(scene, self.act.user), self._fighter(scene, self.target)
        attack = ActiveMove(user.traits, self.act.move)
        if attack.hits != 1 or not attack.is_plain or target.is_disguised:
            return True
        least, most = damage_range(attack, user, target, self.is_spread)
        blur = HP_BLUR if self.target is self.foe else 0.0
        is_too_weak = most * (1 + DAMAGE_SLACK) / target.max_hp < self.lost - blur
        is_too_strong = least * (1 - DAMAGE_SLACK) / target.max_hp > self.lost + blur
        return not is_too_weak and (self.is_cut_short or not is_too_strong)

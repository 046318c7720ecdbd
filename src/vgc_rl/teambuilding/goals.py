"""What a spread is meant to achieve, and whether it does."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

from vgc_rl.teambuilding.calculator import (
    EMPTY_FIELD,
    Attack,
    Calculator,
    Combatant,
    Detail,
    Field,
    Hit,
)
from vgc_rl.teams.packed import PackedSet


class Aim(StrEnum):
    SURVIVE = "survive"
    KNOCK_OUT = "knock out"
    OUTSPEED = "outspeed"
    UNDERSPEED = "underspeed"


class Standing(NamedTuple):
    is_met: bool
    margin: float
    """A score that increases as the spread gets better for the goal."""


@dataclass(frozen=True)
class Goal:
    text: str
    aim: Aim
    mine: Combatant
    """Our Pokémon. Each candidate spread replaces its `member`."""
    foe: Combatant
    move: str = ""
    field: Field = EMPTY_FIELD
    chance: float = 1.0
    """Minimum share of the damage rolls in which the goal must hold."""

    @property
    def is_about_speed(self) -> bool:
        return self.aim in (Aim.OUTSPEED, Aim.UNDERSPEED)

    def speeds(self, calculator: Calculator, member: PackedSet) -> tuple[int, int]:
        """Returns our Speed and the foe's."""
        ours, theirs = calculator.profiles(
            [replace(self.mine, member=member), self.foe], self.field
        )
        return ours.speed, theirs.speed

    def hit(self, calculator: Calculator, member: PackedSet, detail: Detail = "all") -> Hit:
        mine = replace(self.mine, member=member)
        attacker, defender = (self.foe, mine) if self.aim is Aim.SURVIVE else (mine, self.foe)
        return calculator.hits([Attack(attacker, self.move, defender, self.field)], detail)[0]

    def standing(self, calculator: Calculator, member: PackedSet) -> Standing:
        if self.is_about_speed:
            ours, theirs = self.speeds(calculator, member)
            lead = ours - theirs if self.aim is Aim.OUTSPEED else theirs - ours
            return Standing(lead > 0, lead)
        hit = self.hit(calculator, member, "ends" if self.chance == 1 else "chance")
        # None means that a knock-out is possible but not certain.
        ko_chance = 0.5 if hit.ko_chance is None else hit.ko_chance
        if self.aim is Aim.SURVIVE:
            return Standing(1 - ko_chance >= self.chance, -sum(hit.shares))
        return Standing(ko_chance >= self.chance, sum(hit.shares))

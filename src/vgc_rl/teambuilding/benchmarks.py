"""How a spread fares against the most used Pokémon, and what a few points more would achieve."""

from collections.abc import Iterator
from typing import NamedTuple

from vgc_rl.teambuilding.calculator import Calculator, Combatant, Field, Hit
from vgc_rl.teambuilding.goals import Aim, Goal
from vgc_rl.teambuilding.spread_search import SpreadSearch
from vgc_rl.teams.packed import PackedSet

NEAR_MISS = 0.25
"""An attack is worth tuning for only if its mean damage is within this HP fraction of a KO."""


class Meeting(NamedTuple):
    mine: Combatant
    foe: Combatant
    name: str
    field: Field
    speeds: tuple[int, int]
    """Our Speed and the foe's."""
    taken: Hit | None
    dealt: Hit | None
    """`taken` and `dealt` are the hardest hit in each direction."""


class Threshold(NamedTuple):
    goal: Goal
    stat: str
    points: int


def meet(calculator: Calculator, mine: PackedSet, foe: PackedSet) -> Meeting:
    field = calculator.usual_field(mine, foe)
    pair = [calculator.settled(Combatant(member)) for member in (mine, foe)]
    ours, theirs = calculator.profiles(pair, field)
    taken, dealt = (
        next(iter(calculator.hardest_hits([(pair[1 - n], pair[n])], field)), None) for n in (0, 1)
    )
    return Meeting(pair[0], pair[1], theirs.name, field, (ours.speed, theirs.speed), taken, dealt)


def thresholds(calculator: Calculator, mine: PackedSet, met: list[Meeting]) -> list[Threshold]:
    """Returns the goals that a few more points would meet, fewest points first."""
    goals = [goal for meeting in met for goal in _near_misses(calculator, mine, meeting)]
    search = SpreadSearch(calculator, mine, goals)
    additions = zip(goals, map(search.smallest_addition, range(len(goals))), strict=True)
    found = [Threshold(goal, *addition) for goal, addition in additions if addition]
    return sorted(found, key=lambda each: each.points)


def _near_misses(calculator: Calculator, mine: PackedSet, meeting: Meeting) -> Iterator[Goal]:
    ours, foe, name = meeting.mine, meeting.foe, meeting.name
    where = "".join(f" in {each}" for each in meeting.field.describe())
    if meeting.speeds[0] <= meeting.speeds[1]:
        yield Goal(f"outspeed {name}{where}", Aim.OUTSPEED, ours, foe, "", meeting.field)
    for aim, attacker in ((Aim.SURVIVE, foe.member), (Aim.KNOCK_OUT, mine)):
        for move in filter(calculator.is_calculable, attacker.moves):
            called = calculator.dex.moves[move].name
            text = (
                f"{aim} {name}'s {called}" if aim is Aim.SURVIVE else f"{aim} {name} with {called}"
            )
            goal = Goal(f"always {text}{where}", aim, ours, foe, move, meeting.field)
            is_met, margin = goal.standing(calculator, mine)
            if not is_met and abs(abs(margin) / 2 - 1) < NEAR_MISS:
                yield goal

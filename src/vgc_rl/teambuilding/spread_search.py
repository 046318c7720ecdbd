"""Finds the natures and the fewest points that meet a set's goals."""

import bisect
import functools
import itertools
from collections.abc import Iterator, Sequence

from vgc_rl.showdown.dex import STATS
from vgc_rl.teambuilding.calculator import Calculator
from vgc_rl.teambuilding.goals import Aim, Goal, Standing
from vgc_rl.teambuilding.point_rules import PointRules
from vgc_rl.teams.packed import PackedSet

Numbers = Sequence[int]
"""Indices into the list of goals."""


def cost(member: PackedSet) -> int:
    return sum(member.points)


class SpreadSearch:
    """Searches for spreads. Showdown checks each one, so no damage or Speed rule is coded here."""

    def __init__(self, calculator: Calculator, member: PackedSet, goals: Sequence[Goal]) -> None:
        aims = {goal.aim for goal in goals}
        if Aim.UNDERSPEED in aims and Aim.OUTSPEED not in aims and not calculator.dex.is_champions:
            member = member.with_speed_iv(0)
        self._calculator, self._goals, self._given = calculator, goals, member
        self._rules, self._blank = PointRules.of(calculator.dex), member._replace(points=(0,) * 6)
        self._standing = functools.cache(self._ask)
        self._stats = [self._stat_for(number) for number in range(len(goals))]

    def solutions(self, numbers: Numbers | None = None) -> list[PackedSet]:
        """Returns the cheapest spread of each nature that has one, even if over the point limit."""
        numbers = range(len(self._goals)) if numbers is None else numbers
        found = (self._cheapest(nature, numbers) for nature in self._natures(numbers))
        return sorted(filter(None, found), key=cost)

    def conflicts(self) -> list[list[int]]:
        """Returns each goal that is unreachable alone, or else a minimal set that conflicts."""
        numbers = list(range(len(self._goals)))
        if alone := [[number] for number in numbers if not self._is_feasible([number])]:
            return alone
        for number in numbers.copy():
            if not self._is_feasible(others := [each for each in numbers if each != number]):
                numbers = others
        return [numbers]

    def utmost(self, number: int) -> PackedSet:
        """Returns the spread that does best on one goal, ignoring the others."""
        stats = {self._stats[number], *["hp"] * (self._goals[number].aim is Aim.SURVIVE)}
        most = self._rules.most * (self._goals[number].aim is not Aim.UNDERSPEED)
        full = self._blank._replace(points=tuple(most * (stat in stats) for stat in STATS))
        spreads = (full._replace(nature=nature) for nature in self._natures([number]))
        return max(spreads, key=lambda each: self._standing(number, each).margin)

    def smallest_addition(self, number: int) -> tuple[str, int] | None:
        """Returns the (stat, points) of the smallest nearby increase that meets a goal, or None."""
        rules, found = self._rules, []
        for stat in {self._stats[number], *["hp"] * (self._goals[number].aim is Aim.SURVIVE)}:
            now = self._given.points_in(stat)
            amounts = range(now + rules.step, min(now + rules.nearby, rules.most) + 1, rules.step)
            if enough := self._raised(self._given, number, stat, amounts):
                found.append((enough.points_in(stat) - now, stat))
        return min(found)[::-1] if found else None

    def _ask(self, number: int, member: PackedSet) -> Standing:
        return self._goals[number].standing(self._calculator, member)

    def _meets(self, member: PackedSet, numbers: Numbers) -> bool:
        return all(self._standing(number, member).is_met for number in numbers)

    def _is_feasible(self, numbers: Numbers) -> bool:
        return any(cost(each) <= self._rules.total for each in self.solutions(numbers))

    def _stat_for(self, number: int) -> str:
        """Returns the stat that helps a goal most.

        It is found by trial, since moves such as Body Press and Psyshock do not use the usual stat.
        """
        if self._goals[number].is_about_speed:
            return "spe"
        stats = ("def", "spd") if self._goals[number].aim is Aim.SURVIVE else STATS[1:]
        spreads = {stat: self._blank.with_points(stat, self._rules.most) for stat in stats}
        return max(stats, key=lambda stat: self._standing(number, spreads[stat]).margin)

    def _natures(self, numbers: Numbers) -> Iterator[str]:
        """Yields the set's nature, and those that raise a needed stat and lower an unneeded one."""
        dex, own = self._calculator.dex, self._given.nature
        slow = [number for number in numbers if self._goals[number].aim is Aim.UNDERSPEED]
        needed = dict.fromkeys(self._stats[number] for number in numbers if number not in slow)
        moves = [dex.moves[move] for move in self._given.moves]
        in_use = {move.attack_stat for move in moves if move.category != "Status"}
        raised, lowered = dex.natures.get(own) or ("", "")
        unused = sorted(("spa", "atk"), key=lambda stat: stat in in_use)
        spare = [stat for stat in (lowered, *unused, *STATS[1:]) if stat and stat not in needed]
        names = {tuple(stats): name for name, stats in dex.natures.items()}
        pairs = [*itertools.product([raised, *needed], spare[:1] or needed)]
        pairs += [(stat, "spe") for stat in (raised, *needed, unused[1]) if slow]
        yield from dict.fromkeys([own, *(names[pair] for pair in pairs if pair in names)])

    def _cheapest(self, nature: str, numbers: Numbers) -> PackedSet | None:
        """Returns this nature's cheapest spread. Every HP is tried, as it helps both defences."""
        defensive = [number for number in numbers if self._goals[number].aim is Aim.SURVIVE]
        others = [number for number in numbers if number not in defensive]
        if not (base := self._meeting(self._blank._replace(nature=nature), others)):
            return None
        best: PackedSet | None = None
        for hp in self._rules.amounts():
            if best and cost(base) + hp > cost(best):
                break
            found = self._meeting(base.with_points("hp", hp), defensive)
            if found and (not best or cost(found) <= cost(best)):
                best = self._meeting(found, numbers) or best
        return best and self._trimmed(best, numbers)

    def _meeting(self, member: PackedSet, numbers: Numbers) -> PackedSet | None:
        """Returns `member` with points added until every goal is met, or None if that fails.

        Points for one goal can undo another, as Attack does against Foul Play.
        """
        while unmet := [number for number in numbers if not self._meets(member, [number])]:
            stat = self._stats[unmet[0]]
            amounts = self._rules.amounts(member.points_in(stat) + self._rules.step)
            if not (raised := self._raised(member, unmet[0], stat, amounts)):
                return None
            member = raised
        return member

    def _raised(
        self, member: PackedSet, number: int, stat: str, amounts: range
    ) -> PackedSet | None:
        def is_enough(amount: int) -> bool:
            return self._meets(member.with_points(stat, amount), [number])

        if not (amounts and is_enough(amounts[-1])):
            return None
        return member.with_points(stat, amounts[bisect.bisect(amounts, False, key=is_enough)])

    def _trimmed(self, member: PackedSet, numbers: Numbers) -> PackedSet:
        for stat in filter(member.points_in, STATS):
            fewer = member.with_points(stat, member.points_in(stat) - self._rules.step)
            if self._meets(fewer, numbers):
                return self._trimmed(fewer, numbers)
        return member

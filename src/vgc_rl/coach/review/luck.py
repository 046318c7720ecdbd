"""How much the dice moved one turn, and which of its events did it."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from vgc_rl.coach.course import Course
from vgc_rl.reporting.narration import word

ENOUGH_ALIKE = 3
HP_SLACK = 0.06
"""A few trials do not reach the ends of a damage range."""
NEGLIGIBLE = 0.02
"""In the chance of winning."""
NOTABLE_RISK = 0.08
"""A share of the trials."""


class Trial(NamedTuple):
    """The turn, with the choices that were made."""

    course: Course
    chance: float
    """Of winning, after it."""


class Luck:
    """Trials with the real turn's misses, critical hits and the like show what those were worth.
    What remains is luck only if one of those also has its order and its damage. Otherwise a guess
    was wrong: about a set, or about who would come in."""

    def __init__(self, real: Trial, trials: Sequence[Trial], role: str) -> None:
        self._real, self._trials, self._role = real, trials, role
        self._counts = Counter(event for each in trials for event in each.course.misfortunes)
        events = real.course.misfortunes.keys()
        self._alike = [each for each in trials if each.course.misfortunes.keys() == events]
        self.expected = fmean(each.chance for each in trials)
        if self._alike:
            given = fmean(each.chance for each in self._alike)
        else:  # The events are too rare to come up, or the guesses rule them out.
            is_explained = self._happened(is_good=real.chance > self.expected)
            given = real.chance if is_explained else self.expected
        self._by_events, remainder = given - self.expected, real.chance - given
        self._by_rolls = remainder if self._is_reproduced() else 0.0
        self.dice = self._by_events + self._by_rolls
        self.misfit = remainder - self._by_rolls

    @property
    def is_settled(self) -> bool:
        """More trials would change little."""
        return len(self._alike) >= ENOUGH_ALIKE and abs(self.misfit) < 2 * NEGLIGIBLE

    def causes(self) -> list[str]:
        """Those that went the same way as the dice did in all."""
        is_good, found = self.dice > 0, []
        sign = 1 if is_good else -1
        if sign * self._by_events >= NEGLIGIBLE / 2:
            found += self._happened(is_good) or self._averted(is_good) or ["small risks"]
        if sign * self._by_rolls >= NEGLIGIBLE / 2:
            found.append("a probable Speed tie" if self._has_speed_tie() else "damage rolls")
        return found

    def _happened(self, is_good: bool) -> list[str]:
        return [
            event.happened.format(word(who, self._role))
            for event, who in self._real.course.misfortunes.items()
            if who.startswith(self._role) != is_good and self._counts[event] < len(self._trials)
        ]

    def _averted(self, is_good: bool) -> list[str]:
        real = self._real.course
        return [
            event.averted.format(word(real.names[event.place], self._role))
            for event, count in self._counts.most_common()
            if count >= NOTABLE_RISK * len(self._trials) and event not in real.misfortunes
            if event.place.startswith(self._role) == is_good and event.place in real.names
        ][:2]

    def _is_reproduced(self) -> bool:
        real = self._real.course
        same = [each.course for each in self._alike if _outline(each.course) == _outline(real)]
        for place, hp in real.hp.items():
            seen = [course.hp[place] for course in same if place in course.hp]
            if not (seen and min(seen) - HP_SLACK <= hp <= max(seen) + HP_SLACK):
                return False
        return bool(same)

    def _has_speed_tie(self) -> bool:
        """Under the guessed Speeds. A log cannot tell a tie from a difference of one point."""
        real = self._real.course.order
        orders = (each.course.order for each in self._alike)
        return any(_among(order, real) != _among(real, order) for order in orders)


def _outline(course: Course) -> object:
    return course.order, course.entrants, {who[:3] for who in course.knock_outs}


def _among(order: list[str], others: list[str]) -> list[str]:
    return [place for place in dict.fromkeys(order) if place in others]

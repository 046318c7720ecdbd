"""Measures how much luck changed the win chance in one turn, and which events caused it."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from vgc_rl.coach.course import Course
from vgc_rl.reporting.narration import word

ENOUGH_ALIKE = 3
HP_SLACK = 0.06
"""Tolerance on an HP fraction, since a few trials do not reach the ends of a damage range."""
NEGLIGIBLE = 0.02
"""A change in win chance that is too small to matter."""
NOTABLE_RISK = 0.08
"""Minimum share of trials in which a misfortune must occur for avoiding it to be mentioned."""


class Trial(NamedTuple):
    """One playing of the turn, real or simulated, with the choices that the players made."""

    course: Course
    chance: float
    """Win chance after the turn."""


class Luck:
    """Splits the gap between a turn's real and expected outcomes into `dice` and `misfit`.

    Trials with the same chance events as the real turn (misses, critical hits and so on) give those
    events' effect. The remainder is luck only if those trials also reproduce the real order and
    damage. Otherwise it is misfit: a wrong guess about a set, or about who would switch in.
    """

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
        """Whether more trials would change the result little."""
        return len(self._alike) >= ENOUGH_ALIKE and abs(self.misfit) < 2 * NEGLIGIBLE

    def causes(self) -> list[str]:
        """Describes the chance events whose effect has the same sign as `dice`."""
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
        standing = set(real.names.values()) - real.knock_outs.keys()
        risks = Counter(each for trial in self._trials for each in trial.course.misfortunes.items())
        return [
            event.averted.format(word(who, self._role))
            for (event, who), count in risks.most_common()
            if count >= NOTABLE_RISK * len(self._trials) and event not in real.misfortunes
            if who.startswith(self._role) == is_good and who in standing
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
        """Whether any matching trial has another move order, which suggests a Speed tie.

        This relies on guessed Speeds: a log cannot tell a tie from a difference of one point.
        """
        opposite = {(later, earlier) for earlier, later in self._real.course.precedences()}
        return any(opposite & each.course.precedences() for each in self._alike)


def _outline(course: Course) -> object:
    return course.order, course.entrants, {who[:3] for who in course.knock_outs}

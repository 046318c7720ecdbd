"""Says whether a run has learned, and whether it still is learning."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

from vgc_rl.evaluation.learning_curve import LearningCurve, fit_curve, fit_curve_over_start
from vgc_rl.evaluation.ratings import Result
from vgc_rl.reporting.intervals import Z_95, Estimate

Trend = Literal["improving", "flat", "worse", "too_early"]

COLLAPSE = 30
"""A run is "worse" if it is surely this many Elo behind `best`, even if it beats its start."""
Z_90 = 1.281552
"""A run is improving if it surely beats its start, and is 90% likely to have gained in its second
half."""
PLATEAU, SURE_PLATEAU = 10, 30
"""In Elo. A run is flat if its total or recent gain has an estimate under `PLATEAU` and an upper
bound under `SURE_PLATEAU`."""
LEAST_POINTS = 4
"""The fewest points on the curve, not counting the start, for a run to be called flat."""


@dataclass(frozen=True)
class Verdict:
    over_start: LearningCurve
    recent_gain: Estimate
    over_best: Estimate
    """The Elo lead over `best`. This and `recent_gain` are fitted to all the matches."""
    halfway: int
    """The iteration from which `recent_gain` is measured."""
    points: int

    @classmethod
    def of(cls, results: Sequence[Result], start: int | None, best: int) -> Self | None:
        """`start` and `best` are iteration numbers. Returns None until a learner is evaluated."""
        curve, over_start = fit_curve(results), fit_curve_over_start(results, start)
        if not (curve and over_start):
            return None
        *earlier, last = curve.iterations
        # The last evaluation may play one mid-run snapshot directly, so take the tightest interval.
        middle = [each for each in earlier if is_near_halfway(each, last)]
        middle = middle or [min(earlier, key=lambda each: abs(each - last / 2))]
        halfway = min(middle, key=lambda each: curve.gain(each).high - curve.gain(each).low)
        return cls(over_start, curve.gain(halfway), curve.gain(best), halfway, len(earlier))

    @property
    def gain(self) -> Estimate:
        """The Elo gain over the starting agent."""
        return self.over_start.gain()

    @property
    def trend(self) -> Trend:
        if self.gain.high < 0 or self.over_best.high < -COLLAPSE:
            return "worse"
        recent = self.recent_gain
        if self.gain.low > 0 and recent.value > Z_90 * (recent.high - recent.value) / Z_95:
            return "improving"
        is_flat = any(g.value < PLATEAU and g.high < SURE_PLATEAU for g in (self.gain, recent))
        return "flat" if is_flat and self.points >= LEAST_POINTS else "too_early"

    def describe(self) -> str:
        """The trend, with its evidence."""
        lately = f"it is at {elo_text(self.recent_gain)} against its own iteration {self.halfway}"
        match self.trend:
            case "worse" if self.over_best.high < -COLLAPSE:
                return f"The run has got worse: it is at {elo_text(self.over_best)} against `best`."
            case "worse":
                return "The run has got worse: it is weaker than its starting agent."
            case "improving" if not self.halfway:
                return "The run is improving."
            case "improving":
                probably = "probably " * (self.recent_gain.low <= 0)
                return f"The run is {probably}still improving: {lately}."
            case "flat":
                return f"The run is flat: {lately}."
        return "It is too early to tell whether the run is improving now."


def is_near_halfway(iteration: int, last: int) -> bool:
    """Whether `iteration` is near enough to the middle to measure the run's second half from."""
    return 0.3 <= iteration / last <= 0.6


def elo_text(elo: Estimate) -> str:
    value, low, high = map(round, elo)
    return f"{value:+} Elo (95% interval {low:+} to {high:+})"

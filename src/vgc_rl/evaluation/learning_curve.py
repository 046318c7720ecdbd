"""The learner's Elo through a run, fitted to many of its evaluation matches at once.

This is whole-history rating (Coulom, 2008): a Bradley-Terry model with the prior that the learner's
strength follows a random walk, so that each point also draws on its neighbours' matches.
"""

import bisect
import itertools
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vgc_rl.evaluation.ratings import POINTS, PRIOR_STD, Floats, Result, fit_strengths, win_matrix
from vgc_rl.reporting.intervals import Z_95, Estimate

DRIFTS = (50, 100, 200, 400, 800)
"""Candidate standard deviations of the random walk over the whole run, in Elo. Their fits are
averaged by marginal likelihood, so a steady run is smoothed and a collapse is not."""
MOST_POINTS = 100
"""A fit's cost grows with the cube of the points, so a long run merges neighbouring ones."""

_LEARNER = re.compile(r"episode (\d+)")


def learner_at(iteration: int) -> str:
    """The learner's name in results."""
    return f"episode {iteration}"


@dataclass(frozen=True)
class LearningCurve:
    iterations: list[int]
    """The iteration of each point on the curve. The first is the start."""
    _elo: Floats
    _covariance: Floats

    def gain(self, since: int = 0, until: float = math.inf) -> Estimate:
        """Returns the Elo gain between those iterations' points; by default, over the whole run."""
        first, last = _point_of(self.iterations, since), _point_of(self.iterations, until)
        elo, covariance = float(self._elo[last] - self._elo[first]), self._covariance
        variance = covariance[first, first] + covariance[last, last] - 2 * covariance[first, last]
        margin = Z_95 * math.sqrt(max(0.0, variance))
        return Estimate(elo, elo - margin, elo + margin)

    def points(self) -> dict[int, Estimate]:
        return {iteration: self.gain(until=iteration) for iteration in self.iterations}


def fit_curve_over_start(results: Sequence[Result], start: int | None) -> LearningCurve | None:
    """Fits the curve to only the matches against the starting agent or a fixed opponent.

    Gains over earlier versions of the learner are not additive: in a default run, chaining them
    overstated the gain over the start by about 40 Elo.
    """
    anchor = None if start is None else learner_at(start)
    return fit_curve([r for r in results if r.other == anchor or not _LEARNER.fullmatch(r.other)])


def fit_curve(results: Sequence[Result]) -> LearningCurve | None:
    """None if fewer than two learners have played. Any other player has a constant strength."""
    names = dict.fromkeys(name for result in results for name in (result.one, result.other))
    learners = {name: int(m[1]) for name in names if (m := _LEARNER.fullmatch(name))}
    if len(learners) < 2:
        return None
    start, *middle, last = sorted(learners.values())
    iterations = [start, *middle[:: -max(1, math.ceil(len(middle) / MOST_POINTS))][::-1], last]
    places = {name: _point_of(iterations, iteration) for name, iteration in learners.items()}
    others = [name for name in names if name not in learners]
    places |= {name: len(iterations) + number for number, name in enumerate(others)}
    wins = win_matrix(results, places)

    fits = [fit_strengths(wins, _random_walk(iterations, len(wins), drift)) for drift in DRIFTS]
    evidence = np.array([fit.log_evidence for fit in fits])
    weights = np.exp(evidence - evidence.max())
    mean = np.average([fit.strengths for fit in fits], 0, weights)
    spreads = [f.covariance + np.outer(f.strengths - mean, f.strengths - mean) for f in fits]
    return LearningCurve(iterations, POINTS * mean, POINTS**2 * np.average(spreads, 0, weights))


def _point_of(iterations: list[int], iteration: float) -> int:
    """The first point at or after the iteration, or else the last."""
    return min(bisect.bisect_left(iterations, iteration), len(iterations) - 1)


def _random_walk(iterations: list[int], players: int, drift: float) -> Floats:
    """The prior's precision matrix, with the learner's points as the first players."""
    is_free = [place == 0 or place >= len(iterations) for place in range(players)]
    precision = np.diag(np.array(is_free) / PRIOR_STD**2)
    times = np.log1p(iterations)  # Each doubling of a run changes its agent about equally.
    for place, (earlier, later) in enumerate(itertools.pairwise(times)):
        variance = (drift / POINTS) ** 2 * (later - earlier) / (times[-1] - times[0])
        precision[place : place + 2, place : place + 2] += np.array([[1, -1], [-1, 1]]) / variance
    return precision

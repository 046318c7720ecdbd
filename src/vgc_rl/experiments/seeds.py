"""What several seeds' results say: a mean with its interval, and whether two means differ."""

import math
from collections.abc import Sequence
from statistics import fmean, variance

from scipy.stats import t as student

from vgc_rl.reporting.intervals import Estimate


def sampling_variance(win_rates: Sequence[float], battles: int) -> float:
    """Of a win rate over that many battles. It is never 0, even if every battle was won."""
    rate = fmean(win_rates)
    return max(rate * (1 - rate), 1 / battles) / battles


def mean_of(results: Sequence[float], least_variance: float) -> Estimate:
    """Student's interval, from two or more results.

    A few results can agree by chance, so each is taken to vary by at least `least_variance`.
    """
    spread = max(variance(results), least_variance)
    return _estimate(fmean(results), spread / len(results), len(results) - 1)


def difference(first: Sequence[float], second: Sequence[float], least_variance: float) -> Estimate:
    """The second mean less the first, with Welch's interval and the same floor as `mean_of`."""
    parts = [
        (max(variance(each), least_variance) / len(each), len(each)) for each in (first, second)
    ]
    total = sum(part for part, _ in parts)
    freedom = total**2 / sum(part**2 / (count - 1) for part, count in parts)
    return _estimate(fmean(second) - fmean(first), total, freedom)


def _estimate(mean: float, its_variance: float, freedom: float) -> Estimate:
    margin = float(student.ppf(0.975, freedom)) * math.sqrt(its_variance)
    return Estimate(mean, mean - margin, mean + margin)

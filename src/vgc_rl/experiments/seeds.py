"""Statistics over seeds: a mean, or a difference of two means, with its 95% confidence interval."""

import math
from collections.abc import Sequence
from statistics import fmean, variance

from scipy.stats import t as student

from vgc_rl.reporting.intervals import Estimate


def sampling_variance(win_rates: Sequence[float], battles: int) -> float:
    """Returns the binomial variance of a win rate over `battles`, floored so that it is never 0."""
    rate = fmean(win_rates)
    return max(rate * (1 - rate), 1 / battles) / battles


def mean_of(results: Sequence[float], least_variance: float) -> Estimate:
    """Returns the mean of two or more results, with its Student's t interval.

    A few results can agree by chance, so their variance is floored at `least_variance`.
    """
    spread = max(variance(results), least_variance)
    return _estimate(fmean(results), spread / len(results), len(results) - 1)


def difference(first: Sequence[float], second: Sequence[float], least_variance: float) -> Estimate:
    """Returns the second mean minus the first, with Welch's interval and `mean_of`'s floor."""
    parts = [
        (max(variance(each), least_variance) / len(each), len(each)) for each in (first, second)
    ]
    total = sum(part for part, _ in parts)
    freedom = total**2 / sum(part**2 / (count - 1) for part, count in parts)
    return _estimate(fmean(second) - fmean(first), total, freedom)


def _estimate(mean: float, its_variance: float, freedom: float) -> Estimate:
    margin = float(student.ppf(0.975, freedom)) * math.sqrt(its_variance)
    return Estimate(mean, mean - margin, mean + margin)

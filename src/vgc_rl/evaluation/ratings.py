"""Bradley-Terry ratings, on the Elo scale."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from vgc_rl.reporting.intervals import Z_95, Estimate

ANCHOR_RATING = 1000.0
POINTS = 400 / math.log(10)
"""For one unit of log-odds: a lead of 400 is odds of ten to one."""
PRIOR_STD = 1000 / POINTS
"""Too wide to bend any real result, yet it keeps an unbeaten player's rating finite."""


class Result(NamedTuple):
    """A tie is half a win for each."""

    one: str
    other: str
    wins: float
    losses: float


def fit_ratings(results: Iterable[Result], anchor: str) -> dict[str, Estimate]:
    """The likeliest ratings, by Newton's method, with the anchor's fixed at 1000.

    An interval is that of the distance from the anchor.
    """
    results = list(results)
    names = list(dict.fromkeys([anchor, *(name for r in results for name in (r.one, r.other))]))
    place = {name: i for i, name in enumerate(names)}
    wins = np.zeros((len(names), len(names)))
    for one, other, won, lost in results:
        wins[place[one], place[other]] += won
        wins[place[other], place[one]] += lost
    games, strength = wins + wins.T, np.zeros(len(names))
    for _ in range(100):
        chance = 1 / (1 + np.exp(strength[None, :] - strength[:, None]))
        slope = (wins - games * chance).sum(1) - strength / PRIOR_STD**2
        weight = games * chance * (1 - chance)
        curvature = np.diag(weight.sum(1) + PRIOR_STD**-2) - weight
        step = np.linalg.solve(curvature, slope)
        strength += step / max(1.0, np.abs(step).max())
        if np.abs(step).max() < 1e-8:
            break
    covariance = np.linalg.inv(curvature)
    variance = covariance.diagonal() + covariance[0, 0] - 2 * covariance[0]
    values = ANCHOR_RATING + POINTS * (strength - strength[0])
    margins = Z_95 * POINTS * np.sqrt(variance.clip(0))
    return {
        name: Estimate(value, value - margin, value + margin)
        for name, value, margin in zip(names, values.tolist(), margins.tolist(), strict=True)
    }

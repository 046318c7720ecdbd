"""Bradley-Terry ratings, on the Elo scale."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vgc_rl.reporting.intervals import Z_95, Estimate, wilson_interval

ANCHOR_RATING = 1000.0
POINTS = 400 / math.log(10)
"""Elo points per unit of log-odds: a lead of 400 is odds of ten to one."""
PRIOR_STD = 1000 / POINTS
"""In log-odds. This prior barely affects real results, but keeps an unbeaten rating finite."""

Floats = NDArray[np.floating[Any]]


class Result(NamedTuple):
    """A match's totals, from the side of `one`. A tie counts as half a win and half a loss."""

    one: str
    other: str
    wins: float
    losses: float

    def elo_difference(self) -> Estimate:
        """Returns `one`'s Elo lead from this match alone. A clean sweep is moved by half a win."""
        battles = self.wins + self.losses
        wins = min(max(self.wins, 0.5), battles - 0.5)
        rates = wins / battles, *wilson_interval(wins, battles)
        return Estimate(*(POINTS * math.log(rate / (1 - rate)) for rate in rates))


class Fit(NamedTuple):
    """The posterior over strengths, in log-odds, as a normal approximation around its mode."""

    strengths: Floats
    covariance: Floats
    log_evidence: float
    """The log marginal likelihood of the results, up to a constant."""


def fit_ratings(results: Iterable[Result], anchor: str) -> dict[str, Estimate]:
    """The likeliest ratings, with the anchor's fixed at 1000.

    Each interval is for the rating's difference from the anchor's.
    """
    results = list(results)
    names = list(dict.fromkeys([anchor, *(name for r in results for name in (r.one, r.other))]))
    wins = win_matrix(results, {name: place for place, name in enumerate(names)})
    strengths, covariance, _ = fit_strengths(wins, np.eye(len(names)) / PRIOR_STD**2)
    variance = covariance.diagonal() + covariance[0, 0] - 2 * covariance[0]
    values = ANCHOR_RATING + POINTS * (strengths - strengths[0])
    margins = Z_95 * POINTS * np.sqrt(variance.clip(0))
    return {
        name: Estimate(value, value - margin, value + margin)
        for name, value, margin in zip(names, values.tolist(), margins.tolist(), strict=True)
    }


def win_matrix(results: Iterable[Result], places: Mapping[str, int]) -> Floats:
    """How often each row beat each column."""
    wins = np.zeros((max(places.values()) + 1,) * 2)
    for one, other, won, lost in results:
        wins[places[one], places[other]] += won
        wins[places[other], places[one]] += lost
    return wins


def fit_strengths(wins: Floats, precision: Floats) -> Fit:
    """Fits strengths by Newton's method, under a zero-mean normal prior with this precision."""
    games, strengths = wins + wins.T, np.zeros(len(wins))
    for _ in range(100):
        chance = 1 / (1 + np.exp(strengths[None, :] - strengths[:, None]))
        slope = (wins - games * chance).sum(1) - precision @ strengths
        weight = games * chance * (1 - chance)
        curvature = np.diag(weight.sum(1)) - weight + precision
        step = np.linalg.solve(curvature, slope)
        strengths += step / max(1.0, np.abs(step).max())
        if np.abs(step).max() < 1e-8:
            break
    log_density = (wins * np.log(chance)).sum() - strengths @ precision @ strengths / 2
    log_volume = (np.linalg.slogdet(precision)[1] - np.linalg.slogdet(curvature)[1]) / 2
    return Fit(strengths, np.linalg.inv(curvature), float(log_density + log_volume))

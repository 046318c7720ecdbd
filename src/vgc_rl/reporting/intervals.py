"""Estimates with confidence intervals."""

import math
from typing import NamedTuple

Z_95 = 1.959964


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    """`low` and `high` are the bounds of the 95% interval."""


def wilson_interval(wins: float, battles: float) -> tuple[float, float]:
    """Returns the 95% Wilson score interval. Unlike SciPy's, it accepts half wins, for ties."""
    rate, z2_by_n = wins / battles, Z_95**2 / battles
    centre = (rate + z2_by_n / 2) / (1 + z2_by_n)
    half = math.sqrt(z2_by_n * (rate * (1 - rate) + z2_by_n / 4)) / (1 + z2_by_n)
    return max(0.0, centre - half), min(1.0, centre + half)

"""Uncertainty of a win rate."""

import math

Z_95 = 1.959964


def wilson_interval(wins: int, battles: int) -> tuple[float, float]:
    """The 95% Wilson score interval."""
    rate, spread = wins / battles, Z_95**2 / battles
    centre = (rate + spread / 2) / (1 + spread)
    half = math.sqrt(spread * (rate * (1 - rate) + spread / 4)) / (1 + spread)
    return max(0.0, centre - half), min(1.0, centre + half)

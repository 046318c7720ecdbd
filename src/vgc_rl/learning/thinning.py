"""Importance sampling for an update: drops most uninformative decisions, without adding bias."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vgc_rl.learning.advantages import Floats

ALWAYS_KEPT = 0.8
"""A row is always kept if its stakes are at least this many standard deviations."""
LEAST_CHANCE = 0.2
"""The lowest probability of keeping a row. It bounds the weights, which the entropy bonus needs
because its gradient does not scale with the advantage."""
LEAST_ROWS = 256
"""With fewer rows than this, all are kept, since the update is cheap anyway."""


class Sample(NamedTuple):
    rows: NDArray[np.intp]
    weights: Floats
    """One per row, kept or not. The kept rows' weighted mean estimates the mean over all rows."""


def whole(stakes: Floats) -> Sample:
    return Sample(np.arange(len(stakes)), np.ones_like(stakes, np.float32))


def thin(stakes: Floats, rng: np.random.Generator) -> Sample:
    """Keeps each row with a probability proportional to its stakes (advantage and value error).

    A row's gradient grows with its stakes, so this adds the least variance for the time saved.
    """
    size = len(stakes)
    if size < LEAST_ROWS:
        return whole(stakes)
    chances = (stakes / ALWAYS_KEPT).clip(LEAST_CHANCE, 1)
    rows = np.flatnonzero(rng.random(size) < chances)
    return Sample(rows, (len(rows) / size / chances).astype(np.float32))

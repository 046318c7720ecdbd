"""Leaves most of the decisions that teach little out of an update, without biasing it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vgc_rl.learning.advantages import Floats

ALWAYS_KEPT = 0.8
"""Stakes of this many standard deviations, or more."""
LEAST_CHANCE = 0.2
"""It bounds the weights, for the sake of the entropy bonus, which does not follow the advantage."""
LEAST_ROWS = 256
"""Fewer are all kept: an update on them costs next to nothing."""


class Sample(NamedTuple):
    rows: NDArray[np.intp]
    weights: Floats
    """For every row. A weighted mean over those that are kept estimates the mean over all."""


def whole(stakes: Floats) -> Sample:
    return Sample(np.arange(len(stakes)), np.ones_like(stakes, np.float32))


def thin(stakes: Floats, rng: np.random.Generator) -> Sample:
    """A row's gradient grows with its stakes: its advantage, and its value's error. So keeping it
    with a chance in proportion adds the least noise for the time that is saved."""
    size = len(stakes)
    if size < LEAST_ROWS:
        return whole(stakes)
    chances = (stakes / ALWAYS_KEPT).clip(LEAST_CHANCE, 1)
    rows = np.flatnonzero(rng.random(size) < chances)
    return Sample(rows, (len(rows) / size / chances).astype(np.float32))

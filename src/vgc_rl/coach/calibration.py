"""From a network's values, between -1 and 1, to a person's chance of winning."""

from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field
from pydantic.dataclasses import dataclass
from scipy.special import expit, logit

LEAST_SHARE = 0.001
"""No game is certain while people can misclick or forfeit."""

_Positive = Annotated[float, Field(gt=0, le=100)]


def log_odds(values: ArrayLike) -> NDArray[np.float64]:
    shares = np.clip((1 + np.asarray(values, float)) / 2, LEAST_SHARE, 1 - LEAST_SHARE)
    return np.asarray(logit(shares))


def credible(gaps: ArrayLike, doubt: float) -> NDArray[np.float64]:
    """The part of a gap in log-odds that is real. A small one is mostly the judge's own error."""
    gaps = np.maximum(gaps, 0)
    return np.asarray(gaps * gaps / (gaps + doubt))


@dataclass(frozen=True)
class Curve:
    """In log-odds: what the value is multiplied by, and what is then subtracted."""

    confidence: _Positive
    optimism: Annotated[float, Field(ge=-100, le=100)]

    def log_odds(self, values: ArrayLike) -> NDArray[np.float64]:
        return self.confidence * log_odds(values) - self.optimism

    def __call__(self, value: float) -> float:
        return float(expit(self.log_odds(value)))


@dataclass(frozen=True)
class Calibration:
    search: Curve
    """For the best choice that a search finds, which overrates the position."""
    value_head: Curve
    doubt: _Positive
    """The gap in log-odds between two choices of which just half is real."""
    games: int = 0
    """That it was fitted to."""

    def chance(self, best: float, value: float) -> float:
        """After a choice of that `value`, where the `best` one was on offer."""
        top = self.search.log_odds(best)
        return float(expit(top - credible(top - self.search.log_odds(value), self.doubt)))


# For an agent with no fit of its own. In a format that it never trained in, a lead is less safe.
IN_ITS_FORMAT = Calibration(Curve(0.72, 0.4), Curve(0.75, -0.07), 0.6)
IN_ANOTHER_FORMAT = Calibration(Curve(0.55, 0.3), Curve(0.55, -0.05), 0.6)

"""Converts a network's values, between -1 and 1, to a human player's win chance."""

from dataclasses import replace
from typing import Annotated, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field
from pydantic.dataclasses import dataclass
from scipy.special import expit, logit

LEAST_SHARE = 0.001
"""Keeps probabilities this far from 0 and 1, since people can always misclick or forfeit."""

DRIFTING_TURNS = 5
"""Search overrates a position more as the game goes on, for this many turns after the first."""

_Positive = Annotated[float, Field(gt=0, le=100)]
_Signed = Annotated[float, Field(ge=-100, le=100)]


def log_odds(values: ArrayLike) -> NDArray[np.float64]:
    shares = np.clip((1 + np.asarray(values, float)) / 2, LEAST_SHARE, 1 - LEAST_SHARE)
    return np.asarray(logit(shares))


def turns_of_drift(turns: ArrayLike) -> NDArray[np.float64]:
    return np.asarray(np.clip(np.asarray(turns, float) - 1, 0, DRIFTING_TURNS))


def credible(gaps: ArrayLike, doubt: float) -> NDArray[np.float64]:
    """Shrinks gaps in log-odds towards 0, since a small gap is mostly the judge's own error."""
    gaps = np.maximum(gaps, 0)
    return np.asarray(gaps * gaps / (gaps + doubt))


@dataclass(frozen=True)
class Curve:
    """Maps a value to a win chance: sigmoid(confidence * log-odds of the value - optimism)."""

    confidence: _Positive
    optimism: _Signed

    def log_odds(self, values: ArrayLike) -> NDArray[np.float64]:
        return self.confidence * log_odds(values) - self.optimism

    def __call__(self, value: float) -> float:
        return float(expit(self.log_odds(value)))


@dataclass(frozen=True)
class Calibration:
    search: Curve
    """The curve for the value of search's best choice at turn 1."""
    value_head: Curve
    doubt: _Positive
    """The gap between two choices, in log-odds, that `credible` shrinks by exactly half."""
    drift: _Signed = 0.0
    """How much the `search` curve's optimism grows with each turn."""
    games: int = 0
    """Number of games that the calibration was fitted to."""

    def at_turn(self, turn: int) -> Self:
        """Returns the calibration whose `search` curve is that of `turn`."""
        optimism = self.search.optimism + self.drift * float(turns_of_drift(turn))
        return replace(self, search=Curve(self.search.confidence, optimism), drift=0.0)

    def chance(self, best: float, value: float) -> float:
        """Returns the win chance after a choice worth `value`, when the best is worth `best`."""
        top = self.search.log_odds(best)
        return float(expit(top - credible(top - self.search.log_odds(value), self.doubt)))


# Defaults for an uncalibrated agent. Its values are less reliable outside its training format.
IN_ITS_FORMAT = Calibration(Curve(0.74, 0.23), Curve(0.76, -0.09), doubt=0.6, drift=0.06)
IN_ANOTHER_FORMAT = Calibration(Curve(0.55, 0.17), Curve(0.55, -0.05), doubt=0.6, drift=0.05)

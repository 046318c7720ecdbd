"""Results of several choices played in the same scenarios, and the gaps between their values."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from vgc_rl.agents.search.lookahead import Floats, Pair


class Gap(NamedTuple):
    """How far a choice's value lies below the best."""

    size: float
    error: float
    """The standard error."""
    trials: int

    @property
    def margin(self) -> float:
        """Half-width of the 95% interval."""
        return float(stdtrit(self.trials - 1, 0.975)) * self.error


class Trials:
    """Each choice's results. An eliminated choice has them only for the earliest scenarios."""

    def __init__(self, pairs: Sequence[Pair]) -> None:
        self.runners = list(pairs)
        self._values = {pair: np.zeros(0) for pair in pairs}
        self.lines: dict[Pair, list[list[str]]] = {pair: [] for pair in pairs}

    def add(self, payoffs: Floats, lines: list[list[str]]) -> None:
        """Adds a round's results. Both arguments hold a row of scenarios for each of `runners`."""
        count = payoffs.shape[1]
        for row, pair in enumerate(self.runners):
            self._values[pair] = np.append(self._values[pair], payoffs[row])
            self.lines[pair] += lines[row * count : (row + 1) * count]

    @property
    def count(self) -> int:
        return len(self._values[self.runners[0]])

    @property
    def best_value(self) -> float:
        return max(float(self._values[pair].mean()) for pair in self.runners)

    def gap(self, pair: Pair) -> Gap:
        own = self._values[pair]
        rivals = (self._values[each][: len(own)] for each in (*self.runners, pair))
        gaps = max(rivals, key=np.mean) - own
        return Gap(float(gaps.mean()), float(gaps.std(ddof=1)) / math.sqrt(len(own)), len(own))

    def ranking(self) -> list[Pair]:
        """Returns the choices, best first. An eliminated choice is never first."""
        return sorted(
            self._values, key=lambda each: (self.gap(each).size, each not in self.runners)
        )

"""Discounts, returns and generalised advantage estimation, each over one trajectory's T steps."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


def discounts_for(turns: NDArray[np.int64], gamma: float, half_life: float | None) -> Floats:
    """Returns the discount [T] from each step to the next.

    `turns` [T + 1] holds the turn number of each step, and then that of the trajectory's end.
    """
    elapsed = np.diff(turns)
    factors = 0.5 ** (elapsed / half_life) if half_life else np.full(len(elapsed), gamma)
    return factors.astype(np.float32)


def discounted_sums(terms: Floats, discounts: Floats) -> Floats:
    """Returns, for each step, the discounted sum of its term and all later terms."""
    sums = terms.astype(np.float32)
    for step in reversed(range(len(sums) - 1)):
        sums[step] += discounts[step] * sums[step + 1]
    return sums


def advantages(
    values: Floats, rewards: Floats, next_value: float, discounts: Floats, gae_lambda: float
) -> Floats:
    """`next_value` is 0 if the trajectory ended, and the next state's value if it was cut short."""
    errors = rewards + discounts * np.append(values[1:], next_value) - values
    return discounted_sums(errors, discounts * np.float32(gae_lambda))


def explained_variance(values: Floats, targets: Floats) -> float:
    """1 for a perfect prediction, 0 for no better than the mean; NaN if the targets never vary."""
    variance = float(targets.var())
    return 1 - float((targets - values).var()) / variance if variance else float("nan")


@dataclass
class RunningMoments:
    count: int = 0
    mean: float = 0.0
    variance: float = 0.0

    def add(self, numbers: Floats) -> None:
        self.count += len(numbers)
        share, shift = len(numbers) / self.count, float(numbers.mean()) - self.mean
        self.variance += share * (float(numbers.var()) - self.variance + (1 - share) * shift**2)
        self.mean += share * shift

    @property
    def std(self) -> float:
        """The standard deviation, or 1 if the variance is 0."""
        return float(self.variance**0.5) or 1.0

"""Generalised advantage estimation."""

import numpy as np
from numpy.typing import NDArray


def advantages(
    values: NDArray[np.float32], reward: float, next_value: float, gamma: float, gae_lambda: float
) -> NDArray[np.float32]:
    """Advantages [T] for one episode with `values` [T], whose only reward follows its last step.

    `next_value` is 0 if the episode ended there, and the next state's value if it was cut short.
    """
    errors = gamma * np.append(values[1:], next_value) - values
    errors[-1] += reward
    for step in reversed(range(len(errors) - 1)):
        errors[step] += gamma * gae_lambda * errors[step + 1]
    return errors.astype(np.float32)


def explained_variance(values: NDArray[np.float32], targets: NDArray[np.float32]) -> float:
    """1 for a perfect prediction, 0 for no better than the mean; NaN if the targets never vary."""
    variance = float(targets.var())
    return 1 - float((targets - values).var()) / variance if variance else float("nan")

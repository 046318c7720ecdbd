"""From search's value to a person's chance of winning."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Calibration:
    """In log-odds: what the value is multiplied by, and what is then taken off it."""

    confidence: float
    optimism: float

    def __call__(self, value: float) -> float:
        """From a value between -1 and 1."""
        share = (1 + min(1.0, max(-1.0, value))) / 2
        wins, loses = math.pow(share, self.confidence), math.pow(1 - share, self.confidence)
        return wins / (wins + loses * math.exp(self.optimism))


# Fitted for `pretrained` to people's games, where both sides err and the best choice is not always
# found. In a format that a network never trained in, a lead by its count is far less safe.
IN_ITS_FORMAT = Calibration(0.8, 0.15)
IN_ANOTHER_FORMAT = Calibration(0.55, 0.2)

"""Seeds by Gymnasium's rules: an environment that is given none draws its own."""

import operator
from typing import SupportsIndex

from vgc_rl.config import Config


def first_seed(config: Config) -> int | None:
    """The default seed does not count, or every environment would play the same battles."""
    return config.seed if "seed" in config.model_fields_set else None


def plain_seed(seed: SupportsIndex | None) -> int | None:
    """Neither `random` nor Gymnasium takes NumPy's integers."""
    return None if seed is None else operator.index(seed)

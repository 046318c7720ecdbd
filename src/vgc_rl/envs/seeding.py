"""Seeding by Gymnasium's convention: an environment with no seed picks a random one."""

import operator
from typing import SupportsIndex

from vgc_rl.config import Config


def first_seed(config: Config) -> int | None:
    """Returns `config.seed` only if set explicitly, so that unseeded environments differ."""
    return config.seed if "seed" in config.model_fields_set else None


def plain_seed(seed: SupportsIndex | None) -> int | None:
    """Converts a NumPy integer to `int`, since neither `random` nor Gymnasium accepts one."""
    return None if seed is None else operator.index(seed)

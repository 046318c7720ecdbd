"""Parses a sweep's search space, such as `lr=1e-4..1e-2:log` or `activation=relu,gelu`."""

import math
from collections.abc import Callable, Sequence

from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from vgc_rl.config import Config
from vgc_rl.config.file import VERSION_KEY, key_named, kinds_of
from vgc_rl.config.groups import ATTENTION_HEADS
from vgc_rl.config.settings import PATH_KEYS
from vgc_rl.errors import UserError

_FORMS = "Give KEY=LOW..HIGH, KEY=LOW..HIGH:log or KEY=ONE,OTHER."
_FIXED = (VERSION_KEY, "checkpoint_path", "pool_dir", "replay_dir", "run_dir", "hub_repo")

Configure = Callable[[Sequence[str]], Config]
"""A function that returns the sweep's config with extra `key=value` overrides applied."""


def parse_space(texts: Sequence[str], configure: Configure) -> dict[str, BaseDistribution]:
    space: dict[str, BaseDistribution] = {}
    for text in texts:
        name, _, values = (part.strip() for part in text.partition("="))
        key = key_named(name, text)
        if key in space or key in _FIXED:
            raise UserError(
                f"{text}: {key} {'is repeated' if key in space else 'cannot be swept'}."
            )
        if ".." in values and key not in PATH_KEYS:
            space[key] = _range(key, values, configure)
            continue
        choices = [choice.strip() for choice in values.split(",")]
        if len(choices) < 2:
            raise UserError(f"{text}: there is nothing to choose among. {_FORMS}")
        for choice in choices:
            configure([f"{key}={choice}"])
        space[key] = CategoricalDistribution(choices)
    return space


def _range(key: str, text: str, configure: Configure) -> BaseDistribution:
    bounds, is_log = text.removesuffix(":log").split("..", 1), text.endswith(":log")
    low, high = (getattr(configure([f"{key}={bound}"]), key) for bound in bounds)
    if not all(type(bound) in (int, float) and math.isfinite(bound) for bound in (low, high)):
        raise UserError(f"{key}={text}: a range needs two numbers. {_FORMS}")
    try:
        if int in kinds_of(key):
            return IntDistribution(low, high, is_log, ATTENTION_HEADS if key == "width" else 1)
        return FloatDistribution(low, high, is_log)
    except ValueError as error:
        raise UserError(f"{key}={text}: {error}") from error

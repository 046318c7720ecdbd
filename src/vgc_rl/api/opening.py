"""Turns an API call's `config` argument into settings and an open `RunContext`."""

import contextlib
import os
from collections.abc import Iterator

from vgc_rl.config import Config
from vgc_rl.config.file import GivenSettings, read_settings
from vgc_rl.errors import RunError, UserError
from vgc_rl.runtime.context import RunContext, open_context

PathOrText = str | os.PathLike[str]
Settings = Config | PathOrText | None
"""A `Config`, a config file, or None for the defaults. `.ppoconfig` is not read unless named."""


def given_settings(config: Settings) -> GivenSettings:
    if isinstance(config, str | os.PathLike):
        return read_settings(config)
    if not isinstance(config, Config | None):
        raise UserError(f"config is a vgc_rl.Config or a config file's path, not {config!r:.80}.")
    return GivenSettings.of(config or Config())


def config_of(config: Settings) -> Config:
    return config if isinstance(config, Config) else given_settings(config).config()


@contextlib.contextmanager
def faults_as_run_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RunError(str(error)) from error


@contextlib.contextmanager
def opened(config: Settings) -> Iterator[RunContext]:
    with faults_as_run_errors(), open_context(config_of(config)) as context:
        yield context

"""Finds a user's own code by its `module:attribute` name, and the packages that are extras."""

import functools
import importlib
import importlib.util
import inspect
import math
import numbers
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from vgc_rl.errors import UserError

_EXTRAS = {
    "huggingface_hub": "hub",
    "openenv": "openenv",
    "optuna": "sweep",
    "pyarrow": "parquet",
    "ray": "ray",
    "wandb": "wandb",
}

_loaded: set[str] = set()


def load(name: str) -> Any:
    """The module is an installed one, or else in the current folder."""
    module, _, attribute = name.partition(":")
    if (folder := str(Path.cwd())) not in sys.path:
        sys.path.append(folder)  # Last, where a user's `random.py` can break nothing.
    _loaded.add(module.partition(".")[0])
    try:
        return functools.reduce(getattr, attribute.split("."), importlib.import_module(module))
    except Exception as error:  # Importing runs the user's code, which may raise anything.
        raise UserError(f"Cannot load {name}: {type(error).__name__}: {error}") from error


def load_function(name: str) -> Callable[..., Any]:
    function: Callable[..., Any] = load(name)
    if not callable(function):
        raise UserError(f"{name} should be a function, but is a {type(function).__name__}.")
    return function


def require_importable(names: Iterable[object]) -> None:
    """For those that workers will load."""
    for name in names:
        if isinstance(name, str) and name.startswith("__main__:"):
            raise UserError(
                f"Battles are played in other processes, which cannot import {name}. Move it to a "
                "file of its own, and name it as module:attribute."
            )


def local_modules() -> list[str]:
    """The paths of the modules that were loaded from the current folder."""
    paths = (Path.cwd() / f"{name}{suffix}" for name in sorted(_loaded) for suffix in ("", ".py"))
    return [str(path) for path in paths if path.exists()]


def finite(value: object, source: str) -> float:
    if not isinstance(value, numbers.Real) or not math.isfinite(value):
        raise ValueError(f"{source} gave {value!r}, which is not a finite number")
    return float(value)


def takes(function: Any, *arguments: str) -> bool:
    """Whether it can be called with that many."""
    try:
        inspect.signature(function).bind(*arguments)
    except TypeError:
        return False
    return True


def require_extra(package: str, feature: str) -> None:
    if importlib.util.find_spec(package) is None:
        extra = _EXTRAS[package]
        raise UserError(
            f"{feature} needs the `{extra}` extra. In a clone, run `uv sync --extra {extra}` or "
            f'`pip install ".[{extra}]"`; elsewhere, `pip install {package}`.'
        )

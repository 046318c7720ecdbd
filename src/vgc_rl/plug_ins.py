"""Loads a user's code by its `module:attribute` name, and checks for optional dependencies."""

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
    """Imports `module:attribute` from an installed module, or else from the current folder."""
    module, _, attribute = name.partition(":")
    if (folder := str(Path.cwd())) not in sys.path:
        sys.path.append(folder)  # Last, so a user's `random.py` cannot shadow the real one.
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
    """Raises `UserError` for a name in `__main__`, which worker processes cannot import."""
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
    """Whether `function` can be called with that many positional arguments."""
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

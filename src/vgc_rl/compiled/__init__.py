"""Imports mypyc-compiled versions of the performance-critical modules, if they have been built.

The binaries are used only while they match the source, so an edit always takes effect. The build
imports this file before any dependency is installed.
"""

import hashlib
import logging
import os
import sys
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path

PACKAGE = Path(__file__).parent.parent
BINARIES = PACKAGE / "compiled" / "binaries"
LIBRARY = "vgc_rl.compiled.library"
"""The shared library (plus a `__mypyc` suffix) with all compiled code. Each module is a stub."""
SWITCH = "VGC_RL_PURE_PYTHON"

_SOURCES = (
    "agents/fuzzy/*.py",
    "agents/seat.py",
    "battle/*.py",
    "battle/tracker/*.py",
    "encoder/*.py",
    "rules/*.py",
    "showdown/dex.py",
)
_LEFT_OUT = ("__init__.py", "view.py")
"""Not compiled: packages, which must locate their folders, and the types passed to users' code."""

log = logging.getLogger(__name__)


def sources() -> list[Path]:
    found = (path for pattern in _SOURCES for path in PACKAGE.glob(pattern))
    return sorted((path for path in found if path.name not in _LEFT_OUT), key=Path.as_posix)


def folder_name() -> str:
    """Returns the name of the binaries' folder: a hash of the sources and of Python's ABI tag."""
    parts = [EXTENSION_SUFFIXES[0].encode(), *(path.read_bytes() for path in sources())]
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]


class _Finder:
    def __init__(self, folder: Path) -> None:
        self._files = {path.stem.rpartition(".")[0]: path for path in folder.iterdir()}

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return spec_from_file_location(name, self._files[name]) if name in self._files else None


def use_if_built() -> None:
    folder = BINARIES / folder_name()
    if folder.is_dir() and not os.environ.get(SWITCH):
        sys.meta_path.insert(0, _Finder(folder))


def is_in_use() -> bool:
    return any(isinstance(finder, _Finder) for finder in sys.meta_path)


def mention_if_unused() -> None:
    if not is_in_use() and not os.environ.get(SWITCH):
        log.info(
            "The tracker and the encoder are running uncompiled, which is slower. With a C "
            "compiler at hand, install again (in a clone: `uv sync --reinstall-package vgc-rl`)."
        )

"""Identifies the Showdown package to run: the pinned version, or a user's own copy."""

import hashlib
import json
from pathlib import Path
from typing import NamedTuple, Self

from vgc_rl.errors import UserError
from vgc_rl.showdown.install import SHOWDOWN_VERSION, ensure_installed

NAME = "pokemon-showdown"
_RULES = ("sim/*.js", "data/*.js", "data/mods/champions*/*.js", "config/*formats.js")
"""Globs of the compiled files that determine battle mechanics."""


class Package(NamedTuple):
    version: str = SHOWDOWN_VERSION
    """A user's own copy has a digest appended, since a checkout can change within one version."""
    path: str = ""
    """The package's folder. Empty for the pinned version, which each machine installs itself."""
    is_patched: bool = True

    @classmethod
    def at(cls, path: Path) -> Self:
        """Returns the package at `path`: a checkout, an installed package or an npm project."""
        places = (path / "node_modules" / NAME, path)
        folder = next((place for place in places if _manifest(place).get("name") == NAME), None)
        if folder is None:
            raise UserError(
                f"showdown_path={path} is not Showdown: it should be the folder that holds "
                f"{NAME}'s package.json."
            )
        if not (folder / "dist" / "sim" / "index.js").is_file():
            raise UserError(
                f"The Showdown in {folder} is not built. Run `npm install` and `node build` there."
            )
        files = sorted(file for pattern in _RULES for file in (folder / "dist").glob(pattern))
        return cls(f"{_manifest(folder).get('version')}+{digest(files)}", str(folder.resolve()))

    @property
    def folder(self) -> Path:
        return Path(self.path) if self.path else ensure_installed() / "node_modules" / NAME


PINNED = Package()


def digest(files: list[Path]) -> str:
    return hashlib.sha256(b"\0".join(file.read_bytes() for file in files)).hexdigest()[:8]


def _manifest(folder: Path) -> dict[str, object]:
    path = folder / "package.json"
    try:
        return dict(json.loads(path.read_bytes())) if path.is_file() else {}
    except (ValueError, TypeError) as error:
        raise UserError(f"{path} is damaged: {error}") from error

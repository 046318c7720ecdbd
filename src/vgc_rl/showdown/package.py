"""Which Showdown plays: the pinned one, or a user's own."""

import hashlib
import json
from pathlib import Path
from typing import NamedTuple, Self

from vgc_rl.errors import UserError
from vgc_rl.showdown.install import SHOWDOWN_VERSION, ensure_installed

NAME = "pokemon-showdown"
_RULES = ("sim/*.js", "data/*.js", "data/mods/champions*/*.js", "config/*formats.js")
"""The built files that decide a battle."""


class Package(NamedTuple):
    version: str = SHOWDOWN_VERSION
    """A checkout changes under one number, so that of a user's own ends in a digest."""
    path: str = ""
    """Empty for the pinned one, which each machine installs for itself."""
    is_patched: bool = True

    @classmethod
    def at(cls, path: Path) -> Self:
        """A checkout, an installed package, or a folder into which npm installed one."""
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

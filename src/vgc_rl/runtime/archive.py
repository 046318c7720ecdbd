"""Archives files that would otherwise be overwritten."""

import logging
import shutil
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from vgc_rl.files import write_atomically

log = logging.getLogger(__name__)


def new_archive(parent: Path, prefix: str = "old") -> Path:
    """Creates and returns an empty folder in `parent`, with a timestamp in its name."""
    archive = parent / f"{prefix}-{time.strftime('%Y%m%d-%H%M%S')}"
    while archive.exists():
        archive = archive.with_name(f"{archive.name}+")
    archive.mkdir(parents=True)
    return archive


def keep_copies(paths: Sequence[Path]) -> None:
    """Copies files from one folder into a new archive there. The originals stay in place."""
    if paths:
        archive = new_archive(paths[0].parent)
        for path in paths:
            write_atomically(archive / path.name, path.read_bytes())
        log.info("Kept the earlier %s in %s.", " and ".join(p.name for p in paths), archive)


def write_keeping(folder: Path, files: Mapping[str, bytes]) -> None:
    """Writes `files` into `folder`. If any would change, first archives all that already exist."""
    earlier = [folder / name for name in files if (folder / name).is_file()]
    if any(path.read_bytes() != files[path.name] for path in earlier):
        keep_copies(earlier)
    for name, data in files.items():
        write_atomically(folder / name, data)


def move_into(folder: Path, paths: Sequence[Path]) -> None:
    for path in paths:
        folder.mkdir(exist_ok=True)
        shutil.move(path, folder / path.name)

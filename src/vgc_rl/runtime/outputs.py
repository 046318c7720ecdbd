"""Writes pages and images, each marked with its command. Only that command may overwrite it."""

from pathlib import Path

from vgc_rl.errors import UserError
from vgc_rl.files import write_atomically
from vgc_rl.reporting.pages import signature
from vgc_rl.runtime.archive import keep_copies

SIGNED_WITHIN = 300
"""The signature must appear within this many bytes of the start of the file."""


def is_replaceable(path: Path, command: str, subject: str = "") -> bool:
    """Whether `path` is unused, or was written by `command` (about `subject`, if one is given)."""
    if not path.is_file():
        return not path.exists()
    with path.open("rb") as file:
        return signature(command, subject).encode() in file.read(SIGNED_WITHIN)


def require_replaceable(path: Path | None, command: str) -> None:
    """Raises `UserError` if `command` may not overwrite `path`. Call it before doing any work."""
    if path and path.is_dir():
        raise UserError(f"{path} is a folder. Give the path of a file.")
    if path and not is_replaceable(path, command):
        raise UserError(
            f"{path} would be overwritten, and `vgc-rl {command}` did not write it. Give another "
            "path, or remove that file."
        )


def write_output(path: Path, data: bytes, command: str) -> None:
    """Writes `data`, first archiving any file at `path` that `command` did not write."""
    if path.is_file() and path.read_bytes() == data:
        return
    if not is_replaceable(path, command):
        keep_copies([path])
    write_atomically(path, data)

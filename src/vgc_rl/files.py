"""Reads users' text files, and writes files atomically so that a crash cannot corrupt them."""

import contextlib
import gzip
import json
import os
import re
import time
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from vgc_rl.errors import RunError, UserError

PARTIAL_SUFFIX = ".partial"

_FENCE_OR_COMMENT = re.compile(r"(?m)^(?:```\w*|//.*)\r?$")


def read_text(path: Path, max_bytes: int) -> str:
    """Read UTF-8 or UTF-16, with or without a byte-order mark. A `.gz` file is unzipped."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise UserError(f"Cannot read {path}: {cause}.") from error
    if len(data) > max_bytes:
        raise UserError(f"{path} is over the limit of {max_bytes // 1024:,} KiB.")
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8 or UTF-16 text. Save it as UTF-8.") from error


def unfenced(text: str) -> str:
    """Blanks out code fences and `//` comment lines, as found in text copied from a chat."""
    return _FENCE_OR_COMMENT.sub("", text)


def count_json_values(text: str) -> int:
    """Returns an upper bound on the number of JSON values, without the memory cost of parsing."""
    return sum(map(text.count, ",[{"))


def write_atomically(path: Path, data: bytes) -> None:
    with atomic_file(path) as file:
        file.write(data)


@contextlib.contextmanager
def atomic_file(path: Path) -> Iterator[BinaryIO]:
    """Yields a file that replaces `path` when the block ends. On failure, `path` is unchanged."""
    partial = path.with_name(path.name + PARTIAL_SUFFIX)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            _replace(partial, path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise RunError(
            f"Cannot write {path}: {error.strerror}. Earlier saves are intact."
        ) from error


def _replace(source: Path, destination: Path) -> None:
    # Windows refuses while another process, such as `eval`, is reading the old file.
    for pause in (0.05, 0.2, 1.0):
        try:
            source.replace(destination)
            return
        except PermissionError:
            time.sleep(pause)
    source.replace(destination)

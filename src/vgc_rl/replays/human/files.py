"""Finds the battle logs in the files that people have."""

import gzip
import io
import itertools
import json
import logging
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, TextIO

from vgc_rl.errors import UserError

MAX_CHARACTERS = 16 * 1024 * 1024
"""Of a file, unzipped, or of one line of JSON lines, whose number has no limit."""
NOT_A_REPLAY = "not a replay"

_GZIP = b"\x1f\x8b"
_IN_PAGE = re.compile(
    r"""class=["']?battle-log-data["']?[^<>]{0,200}>([^<]*(?:<(?!/script)[^<]*)*)"""
)
_PROTOCOL = re.compile(r"^[ \t]*\|(?:player|tier)\|", re.MULTILINE)
_AFTER_RESULT = re.compile(r"(?m)^(\|win\|.*|\|tie\|?\r?)$")

log = logging.getLogger(__name__)


class Skip(NamedTuple):
    """Stands in for a game that cannot be used."""

    reason: str


def logs_in(paths: Iterable[Path]) -> Iterator[str | Skip]:
    """The text of each game, read as it is needed."""
    paths = list(paths)
    for path in paths:
        if not path.exists():
            raise UserError(f"There is no file or folder {path}.")
    return (found for path in paths for file in _files(path) for found in _logs_in_file(file))


def _files(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    for folder, folders, names in os.walk(path):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__")))
        yield from (Path(folder, name) for name in sorted(names) if not name.startswith("."))


def _logs_in_file(path: Path) -> Iterator[str | Skip]:
    try:
        with path.open("rb") as raw:
            data = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(_GZIP) else raw
            # Only names and chat are not ASCII, and neither is kept.
            text = io.TextIOWrapper(data, json.detect_encoding(data.peek(4)[:4]), "replace")
            for found in _logs_in_text(text):
                if isinstance(found, Skip):
                    log.debug("Skipped in %s: %s.", path, found.reason)
                yield found
    except (OSError, EOFError, zlib.error) as error:
        log.warning("Cannot read %s to its end: %s.", path, error)
        yield Skip("damaged file")


def _logs_in_text(file: TextIO) -> Iterator[str | Skip]:
    lines = filter(str.strip, iter(lambda: file.readline(MAX_CHARACTERS + 1), ""))
    first = next(lines, "")
    is_json_lines = first.lstrip().startswith('{"') and first.rstrip().endswith("}")
    texts = (
        itertools.chain([first], lines) if is_json_lines else [first + file.read(MAX_CHARACTERS)]
    )
    for text in texts:
        if len(text) > MAX_CHARACTERS:
            yield Skip(f"over the limit of {MAX_CHARACTERS // 2**20} MiB")
            return
        if is_json_lines or text.lstrip().startswith(("{", "[")):
            yield from _logs_in_json(text)
        elif pages := _IN_PAGE.findall(text):
            yield from (game for page in pages for game in _games(page.replace("\\/", "/")))
        else:
            yield from _games(text)


def _logs_in_json(text: str) -> Iterator[str | Skip]:
    try:
        parsed = json.loads(text)
    except (ValueError, RecursionError):
        yield Skip("damaged JSON")
        return
    for replay in parsed if isinstance(parsed, list) else [parsed]:
        match replay:
            case {"log": str(whole)}:
                yield from _games(whole)
            case {"log": list(lines)}:  # As a server keeps them.
                yield from _games("\n".join(map(str, lines)))
            case _:
                yield Skip(NOT_A_REPLAY)


def _games(text: str) -> Iterator[str | Skip]:
    """The games of a set may have been joined into one log."""
    if not _PROTOCOL.search(text):
        yield Skip(NOT_A_REPLAY)
        return
    *finished, rest = _AFTER_RESULT.split(text)
    yield from map("".join, zip(finished[::2], finished[1::2], strict=True))
    if not finished or "\n|start" in rest:
        yield rest

"""Finds the battle logs in users' files: text, HTML, JSON or JSON lines, gzipped or not."""

import gzip
import io
import json
import logging
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from vgc_rl.errors import UserError
from vgc_rl.files import count_json_values, unfenced
from vgc_rl.replays.human.log_text import is_log, split_games, with_ratings

MAX_CHARACTERS = 16 * 1024 * 1024
"""The size limit of an unzipped file, or of each line (not the total) in JSON lines."""
MAX_JSON_VALUES = 1_000_000
MAX_BAD_LINES = 10_000
"""The limit on consecutive lines with no game, in a JSON lines file."""

_GZIP = b"\x1f\x8b"
_IN_PAGE = re.compile(
    r"""class=["']?battle-log-data["']?[^<>]{0,200}>([^<]*(?:<(?!/script)[^<]*)*)"""
)
_LINE = re.compile(r"\S.*")
_JSON_LINE = re.compile(r'(?m)^[ \t]{0,8}\{".*\}[ \t]*$')
_RECORD_OF_PLAY = re.compile(r'\s*\{"version": \d+, "time": ')

log = logging.getLogger(__name__)


class Skip(NamedTuple):
    """Stands in for a game that cannot be used."""

    reason: str


NOT_A_REPLAY = Skip("not a replay")
DAMAGED_FILE = Skip("damaged file")
DAMAGED_JSON = Skip("damaged JSON")
TOO_LONG = Skip(f"over the limit of {MAX_CHARACTERS // 2**20} MiB")
TOO_MANY_VALUES = Skip(f"over the limit of {MAX_JSON_VALUES:,} JSON values")
TOO_MANY_BAD_LINES = Skip(f"over the limit of {MAX_BAD_LINES:,} lines in a row with no game")
_OVER_A_LIMIT = (TOO_LONG, TOO_MANY_VALUES, TOO_MANY_BAD_LINES)
NO_GAME = (NOT_A_REPLAY, DAMAGED_FILE, DAMAGED_JSON, *_OVER_A_LIMIT)


def logs_in(paths: Iterable[Path]) -> Iterator[str | Skip]:
    """The text of each game, read as it is needed."""
    return (found for file in files_in(paths) for found in logs_in_file(file))


def files_in(paths: Iterable[Path]) -> Iterator[Path]:
    paths = list(paths)
    for path in paths:
        if not path.exists():
            raise UserError(f"There is no file or folder {path}.")
    return (file for path in paths for file in _files(path))


def _files(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    for folder, folders, names in os.walk(path):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__")))
        yield from (Path(folder, name) for name in sorted(names) if not name.startswith("."))


def logs_in_file(path: Path) -> Iterator[str | Skip]:
    try:
        with path.open("rb") as raw:
            data = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(_GZIP) else raw
            # Only names and chat are not ASCII, and neither is kept.
            text = io.TextIOWrapper(data, json.detect_encoding(data.peek(4)[:4]), "replace")
            for found in _logs_in_text(text):
                if isinstance(found, Skip):
                    level = logging.WARNING if found in _OVER_A_LIMIT else logging.DEBUG
                    log.log(level, "Skipped in %s: %s.", path, found.reason)
                yield found
    except (OSError, EOFError, zlib.error) as error:
        log.warning("Cannot read %s to its end: %s.", path, error)
        yield DAMAGED_FILE


def _logs_in_text(file: TextIO) -> Iterable[str | Skip]:
    text = _next_block(file)
    if _RECORD_OF_PLAY.match(text):
        return ()
    if len(text) > MAX_CHARACTERS:
        return _logs_in_json_lines(text, file) if _JSON_LINE.search(text) else [TOO_LONG]
    text = unfenced(text)
    is_json = text.lstrip().startswith(("{", "["))
    found = _logs_in_json(text) if is_json else _games(text)
    is_unread = found in ([DAMAGED_JSON if is_json else NOT_A_REPLAY], [TOO_MANY_VALUES])
    if is_unread and _JSON_LINE.search(text):
        return _logs_in_json_lines(text, file) if "|" in text else [NOT_A_REPLAY]
    return found


def _next_block(file: TextIO) -> str:
    """Reads a block of whole lines. Only the file's last block fits within `MAX_CHARACTERS`."""
    return file.read(MAX_CHARACTERS) + file.readline(MAX_CHARACTERS + 1)


def _logs_in_json_lines(block: str, file: TextIO) -> Iterator[str | Skip]:
    bad_lines = 0
    while block:
        if len(block) > MAX_CHARACTERS and "|" not in block:
            yield TOO_LONG
            return
        for line in (match[0] for match in _LINE.finditer(block)):
            if len(line) > MAX_CHARACTERS or bad_lines >= MAX_BAD_LINES:
                yield TOO_MANY_BAD_LINES if bad_lines >= MAX_BAD_LINES else TOO_LONG
                return
            found = _logs_in_json(line.rstrip(", "))
            bad_lines = bad_lines + 1 if isinstance(found[0], Skip) else 0
            yield from found
        block = _next_block(file)


def _logs_in_json(text: str) -> list[str | Skip]:
    if count_json_values(text) > MAX_JSON_VALUES:
        return [TOO_MANY_VALUES]
    try:
        return [*_logs_in_value(json.loads(text))] or [NOT_A_REPLAY]
    except (ValueError, RecursionError):
        return [DAMAGED_JSON]


def _logs_in_value(value: object, ratings: tuple[int, int] = (0, 0)) -> Iterator[str]:
    """Yields the logs at any depth of parsed JSON. `ratings` come from an enclosing object."""
    if isinstance(value, str):
        for game in _games(value) if "|" in value else ():
            if isinstance(game, str):
                # JSON can hold a lone surrogate, which cannot be written as UTF-8.
                yield with_ratings(game, ratings).encode(errors="replace").decode()
    elif isinstance(value, dict):
        ratings = (_rating(value, "p1") or ratings[0], _rating(value, "p2") or ratings[1])
        for each in value.values():
            yield from _logs_in_value(each, ratings)
    elif isinstance(value, list) and all(isinstance(each, str) for each in value):
        yield from _logs_in_value("\n".join(value), ratings)  # A server keeps a list of lines.
    elif isinstance(value, list):
        for each in value:
            yield from _logs_in_value(each, ratings)


def _rating(replay: dict[str, Any], role: str) -> int:
    """Returns a player's rating, or 0. The replay site gives only the lower of the two."""
    own = replay.get(f"{role}rating") or replay.get("rating")
    text = str(own.get("elo") if isinstance(own, dict) else own)
    return round(float(text)) if re.fullmatch(r"[0-9]{3,4}(\.[0-9]*)?", text) else 0


def _games(text: str) -> list[str | Skip]:
    logs = [page.replace("\\/", "/") for page in _IN_PAGE.findall(text)] or [text]
    return [game for each in logs if is_log(each) for game in split_games(each)] or [NOT_A_REPLAY]

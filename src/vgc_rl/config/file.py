"""Reads settings as people type them: `.ppoconfig`, YAML, JSON or TOML, and `--set`."""

import difflib
import os
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple, get_args

from pydantic import ValidationError

from vgc_rl.config.formats import READERS
from vgc_rl.config.settings import ALIASES, PATH_KEYS, Config
from vgc_rl.errors import UserError, check_version
from vgc_rl.files import read_text

DEFAULT_PATH = Path(".ppoconfig")
MAX_BYTES = 256 * 1024
VERSION = 1
VERSION_KEY = "config_version"
VERSION_LINE = f"{VERSION_KEY}={VERSION}"

_QUOTED = re.compile(r"""(?:"([^"]*)"|'([^']*)'|[“”]([^“”]*)[“”])\s*(?:#.*)?""")
_EXPONENT_FORM = re.compile(r"\d+(\.\d+)?e\+?\d{1,2}", re.IGNORECASE)
_COMMA_NUMBER = re.compile(r"[-+]?[\d.]*(,[\d.]+)+(e[-+]?\d+)?", re.IGNORECASE)


class _Entry(NamedTuple):
    key: str
    value: str
    origin: str


def load_config(
    path: str | os.PathLike[str] | None = None, overrides: Sequence[str] = ()
) -> Config:
    """The defaults, then the file (`.ppoconfig` if there is one), then `key=value` overrides."""
    if path is None and DEFAULT_PATH.exists():
        path = DEFAULT_PATH
    entries = _read_file(Path(path)) if path else {}
    for override in overrides:
        entry = _parse(override, f"--set {override}", comments=False)
        entries[entry.key] = entry
    entries.pop(VERSION_KEY, None)
    try:
        return Config.model_validate({key: _typed(entry) for key, entry in entries.items()})
    except ValidationError as error:
        raise UserError(_explain(error, entries)) from error


def _read_file(path: Path) -> dict[str, _Entry]:
    entries: dict[str, _Entry] = {}
    for entry in _entries(path, read_text(path, MAX_BYTES)):
        if earlier := entries.get(entry.key):
            raise UserError(
                f"{entry.origin}: {entry.key} is repeated; it is already set at {earlier.origin}."
            )
        entries[entry.key] = entry
    return entries


def _entries(path: Path, text: str) -> Iterator[_Entry]:
    lines = [(n, line.strip()) for n, line in enumerate(text.splitlines(), start=1)]
    lines = [(number, line) for number, line in lines if line and not line.startswith("#")]
    if reader := READERS.get(path.suffix.lower()):
        try:
            pairs = reader(text)
        except ValueError as error:
            # A file of key=value lines may have any name.
            if not all(re.match(r"\w+\s*=(?!\s*[\[{])", line) for _, line in lines):
                raise UserError(f"{path} is not valid {path.suffix[1:].upper()}: {error}") from None
        else:
            # The version first: a newer file's other keys may be unknown here.
            for name, value, number in sorted(pairs, key=lambda pair: pair.name != VERSION_KEY):
                origin = f"{path}, line {number}" if number else str(path)
                yield _checked(_Entry(key_named(name, origin), value, origin))
            return
    for number, line in lines:
        yield _parse(line, f"{path}, line {number}", comments=True)


def key_named(name: str, origin: str) -> str:
    """The key that `name` stands for, whatever its case, and through any alias."""
    key = ALIASES.get(name.lower(), name.lower())
    if key not in Config.model_fields and key != VERSION_KEY:
        known = [*Config.model_fields, *ALIASES]
        nearest = difflib.get_close_matches(key[:80], known, n=1, cutoff=0)[0]
        raise UserError(f"{origin}: unknown key {name[:80]!r}. The nearest is {nearest}.")
    return key


def kinds_of(key: str) -> tuple[object, ...]:
    """The types that a key's value may have."""
    annotation = Config.model_fields[key].annotation
    return get_args(annotation) or (annotation,)


def _parse(line: str, origin: str, comments: bool) -> _Entry:
    name, equals, value = (part.strip() for part in line.partition("="))
    if not equals:
        raise UserError(f"{origin}: expected key=value, found {line.strip()[:80]!r}.")
    key = key_named(name, origin)
    if quoted := _QUOTED.fullmatch(value):
        value = "".join(group or "" for group in quoted.groups())
    elif value.startswith(('"', "'")):
        raise UserError(f"{origin}: the quotes around the value of {key} do not match.")
    elif comments:
        # A path may hold a "#", so there a comment needs a space before it.
        value = re.split(r"(?:^|\s)#" if key in PATH_KEYS else "#", value, maxsplit=1)[0].strip()
    return _checked(_Entry(key, value, origin))


def _checked(entry: _Entry) -> _Entry:
    key, value, origin = entry
    if key == VERSION_KEY:  # Checked at once: a newer file's later keys may be unknown here.
        if not re.fullmatch(r"[0-9]{1,9}", value):
            raise UserError(f"{origin}: {VERSION_KEY} must be a whole number.")
        check_version(origin, int(value), VERSION)
    return entry


def _typed(entry: _Entry) -> str | None:
    kinds = kinds_of(entry.key)
    unset = ("", "none", "null", *(("off", "false") if entry.key == "target_kl" else ()))
    if type(None) in kinds and entry.value.lower() in unset:
        return None
    if not entry.value:
        raise UserError(f"{entry.origin}: {entry.key} has no value.")
    if int in kinds or float in kinds:
        if _COMMA_NUMBER.fullmatch(entry.value):
            raise UserError(
                f"{entry.origin}: the comma in {entry.key}={entry.value} is ambiguous. Write "
                "decimals with a point (0.99) and thousands with nothing or _ (1_000)."
            )
        if int in kinds and re.fullmatch(r"\d+\.000", entry.value):
            raise UserError(
                f"{entry.origin}: the point in {entry.key}={entry.value} is ambiguous. Write a "
                "whole number with nothing or _ between the thousands (1_000)."
            )
        if _EXPONENT_FORM.fullmatch(entry.value):
            return format(Decimal(entry.value), "f")
    return entry.value


def _explain(error: ValidationError, entries: dict[str, _Entry]) -> str:
    problem = error.errors()[0]
    cause = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    entry = entries[str(problem["loc"][0]) if problem["loc"] else "format"]
    return f"{entry.origin}: bad value {entry.value[:80]!r} for {entry.key}: {cause}."

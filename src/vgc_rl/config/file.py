"""Reads settings as people type them: `.ppoconfig`, YAML, JSON or TOML, and `--set`."""

import difflib
import os
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple, Self, get_args

from pydantic import ValidationError

from vgc_rl.config.formats import READERS
from vgc_rl.config.settings import ALIASES, PATH_KEYS, Config, value_text
from vgc_rl.errors import UserError, check_version
from vgc_rl.files import read_text, unfenced

DEFAULT_PATH = Path(".ppoconfig")
MAX_BYTES = 256 * 1024
VERSION = 1
VERSION_KEY = "config_version"
VERSION_LINE = f"{VERSION_KEY}={VERSION}"

_QUOTED = re.compile(r"""(?:"([^"]*)"|'([^']*)'|[“”]([^“”]*)[“”])\s*(?:#.*)?""")
_EXPONENT_FORM = re.compile(r"\d+(\.\d+)?e\+?\d{1,2}", re.IGNORECASE)
_COMMA_NUMBER = re.compile(r"[-+]?[\d.]*(,[\d.]+)+(e[-+]?\d+)?", re.IGNORECASE)


class Entry(NamedTuple):
    key: str
    value: str
    origin: str


Entries = dict[str, Entry]


class GivenSettings(NamedTuple):
    """What the user gave one command: the lines of a config file, and `--set` flags."""

    path: Path | None
    lines: Entries
    flags: Entries

    @classmethod
    def of(cls, config: Config) -> Self:
        """Treats the keys that were explicitly set on `config` as `--set` flags."""
        values = {key: value_text(getattr(config, key)) for key in config.model_fields_set}
        return cls(None, {}, {key: Entry(key, text, "the Config") for key, text in values.items()})

    def config(self) -> Config:
        return config_from(self.lines | self.flags)

    def team_flag(self) -> Path | None:
        """Returns `my_team` only if `--set` gave it: a file cannot override a specialist's team."""
        return self.config().my_team if "my_team" in self.flags else None


def load_config(
    path: str | os.PathLike[str] | None = None, overrides: Sequence[str] = ()
) -> Config:
    """Loads a config file (by default `.ppoconfig`, if any), then applies `key=value` overrides."""
    return read_settings(path, overrides).config()


def read_settings(
    path: str | os.PathLike[str] | None = None, overrides: Sequence[str] = ()
) -> GivenSettings:
    file = Path(path) if path else DEFAULT_PATH
    lines = read_lines(file) if path or file.exists() else {}
    flags = (_parse(override, f"--set {override}", comments=False) for override in overrides)
    return GivenSettings(file, lines, {flag.key: flag for flag in flags if flag.key != VERSION_KEY})


def stored_entries(text: str, origin: str) -> Entries:
    """Reads back what `Config.as_text` wrote."""
    entries = (_parse(line, origin, comments=False) for line in text.splitlines())
    return {entry.key: entry for entry in entries if entry.key != VERSION_KEY}


def config_from(entries: Entries) -> Config:
    try:
        return Config.model_validate({key: _typed(entry) for key, entry in entries.items()})
    except ValidationError as error:
        raise UserError(_explain(error, entries)) from error


def read_lines(path: Path) -> Entries:
    # Text copied from a web page has no-break spaces, which YAML does not take for spaces.
    text = re.sub(r"(?<=:)\xa0", " ", unfenced(read_text(path, MAX_BYTES)))
    entries: Entries = {}
    for entry in _entries(path, text):
        if earlier := entries.get(entry.key):
            raise UserError(
                f"{entry.origin}: {entry.key} is repeated; it is already set at {earlier.origin}."
            )
        entries[entry.key] = entry
    entries.pop(VERSION_KEY, None)
    return entries


def _entries(path: Path, text: str) -> Iterator[Entry]:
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
                yield _checked(Entry(key_named(name, origin), value, origin))
            return
    for number, line in lines:
        yield _parse(line, f"{path}, line {number}", comments=True)


def key_named(name: str, origin: str) -> str:
    """Returns the canonical key for `name`, ignoring case and resolving aliases."""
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


def _parse(line: str, origin: str, comments: bool) -> Entry:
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
    return _checked(Entry(key, value, origin))


def _checked(entry: Entry) -> Entry:
    key, value, origin = entry
    if key == VERSION_KEY:  # Checked at once: a newer file's later keys may be unknown here.
        if not re.fullmatch(r"[0-9]{1,9}", value):
            raise UserError(f"{origin}: {VERSION_KEY} must be a whole number.")
        check_version(origin, int(value), VERSION)
    return entry


def _typed(entry: Entry) -> str | None:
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


def _explain(error: ValidationError, entries: Entries) -> str:
    problem = error.errors()[0]
    cause = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    entry = entries[str(problem["loc"][0]) if problem["loc"] else "format"]
    return f"{entry.origin}: bad value {entry.value[:80]!r} for {entry.key}: {cause}."

"""Works out a resumed run's settings: the stored ones, plus the user's edits since it last ran."""

import contextlib
from typing import NamedTuple

from vgc_rl.config.file import DEFAULT_PATH, Entries, GivenSettings, config_from, read_lines
from vgc_rl.config.settings import NETWORK_PRESETS, Config, value_text
from vgc_rl.errors import UserError

ConfigFiles = dict[str, dict[str, str]]
"""For each config file's path, the values of its keys when the run was last started."""


class Change(NamedTuple):
    key: str
    old: str
    new: str
    source: str


class Resumed(NamedTuple):
    config: Config
    changes: list[Change]
    kept: dict[str, str]
    """The stored values that were kept although a new run would have had different ones."""


def resume_settings(
    given: GivenSettings, stored: Entries, files: ConfigFiles, not_remembered: set[str]
) -> Resumed:
    """The keys in `not_remembered` take the values that a new run would have."""
    present, sources = given.lines | given.flags, _edits(given, files)
    sources |= {key: flag.origin for key, flag in given.flags.items()}
    if "network" in sources:  # A preset fills only the keys that have no value.
        sources = dict.fromkeys(NETWORK_PRESETS["small"], sources["network"]) | sources
    for key in not_remembered - sources.keys():
        sources[key] = present[key].origin if key in present else "the default on this machine"
    remembered = {key: entry for key, entry in stored.items() if key not in sources}
    config = config_from(present | remembered)
    values, as_new = ({key: value_text(v) for key, v in each} for each in (config, given.config()))
    changes = [
        Change(key, entry.value, values[key], sources[key])
        for key, entry in stored.items()
        if key in sources and entry.value.removesuffix(".0") != values[key].removesuffix(".0")
    ]
    return Resumed(config, changes, {k: values[k] for k in remembered if values[k] != as_new[k]})


def files_at_start(given: GivenSettings, earlier: ConfigFiles) -> ConfigFiles:
    """Returns the config files' current values, which the next start uses to detect edits."""
    if given.path == DEFAULT_PATH:
        return earlier | {DEFAULT_PATH.as_posix(): _values(given.lines)}
    files = {given.path.as_posix(): _values(given.lines)} if given.path else dict(earlier)
    # The next start may read `.ppoconfig`. This one does not use it, so it may be invalid.
    with contextlib.suppress(UserError):
        lines = read_lines(DEFAULT_PATH) if DEFAULT_PATH.exists() else {}
        files[DEFAULT_PATH.as_posix()] = _values(lines)
    return files


def _edits(given: GivenSettings, files: ConfigFiles) -> dict[str, str]:
    """Returns the keys that were added, changed or removed, each with the edit's location."""
    if given.path is None:
        return {}
    now = _values(given.lines)
    # Every line of a newly named file is an edit. An unrecorded `.ppoconfig` counts as unedited.
    then = files.get(given.path.as_posix(), now if given.path == DEFAULT_PATH else {})
    removed = dict.fromkeys(then.keys() - now.keys(), f"removed from {given.path}")
    return removed | {key: given.lines[key].origin for key in now if now[key] != then.get(key)}


def _values(lines: Entries) -> dict[str, str]:
    return {key: line.value for key, line in lines.items()}

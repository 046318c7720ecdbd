"""Reads stat points, EVs and IVs, under the stats' present names and their old ones."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from vgc_rl.config import to_id
from vgc_rl.showdown.dex import STATS

_NAMES = {
    "hp": "hp hitpoints",
    "atk": "atk attack at",
    "def": "def defense defence df",
    "spa": "spa spatk satk spattack specialattack specialatk sa",
    "spd": "spdef sdef spdefense spdefence specialdefense specialdefence specialdef sd",
    "spe": "spe speed sp",
}
_STATS = {name: stat for stat, names in _NAMES.items() for name in names.split()}
_EITHER = "spd"
"""Old pastes call Speed `Spd`, so only `SpD`, in exactly that case, is surely Sp. Def."""

_NUMBER = r"(?P<before>[+-]?)\s*(?P<points>\d{0,4})\s*(?P<after>[+-]?)"
_NAME = r"(?P<name>[a-z][a-z._ ]{0,19}?)"
_PARTS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (rf"{_NUMBER}\s*{_NAME}", rf"{_NAME}\s*[:=]?\s*{_NUMBER}")
]


class Entry(NamedTuple):
    name: str
    """The stat, as written."""
    points: int
    sign: str = ""
    """`+` or `-` if the nature raises or lowers the stat, as the new teambuilder marks it."""


def is_stat(name: str) -> bool:
    return stat_named(name) is not None


def stat_named(name: str) -> str | None:
    """Returns the stat's id, or None. `Spd` has its modern meaning, Sp. Def."""
    return _EITHER if to_id(name) == _EITHER else _STATS.get(to_id(name))


def read_spread(text: str) -> tuple[list[Entry], str]:
    """The entries of "32 HP / - Atk / 32+ Def (Bold)" or of six bare numbers, and any nature."""
    text, _, nature = " ".join(text.replace("\u2212", "-").split()).partition("(")
    parts = [part for part in map(str.strip, re.split(r"[/,]", text)) if part]
    if len(parts) == len(STATS) and all(part.strip("+-").isdecimal() for part in parts):
        names = ("HP", "Atk", "Def", "SpA", "SpD", "Spe")
        parts = [f"{part} {name}" for part, name in zip(parts, names, strict=True)]
    return [_entry(part) for part in parts], nature.removesuffix(")").strip()


def _entry(text: str) -> Entry:
    for pattern in _PARTS:
        match = pattern.fullmatch(text)
        if match and is_stat(match["name"]):
            sign = match["before"] + match["after"]
            is_negative = match["before"] == "-" and match["points"]
            if (match["points"] or sign) and not is_negative:
                return Entry(match["name"].strip(), int(match["points"] or 0), sign)
    raise ValueError(f"has an unknown stat or number in {text[:30]!r}")


def by_stat(spread: list[Entry], other_names: Iterable[str]) -> dict[str, Entry]:
    """`other_names` are the stats' names elsewhere in the team, which may tell what `Spd` means."""
    names = [entry.name for entry in spread]
    stats = [_stat(name) for name in names]
    if stats.count(None) == 2:
        meanings = ["spd", "spe"]  # Sp. Def is listed before Speed.
    elif None in stats:
        meanings = [_meaning_among(names) or _meaning_among(other_names)]
    else:
        meanings = []
    if "" in meanings:
        name = names[stats.index(None)]
        raise ValueError(f"{name!r} could be Sp. Def or Speed. Write SpD or Spe")
    resolved = [stat or (meanings.pop(0) if meanings else _EITHER) for stat in stats]
    if len(set(resolved)) < len(resolved):
        raise ValueError(f"a stat is repeated in {' / '.join(names)[:60]!r}")
    return dict(zip(resolved, spread, strict=True))


def _stat(name: str) -> str | None:
    return "spd" if name == "SpD" else _STATS.get(to_id(name))


def _meaning_among(names: Iterable[str]) -> str:
    """Returns what `Spd` means: whichever of Sp. Def and Speed is unnamed. Empty if unclear."""
    names = set(names)
    stats = {_stat(name) for name in names}
    if ("spd" in stats) != ("spe" in stats):
        return "spe" if "spd" in stats else "spd"
    return "spe" if "spe" not in stats and "satk" in map(to_id, names) else ""

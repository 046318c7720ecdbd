"""Adapts one format's usage statistics for use in another."""

import functools
import json
from typing import Any

from vgc_rl.showdown.dex import Dex
from vgc_rl.teams.usage import Moveset, Usage, parse_usage, require_known, shipped_text


def nearest_format(dex: Dex) -> str:
    """Returns the format of the same game as `dex` whose usage statistics are shipped."""
    return "gen9championsvgc2026regmb" if dex.is_champions else "gen9vgc2025regi"


@functools.lru_cache(maxsize=8)
def carried_over(text: str, dex: Dex) -> Usage:
    """Returns the best statistics for `dex`, given an agent's stored statistics in `text`."""
    stored: dict[str, Any] = json.loads(text) if text else {"format": dex.format}
    if stored["format"] == dex.format:
        return parse_usage(dex, text)
    if own := shipped_text(dex.format):
        return parse_usage(dex, own)
    if ("champions" in stored["format"]) != dex.is_champions:
        stored = json.loads(shipped_text(nearest_format(dex)))
    species = {
        name: row | {"sets": [each for each in row["sets"] if _is_known(dex, *each)]}
        for name, row in stored["species"].items()
        if name in dex.species
    }
    return parse_usage(dex, json.dumps(stored | {"format": dex.format, "species": species}))


def _is_known(dex: Dex, count: int, *fields: Any) -> bool:
    try:
        require_known(dex, Moveset._make([*fields[:4], fields[4:]]))
    except KeyError:
        return False
    return True

"""Reads Smogon's monthly usage statistics: a `chaos` file in JSON, or a `moveset` file in text."""

import re
from collections import defaultdict
from typing import Any, NamedTuple

_ROW = re.compile(r"(?m)^[ \t]*(?:\+-+\+|\|(?P<cell>.*)\|)")
_SHARE = re.compile(r"(?P<name>.*\S) +\+? *(?P<percent>[0-9.]+)%")
_FIGURE = re.compile(r"(?P<name>Raw count|Avg\. weight): *(?P<number>[0-9][0-9.e-]*)")
_TABLES = ("Abilities", "Items", "Spreads", "Moves", "Tera Types", "Teammates")
_UNUSED_TABLES = ("Checks and Counters", "Happiness")

Shares = dict[str, float]


class Entry(NamedTuple):
    """One Pokémon's statistics. A table gives the share of its teams that have each thing."""

    name: str
    weight: float
    """The number of its teams, weighted by their players' ratings."""
    abilities: Shares
    items: Shares
    spreads: Shares
    """Shares by nature and spread, with keys such as `Jolly:2/32/0/0/0/32`."""
    moves: Shares
    tera_types: Shares
    teammates: Shares


def is_moveset_file(text: str) -> bool:
    return bool(re.search(r"\| *Raw count:", text))


def chaos_entries(data: dict[str, Any]) -> list[Entry]:
    entries = []
    for name, row in data.items():
        # Every Pokémon has one ability, so the weighted ability counts sum to its total weight.
        if weight := sum(map(float, row["Abilities"].values())):
            counts = (row.get(title, {}) for title in _TABLES)
            tables = ({key: float(n) / weight for key, n in each.items()} for each in counts)
            entries.append(Entry(name, weight, *tables))
    return entries


def moveset_entries(text: str) -> list[Entry]:
    """Parses a `moveset` file, whose boxes give a Pokémon's name, its counts and its tables."""
    boxes: list[list[str]] = [[]]
    for row in _ROW.finditer(text.replace("\r", "\n")):
        if row["cell"] is None:
            boxes.append([])
        else:
            boxes[-1].append(row["cell"].strip())
    tables: dict[str, defaultdict[str, Shares]] = {}
    name = ""
    for title, *cells in filter(None, boxes):
        if title.startswith("Raw count"):
            figures = filter(None, map(_FIGURE.match, [title, *cells]))
            tables[name] = defaultdict(dict, {"": {m["name"]: float(m["number"]) for m in figures}})
        elif title in _TABLES:
            shares = filter(None, map(_SHARE.fullmatch, cells))
            tables[name][title] = {m["name"]: float(m["percent"]) / 100 for m in shares}
        elif title not in _UNUSED_TABLES:
            name = title
    return [
        Entry(
            name,
            found[""]["Raw count"] * (found[""].get("Avg. weight") or 1),
            *(found[title] for title in _TABLES),
        )
        for name, found in tables.items()
    ]

"""Reads teams in JSON: Showdown's sets, Poképaste's pastes, and Limitless's standings."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import orjson

from vgc_rl.config import to_id
from vgc_rl.files import count_json_values
from vgc_rl.teams.paste import parse_paste, team_of_names
from vgc_rl.teams.spreads import is_stat
from vgc_rl.teams.written import (
    COSMETIC,
    FIELDS,
    MAX_TEAMS,
    TEAM_SIZE,
    PokemonSet,
    TeamText,
    read_field,
)

MAX_DEPTH = 8
MAX_VALUES = 2_000_000
MAX_MEMBERS = 24
"""Showdown's own limit on the size of a team."""

_FIELDS = FIELDS | {"badges": "moves"}  # Lists copied from official events use this key.
_SPECIES_KEYS = ("species", "pokemon", "name", "id")
_TEXT_KEYS = ("paste", "team", "export", "packed")
_DESCRIPTIVE = COSMETIC | {*_SPECIES_KEYS, "type", "types", "basestats"}
_SPREAD_WORDS = {"ev", "evs", "iv", "ivs", "points", "spread"}


def parse_json(text: str) -> list[TeamText]:
    if count_json_values(text) > MAX_VALUES:
        return [TeamText(problem=f"It is over the limit of {MAX_VALUES:,} JSON values.")]
    try:
        data = orjson.loads(text)
    except ValueError as error:
        return [TeamText(problem=f"It is not valid JSON: {error}.")]
    teams, lists = list[TeamText](), list[TeamText]()
    for team in _teams_in(data, "", MAX_DEPTH):
        (lists if team.is_only_names else teams).append(team)
        if max(len(teams), len(lists)) > MAX_TEAMS:
            return [TeamText(problem=f"It holds more than the limit of {MAX_TEAMS:,} teams.")]
    # Beside whole teams, a site's lists of names are only their icons or tags.
    return teams or [team for team in lists if len(team.sets) == TEAM_SIZE] or lists


def _teams_in(data: object, name: str, depth: int) -> Iterator[TeamText]:
    """Yields the teams nested in `data`, since sites wrap them in fields of their own."""
    if not (depth and data):
        return
    if isinstance(data, str):
        yield from (replace(team, name=team.name or name) for team in parse_paste(data))
    elif isinstance(data, list) and any(map(_is_set, data)):
        yield team_of_sets(data, name)
    elif isinstance(data, list) and (team := _one_to_an_entry(data, name)):
        yield team
    elif isinstance(data, list):
        for entry in data:
            yield from _teams_in(entry, name, depth - 1)
    elif isinstance(data, dict):
        name = str(data.get("title") or data.get("name") or name)
        for key, value in data.items():
            if not isinstance(value, str) or to_id(key) in _TEXT_KEYS:
                yield from _teams_in(value, name, depth - 1)


def _is_set(entry: object) -> bool:
    keys = set(map(to_id, entry)) if isinstance(entry, dict) else set()
    return "species" in keys or "ability" in keys or bool(keys & {"moves", "attacks"})


def _one_to_an_entry(entries: list[Any], name: str) -> TeamText | None:
    """The team, if each entry gives one member: by its name, or as a paste of one set."""
    if len(entries) > MAX_MEMBERS:
        return None
    if len(entries) == TEAM_SIZE and all(map(_is_named_object, entries)):
        return replace(team_of_sets(entries, name), is_only_names=True)
    texts = [entry.strip() for entry in entries if isinstance(entry, str)]
    if not texts or len(texts) < sum(entry is not None for entry in entries):
        return None
    texts = [text for text in texts if text]
    sizes = {tuple(len(team.sets) for team in parse_paste(text)) for text in texts}
    if sizes == {()}:
        return team_of_names(texts, name)
    joined = parse_paste("\n\n".join(texts)) if sizes <= {(), (1,)} else []
    return replace(joined[0], name=name) if len(joined) == 1 else None


def _is_named_object(entry: object) -> bool:
    """Whether the entry is a flat, named object with no team inside (unlike a standings row)."""
    fields = {to_id(key): each for key, each in entry.items()} if isinstance(entry, dict) else {}
    is_flat = not any(isinstance(each, list | dict) for each in fields.values())
    return is_flat and fields.keys().isdisjoint(_TEXT_KEYS) and any(map(fields.get, _SPECIES_KEYS))


def team_of_sets(entries: list[Any], name: str = "") -> TeamText:
    if len(entries) > MAX_MEMBERS:
        return TeamText(name, problem=f"It has {len(entries):,} Pokémon.")
    team = TeamText(name)
    for entry in filter(None, entries):  # An empty slot is null.
        fields = {to_id(k): v for k, v in entry.items()} if isinstance(entry, dict) else {}
        names = [_text(fields[key]) for key in _SPECIES_KEYS if fields.get(key)]
        if not names:
            team.problem = team.problem or "A set has no species."
            continue
        pokemon: PokemonSet = {"species": names[0], "moves": [], "unknown": {}}
        if "species" not in fields:
            pokemon["speciesId"] = names[-1]
        team.sets.append(pokemon)
        # Unknown keys last, since whether they matter depends on what the others gave.
        for key in sorted(entry, key=lambda key: to_id(key) not in _FIELDS):
            try:
                _read_key(pokemon, key, entry[key])
            except ValueError as error:
                team.problem = team.problem or f"{names[0]}: the key {key[:60]!r} {error}."
    return team


def _read_key(pokemon: PokemonSet, key: str, value: object) -> None:
    field = _FIELDS.get(to_id(key))
    if value is None or value in ([], {}) or to_id(key) in _DESCRIPTIVE:
        return
    if field in ("evs", "ivs"):
        read_field(pokemon, field, _spread_text(value))
    elif field:
        for part in value if field == "moves" and isinstance(value, list) else [value]:
            read_field(pokemon, field, _text(part))
    elif _may_be_a_spread(key, value) and not (to_id(key) == "stats" and "evs" in pokemon):
        raise ValueError("is unknown, and may hold stats. Give stat points or EVs as 'evs'")
    elif isinstance(value, str):
        pokemon["unknown"][key] = value  # Only the dex can tell whether it names something.


def _text(value: object) -> str:
    if isinstance(value, dict) and "name" in value:
        value = value["name"]
    if isinstance(value, float):
        return f"{value:g}"
    return "" if value is None else str(value).strip()


def _spread_text(value: object) -> str:
    if isinstance(value, list):
        return " / ".join(map(_text, value))
    if not isinstance(value, dict):
        return str(value)
    # `spd` is Showdown's key for Sp. Def. It is read as that unless another key names Sp. Def.
    is_plain = not any(re.fullmatch(r"s\w*def\w*|sd", to_id(name)) for name in value)
    names = {name: "SpD" if name == "spd" and is_plain else name for name in value}
    return " / ".join(f"{_text(n)} {names[name]}" for name, n in value.items() if n is not None)


def _may_be_a_spread(key: str, value: object) -> bool:
    if isinstance(value, dict):
        return any(is_stat(inner) or _may_be_a_spread(inner, value[inner]) for inner in value)
    if isinstance(value, list):
        return len(value) == 6 and all(isinstance(number, int) for number in value)
    if isinstance(value, str):
        return bool(re.search(r"\d\s?(hp|atk|def|spa|spd|spe)\b|(\d/\s?){5}", value, re.IGNORECASE))
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", key)}
    return bool(words & _SPREAD_WORDS) or is_stat(key)

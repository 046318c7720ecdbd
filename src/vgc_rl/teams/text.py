"""Turns a team file's text into sets: a paste, a backup of many teams, packed text or JSON.

Showdown's own importer skips what it does not understand, so that `evs: 252 atk` silently gives a
Pokémon with no EVs. This one reads it, or names the line.
"""

import difflib
import re
from dataclasses import dataclass, field
from typing import Any

import orjson

from vgc_rl.config import to_id

TEAM_SIZE = 6

PokemonSet = dict[str, Any]

_BACKUP_HEADING = re.compile(r"===\s*(?:\[(?P<format>[^\]]*)\])?(?P<name>.*)===")
_PACKED = re.compile(r"(?:(?P<format>[a-z0-9-]*)\](?P<name>[^|]*)\|)?(?P<team>(?:[^|]*\|){11}.*)")
_MOVE = re.compile(r"[-~*•\u2013\u2014]\s*(\w.*)")
_NATURE = re.compile(r"(\w+)\s+nature", re.IGNORECASE)
_RULER = re.compile(r"[-=_*`~]{3,}\w*")
_STAT_NAMES = {
    **dict.fromkeys(["hp"], "hp"),
    **dict.fromkeys(["atk", "attack"], "atk"),
    **dict.fromkeys(["def", "defense", "defence"], "def"),
    **dict.fromkeys(["spa", "spatk", "satk"], "spa"),
    **dict.fromkeys(["spd", "spdef", "sdef"], "spd"),
    **dict.fromkeys(["spe", "speed"], "spe"),
}
_TEXT_FIELDS = {
    "ability": "ability",
    "trait": "ability",
    "teratype": "teraType",
    "nature": "nature",
}
_NUMBER_FIELDS = {"level", "happiness"}
_STAT_FIELDS = {"evs": "evs", "sps": "evs", "statpoints": "evs", "ivs": "ivs"}
_COSMETIC_FIELDS = {"shiny", "pokeball", "hiddenpower", "dynamaxlevel", "gigantamax"}
_FIELDS = {*_TEXT_FIELDS, *_NUMBER_FIELDS, *_STAT_FIELDS, *_COSMETIC_FIELDS}


@dataclass
class TeamText:
    """One team as written, not yet validated."""

    name: str = ""
    format: str = ""
    """The format that a backup files it under."""
    sets: list[PokemonSet] = field(default_factory=list)
    packed: str = ""
    problem: str = ""
    """Why it could not be read."""


def parse_teams(text: str) -> list[TeamText]:
    """Every team in `text`; none if it is not a team file at all."""
    if re.match(r"""\s*(\[\s*[\[{\]]|\{\s*["}])""", text):
        return _parse_json(text)
    # Not `splitlines`, which also breaks at characters that a nickname may hold.
    lines = [line.strip() for line in re.split(r"\r\n|\r|\n", text)]
    content = [
        (number, line)
        for number, line in enumerate(lines, start=1)
        if line and not line.startswith("//") and not _RULER.fullmatch(line)
    ]
    return _parse_lines(content)


def _parse_json(text: str) -> list[TeamText]:
    try:
        data = orjson.loads(text)
    except ValueError as error:
        return [TeamText(problem=f"It is not valid JSON: {error}.")]
    if not isinstance(data, list):
        return []
    teams = data if all(isinstance(team, list) for team in data) else [data]

    def is_set(entry: object) -> bool:
        return isinstance(entry, dict) and "species" in entry

    if not any(is_set(entry) for team in teams for entry in team):
        return []
    return [
        TeamText(sets=team, problem="" if all(map(is_set, team)) else "A set has no species.")
        for team in teams
    ]


def _parse_lines(lines: list[tuple[int, str]]) -> list[TeamText]:
    teams = [TeamText()]
    title = ""
    for position, (number, line) in enumerate(lines):
        team = teams[-1]
        following = lines[position + 1][1] if position + 1 < len(lines) else ""
        try:
            if heading := _BACKUP_HEADING.fullmatch(line):
                teams.append(TeamText(heading["name"].strip(), to_id(heading["format"] or "")))
                title = ""
            elif packed := _PACKED.fullmatch(line):
                name, format_id = packed["name"] or "", to_id(packed["format"] or "")
                teams += [TeamText(name, format_id, packed=packed["team"]), TeamText()]
            elif _is_detail(line):
                if team.sets:
                    _read_detail(line, team.sets[-1])
                elif not _MOVE.fullmatch(line):
                    raise ValueError("comes before any Pokémon")
            elif _is_detail(following) and (team.sets or not _is_bullet_list(lines, position)):
                team.sets.append(_read_heading(line))
            elif len(team.sets) == TEAM_SIZE:
                teams.append(TeamText(name=line))
            elif team.sets:
                raise ValueError("is neither a Pokémon with a set nor part of one")
            else:
                title = line
        except ValueError as error:
            owner = f" ({team.sets[-1]['species']})" if team.sets else ""
            team.problem = team.problem or f"Line {number}{owner}: {line[:60]!r} {error}."
    last = teams[-1]
    # With a member short, what passed for a title may be that member.
    if title and 0 < len(last.sets) < TEAM_SIZE and not last.problem:
        last.problem = f"{title[:60]!r} has no set, and the team has only {len(last.sets)} Pokémon."
    return [team for team in teams if team.sets or team.packed or team.problem]


def _is_bullet_list(lines: list[tuple[int, str]], position: int) -> bool:
    """Whether this is a note with bullet points: a set has more than a name and moves."""
    if "@" in lines[position][1]:
        return False
    for _, line in lines[position + 1 : position + 12]:
        if not _MOVE.fullmatch(line):
            return not _is_detail(line)
    return True


def _is_detail(line: str) -> bool:
    # A nickname may look like anything, and only As One has brackets.
    if "@" in line or (line.endswith(")") and not to_id(line).startswith("abilityasone")):
        return False
    label, colon, _ = line.partition(":")
    # A misspelt label counts too, so that the error points at it.
    if colon and difflib.get_close_matches(to_id(label[:40]), _FIELDS, n=1, cutoff=0.8):
        return True
    return bool(_MOVE.fullmatch(line) or _NATURE.fullmatch(line))


def _read_heading(line: str) -> PokemonSet:
    """Read `Nickname (Species) (F) @ Item`, where all but the species are optional."""
    item = gender = ""
    before, at, after = line.rpartition("@")
    if at and ")" not in after:
        line, item = before.strip(), after.strip()
    if line[-3:].upper() in ("(M)", "(F)"):
        line, gender = line[:-3].strip(), line[-2].upper()
    if line.endswith(")") and "(" in line:
        line = line[line.rindex("(") + 1 : -1].strip()
    elif ":" in line:
        raise ValueError("has an unknown label")
    item = "" if to_id(item) in ("noitem", "none") else item
    return {"species": line, "item": item, "gender": gender, "moves": []}


def _read_detail(line: str, pokemon: PokemonSet) -> None:
    if move := _MOVE.fullmatch(line):
        pokemon["moves"].append(move[1])
        return
    if nature := _NATURE.fullmatch(line):
        line = f"Nature: {nature[1]}"
    label, _, value = (part.strip() for part in line.partition(":"))
    label = to_id(label)
    if label not in _FIELDS:
        raise ValueError("has an unknown label")
    key = _TEXT_FIELDS.get(label) or _STAT_FIELDS.get(label) or label
    if key in pokemon:
        raise ValueError("repeats what the set already gives")
    if label in _TEXT_FIELDS:
        pokemon[key] = value
    elif label in _STAT_FIELDS:
        pokemon[key] = _read_stats(value)
    elif label in _NUMBER_FIELDS:
        if not value.isdecimal() or len(value) > 4:
            raise ValueError("needs a whole number")
        pokemon[key] = int(value)
    elif label == "shiny":  # Some event moves are legal only with it.
        pokemon[key] = to_id(value) in ("yes", "true")


def _read_stats(text: str) -> dict[str, int]:
    stats: dict[str, int] = {}
    for part in filter(None, (part.strip() for part in text.split("/"))):
        match = re.fullmatch(r"(\d{1,4})\s*([a-z. ]+)", part, re.IGNORECASE)
        stat = _STAT_NAMES.get(to_id(match[2])) if match else None
        if not match or not stat or stat in stats:
            raise ValueError(f"has an unknown or repeated stat in {part[:30]!r}")
        stats[stat] = int(match[1])
    return stats

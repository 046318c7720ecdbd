"""Reads pastes, tournament lists, teambuilder backups and packed teams.

Showdown's own importer skips what it does not understand, so that `evs: 252 atk` silently gives a
Pokémon with no EVs. This one reads it, or names the line.
"""

import difflib
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from vgc_rl.config import to_id
from vgc_rl.teams.written import (
    COSMETIC,
    FIELDS,
    MOVES,
    TEAM_SIZE,
    PokemonSet,
    TeamText,
    read_field,
)

_BACKUP_HEADING = re.compile(r"===\s*(?:\[(?P<format>[^\]]*)\])?(?P<name>.*)===")
_PACKED = re.compile(r"(?:(?P<format>[a-z0-9-]*)\](?P<name>[^|]*)\|)?(?P<team>(?:[^|]*\|){11}.*)")
_RULER = re.compile(r"[-=_*`~]{3,}\w*")
_MOVE = re.compile(r"[-~*•\u2013\u2014]\s*(\w.*)?")
_NATURE = re.compile(r"(\w+)\s+nature\s*(?:[(\[][+\-\u2212].*|\(neutral\))?", re.IGNORECASE)
_BARE_SPREAD = re.compile(r"\d{1,3}\+?\s*(hp|atk|def|spa|spd|spe)\s*/.*", re.IGNORECASE)
_ABILITY_AND_ITEM = re.compile(r"\[(?P<ability>[^\]]*)\]\s*(?:@(?P<item>.*))?|@(?P<alone>[^()]*)")
_NEXT_LABEL = re.compile(r"\s(?=(?:ability|held item|tera type|stat alignment):)", re.IGNORECASE)
_LIST_SUFFIX = re.compile(r'(\s"[^"]*")?(\s(EN|FR|DE|IT|ES|JA|JP|KO|ZH|SC|TC))?$', re.IGNORECASE)
_LIST_MARK = re.compile(r"^(?:[-*•]|\d[.)])\s*")
_LIST_LABEL = re.compile(r"^(?!type: ?null)[^:,/]*:(?=.*[,/])", re.IGNORECASE)
_NAME_SEPARATOR = re.compile(r"[,/;\t\uff0c\u3001]|\b(?:and) |[&+]")
_GENDER = re.compile(r"(?:[(\[]\s*(m|f|male|female|♂|♀)\s*[)\]]|(♂|♀))\ufe0f?$", re.IGNORECASE)


class _Line(NamedTuple):
    number: int
    text: str
    is_apart: bool
    """Whether a blank line or a horizontal rule comes before the line."""


def parse_paste(text: str) -> list[TeamText]:
    lines = list(_content(text))
    if rosters := _rosters(lines):
        return rosters
    teams = _teams(lines, sets_may_be_bare=False)
    # If the team is short of members, lines read as a title or notes may be members with no set.
    is_short = len(teams) == 1 and len(teams[0].sets) < TEAM_SIZE and not teams[0].packed
    for start in (0, 1) if is_short and not teams[0].in_backup else ():
        match _teams(lines[start:], sets_may_be_bare=True):
            case [TeamText(problem="") as team] if len(team.sets) == TEAM_SIZE:
                return [team]
    return teams


def has_sets(text: str) -> bool:
    """Whether it is a paste with more than names, or holds packed teams."""
    return any(_PACKED.match(line.text) or _is_detail(line.text) for line in _content(text))


def team_of_names(names: list[str], title: str = "") -> TeamText:
    """Builds a team from species names, each optionally followed by `@` and an item."""
    team = TeamText(title, is_only_names=True)
    for name in names:
        try:
            team.sets.append(_read_heading(name))
        except ValueError as error:
            team.problem = team.problem or f"{name[:60]!r} {error}."
    return team


def _teams(lines: list[_Line], sets_may_be_bare: bool) -> list[TeamText]:
    teams, title, has_bullets = [TeamText()], "", False
    for position, line in enumerate(lines):
        team = teams[-1]
        following = lines[position + 1].text if position + 1 < len(lines) else ""
        try:
            if heading := _BACKUP_HEADING.fullmatch(line.text):
                name, format_id = heading["name"].strip(), to_id(heading["format"] or "")
                teams.append(TeamText(name, format_id, in_backup=True))
                title = ""
            elif packed := _PACKED.fullmatch(line.text):
                name, format_id = packed["name"] or "", to_id(packed["format"] or "")
                in_backup = packed["name"] is not None
                teams += [TeamText(name, format_id, in_backup, packed=packed["team"]), TeamText()]
            elif _is_detail(line.text):
                if team.sets:
                    _read_detail(line.text, team.sets[-1])
                    has_bullets |= bool(_MOVE.fullmatch(line.text))
                elif not _MOVE.fullmatch(line.text):
                    raise ValueError("comes before any Pokémon")
            elif sets_may_be_bare and _begins_a_set(line, team.sets):
                team.sets.append(_read_heading(line.text))
                has_bullets = False
            elif team.sets and _is_bare_move(line, following, team.sets[-1], has_bullets):
                read_field(team.sets[-1], "moves", line.text)
            elif _is_detail(following) and (team.sets or not _is_bullet_list(lines, position)):
                team.sets.append(_read_heading(line.text))
                has_bullets = False
            elif len(team.sets) == TEAM_SIZE and (line.is_apart or _is_remark(line.text)):
                teams.append(TeamText(name=line.text))
            elif team.sets:
                raise ValueError("is neither a Pokémon with a set nor part of one")
            else:
                title = line.text
        except ValueError as error:
            owner = f" ({team.sets[-1]['species']})" if team.sets else ""
            problem = f"Line {line.number}{owner}: {line.text[:60]!r} {error}."
            team.problem = team.problem or problem
    last = teams[-1]
    if title and 0 < len(last.sets) < TEAM_SIZE and not last.problem:
        last.problem = f"{title[:60]!r} has no set, and the team has only {len(last.sets)} Pokémon."
    return [team for team in teams if team.sets or team.packed or team.problem]


def _rosters(lines: list[_Line]) -> list[TeamText]:
    """Reads teams of bare names (items optional): six to a line, or one a line after any title."""
    texts = [_LIST_MARK.sub("", line.text, count=1) for line in lines]
    if any("|" in text or _is_detail(text) for text in texts):
        return []
    for line, following in itertools.pairwise(lines):
        if "@" in line.text and not _LIST_MARK.match(line.text) and _MOVE.fullmatch(following.text):
            return []  # A set with no ability.
    texts = [text for text in texts if not (text.endswith(":") or _BACKUP_HEADING.fullmatch(text))]
    rows = [_names_in(text) for text in texts]
    names = [name for row in rows for name in row]
    rosters = [row for row in rows if len(row) == TEAM_SIZE]
    if len(rosters) < sum(len(row) > 1 for row in rows) or not rosters:
        has_title = len(names) % TEAM_SIZE == 1 and len(rows[0]) == 1
        starts = range(has_title, len(names), TEAM_SIZE)
        rosters = [names[start : start + TEAM_SIZE] for start in starts]
    try:
        return [TeamText(sets=[*map(_read_heading, each)], is_only_names=True) for each in rosters]
    except ValueError:
        return []


def _names_in(line: str) -> list[str]:
    """Returns the names on a line, without any leading label."""
    names = _NAME_SEPARATOR.split(_LIST_LABEL.sub("", line).rstrip("."))
    return [name.strip() for name in names if name.strip()]


def _begins_a_set(line: _Line, sets: list[PokemonSet]) -> bool:
    """Whether the line is first, or follows a blank line or a member with only a name and item."""
    if line.is_apart or not sets:
        return True
    return not sets[-1]["moves"] and sets[-1].keys() <= {"species", "name", "item", "moves"}


def _content(text: str) -> Iterator[_Line]:
    """Yields the lines that may affect a battle, skipping comments and cosmetic fields."""
    is_apart = True
    # Not `splitlines`, which also breaks at characters that a nickname may hold.
    for number, line in enumerate(map(str.strip, re.split(r"\r\n|\r|\n", text)), start=1):
        if not line or _RULER.fullmatch(line):
            is_apart = True
        elif not line.startswith("//") and not _is_cosmetic(line):
            yield _Line(number, line, is_apart)
            is_apart = False


def _is_cosmetic(line: str) -> bool:
    label, colon, value = line.partition(":")
    may_be_nickname = "(" in value and ("@" in value or line.endswith(")"))
    return bool(colon) and to_id(label) in COSMETIC and not may_be_nickname


def _is_detail(line: str) -> bool:
    if _ABILITY_AND_ITEM.fullmatch(line) or _NATURE.fullmatch(line) or _BARE_SPREAD.match(line):
        return True
    label, colon, _ = line.partition(":")
    # A nickname may look like anything, but only a few fields end in brackets.
    key = FIELDS.get(to_id(label)) if colon else None
    if "@" in line or (line.endswith(")") and key not in ("ability", "evs", "nature", "item")):
        return False
    # A misspelt label counts too, so that the error points at it.
    if colon and difflib.get_close_matches(to_id(label[:40]), FIELDS, n=1, cutoff=0.8):
        return True
    return bool(_MOVE.fullmatch(line))


def _is_bare_move(line: _Line, following: str, pokemon: PokemonSet, has_bullets: bool) -> bool:
    """Whether the line is a move written without a dash, as in tournament lists."""
    if len(pokemon["moves"]) >= MOVES or any(mark in line.text for mark in "@:"):
        return False
    if _is_detail(following):  # Then this line may be the next Pokémon's name.
        label = FIELDS.get(to_id(following.partition(":")[0]))
        return not line.is_apart and label in ("evs", "ivs", "nature") and label not in pokemon
    return not (line.is_apart and has_bullets)


def _is_remark(line: str) -> bool:
    """Whether a line right under the last set is a note rather than a field."""
    return " " in line and ":" not in line


def _is_bullet_list(lines: list[_Line], position: int) -> bool:
    """Whether this is a note with bullet points: a set has more than a name and moves."""
    if "@" in lines[position].text:
        return False
    for line in lines[position + 1 : position + 12]:
        if not _MOVE.fullmatch(line.text):
            return not _is_detail(line.text)
    return True


def _read_heading(line: str) -> PokemonSet:
    """Read `Nickname (Species) (F) @ Item`, or a tournament list's `Species [Forme] EN`."""
    pokemon: PokemonSet = {"moves": []}
    before, at, after = line.rpartition("@")
    if at and (")" not in after or after.strip().startswith("(")):
        line = before.strip()
        read_field(pokemon, "item", after.strip())
    line = _LIST_SUFFIX.sub("", line, count=1)
    if gender := _GENDER.search(line):
        line = line[: gender.start()].strip()
        read_field(pokemon, "gender", gender[1] or gender[2])
    if line.endswith(")") and "(" in line:
        opening = _last_opening(line)
        return pokemon | {"name": line[:opening].strip(), "species": line[opening + 1 : -1].strip()}
    if ":" in line and to_id(line) != "typenull":
        raise ValueError("has an unknown label")
    return pokemon | {"species": line}


def _last_opening(line: str) -> int:
    """Returns the index of the last `(`, or of the outer one in `Sushi (Tatsugiri (Stretchy))`."""
    opening = line.rindex("(")
    return (
        line.rindex("(", 0, opening) if line.endswith("))") and "(" in line[:opening] else opening
    )


def _read_detail(line: str, pokemon: PokemonSet) -> None:
    if move := _MOVE.fullmatch(line):
        if move[1]:  # A teambuilder writes an empty slot as a bare dash.
            pokemon["moves"].append(move[1])
    elif nature := _NATURE.fullmatch(line):
        read_field(pokemon, "nature", nature[1])
    elif both := _ABILITY_AND_ITEM.fullmatch(line):
        read_field(pokemon, "ability", (both["ability"] or "").strip())
        read_field(pokemon, "item", (both["item"] or both["alone"] or "").strip())
    elif _BARE_SPREAD.match(line):
        read_field(pokemon, "evs", line)
    else:
        for part in _NEXT_LABEL.split(line):
            label, _, value = part.partition(":")
            if to_id(label) not in FIELDS:
                raise ValueError("has an unknown label")
            read_field(pokemon, FIELDS[to_id(label)], value.strip())

"""Reads teams from a spreadsheet's rows: a team to a row, or a Pokémon to a row."""

import csv
import io
import re
from collections.abc import Callable

from vgc_rl.config import to_id
from vgc_rl.teams.json_teams import team_of_sets
from vgc_rl.teams.paste import has_sets, team_of_names
from vgc_rl.teams.written import FIELDS, TEAM_SIZE, TeamText

SpeciesAmong = Callable[[list[str]], list[str]]
"""A function that filters a list of texts down to those that name a Pokémon."""

HEADER_WITHIN = 10
_MEMBER_COLUMN = re.compile(r"(pok[e]?mon|pkmn|poke|mon|species|slot|member|p)?[1-6](name)?")
_SPECIES_COLUMNS = ("species", "pokemon", "pokmon")
_NAME_COLUMNS = ("team", "teamname", "name", "title", "player", "playername")


def parse_table(text: str, species_among: SpeciesAmong) -> list[TeamText]:
    """Returns a table's teams. Empty if `text` is not a table, or is a paste of bare names."""
    if has_sets(text):
        return []
    try:
        reader = csv.reader(
            io.StringIO(text, newline=None),
            delimiter=max(",;\t", key=text.count),
            skipinitialspace=True,
        )
        rows = [[cell.strip() for cell in row] for row in reader if any(map(str.strip, row))]
    except csv.Error:
        return []
    for number, row in enumerate(rows[:HEADER_WITHIN], start=1):
        header = [to_id(cell) for cell in row]
        if members := _member_columns(header):
            return _by_team(header, members, rows[number:])
        if set(header) & set(_SPECIES_COLUMNS) and set(header) & FIELDS.keys():
            return _by_pokemon(row, rows[number:])
    return _without_header(rows, species_among)


def _member_columns(header: list[str]) -> list[int]:
    columns = [place for place, name in enumerate(header) if _MEMBER_COLUMN.fullmatch(name)]
    columns.sort(key=header.__getitem__)
    return columns if len({header[place] for place in columns}) == len(columns) == TEAM_SIZE else []


def _by_team(header: list[str], members: list[int], rows: list[list[str]]) -> list[TeamText]:
    titles = [header.index(name) for name in _NAME_COLUMNS if name in header][:1]
    teams = []
    for row in rows:
        names, title = ([row[n] for n in each if row[n : n + 1]] for each in (members, titles))
        if any(names) and [to_id(cell) for cell in row] != header:
            teams.append(team_of_names([*filter(None, names)], "".join(title)))
    return teams


def _by_pokemon(header: list[str], rows: list[list[str]]) -> list[TeamText]:
    keys = ["species" if to_id(name) in _SPECIES_COLUMNS else name for name in header]
    sets = [{key: cell for key, cell in zip(keys, row, strict=False) if cell} for row in rows]
    return [team_of_sets(sets[n : n + TEAM_SIZE]) for n in range(0, len(sets), TEAM_SIZE)]


def _without_header(rows: list[list[str]], species_among: SpeciesAmong) -> list[TeamText]:
    """Reads a table with no header, using the dex to tell species from players and scores."""
    rows = [[cell for cell in row if cell] for row in rows]
    wide = [row for row in rows if len(row) > TEAM_SIZE]
    cells = list({cell: None for row in rows for cell in row}) if wide else []
    species = set(species_among(cells)) if cells else set()
    if all(set(row) <= species for row in wide):
        return []
    teams = []
    for row in rows:
        if names := [cell for cell in row if cell in species]:
            teams.append(team := team_of_names(names))
            if len(names) != TEAM_SIZE:
                others = ", ".join(repr(cell[:40]) for cell in row[:20] if cell not in species)
                team.problem = f"The row names {len(names)} Pokémon. Its other cells are {others}."
    return teams

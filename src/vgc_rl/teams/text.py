"""Turns a team file's text into sets, whatever kind of file it is."""

import re

from vgc_rl.files import unfenced
from vgc_rl.teams.json_teams import parse_json
from vgc_rl.teams.paste import parse_paste
from vgc_rl.teams.spreads import by_stat
from vgc_rl.teams.tables import SpeciesAmong, parse_table
from vgc_rl.teams.written import TeamText

MAX_LINES = 1_500_000

_JSON = re.compile(r"""\s*(\[\s*[\[{\]"]|\{\s*["}])""")
_SPREADS = ("evs", "ivs")


def parse_teams(text: str, species_among: SpeciesAmong = lambda _: []) -> list[TeamText]:
    """Every team in `text`; none if it is not a team file at all."""
    if max(map(text.count, "\n\r")) > MAX_LINES:
        return [TeamText(problem=f"It is over the limit of {MAX_LINES:,} lines.")]
    bare = unfenced(text)
    if _JSON.match(bare):
        teams = parse_json(bare)
    else:
        teams = parse_table(bare, species_among) or parse_paste(text)
    for team in teams:
        team.name = " ".join(team.name.split())
        _settle_stats(team)
    return teams


def _settle_stats(team: TeamText) -> None:
    """Resolves the spreads' stat names. Done last, since `Spd` may depend on the whole team."""
    written = [(mon, key) for mon in team.sets for key in _SPREADS if key in mon]
    names = {entry.name for pokemon, key in written for entry in pokemon[key]}
    for pokemon, key in written:
        try:
            entries = by_stat(pokemon[key], names)
        except ValueError as error:
            team.problem = team.problem or f"{pokemon['species']}: {error}."
            entries = {}
        pokemon[key] = {stat: entry.points for stat, entry in entries.items()}
        if signs := {entry.sign: stat for stat, entry in entries.items() if entry.sign}:
            pokemon["natureSigns"] = signs

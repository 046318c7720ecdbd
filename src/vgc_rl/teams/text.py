"""Turns a team file's text into sets, whatever kind of file it is."""

import re

from vgc_rl.teams.json_teams import parse_json
from vgc_rl.teams.paste import parse_paste
from vgc_rl.teams.spreads import by_stat
from vgc_rl.teams.written import TeamText

_JSON = re.compile(r"""\s*(\[\s*[\[{\]"]|\{\s*["}])""")
_FENCE_OR_COMMENT = re.compile(r"^(```\w*|//.*)\r?$", re.MULTILINE)
_SPREADS = ("evs", "ivs")


def parse_teams(text: str) -> list[TeamText]:
    """Every team in `text`; none if it is not a team file at all."""
    bare = _FENCE_OR_COMMENT.sub("", text)
    teams = parse_json(bare) if _JSON.match(bare) else parse_paste(text)
    for team in teams:
        _settle_stats(team)
    return teams


def _settle_stats(team: TeamText) -> None:
    """Only now, since it may take the whole team to tell what a stat's name means."""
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

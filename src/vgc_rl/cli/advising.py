"""The command that advises a player."""

import itertools
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from vgc_rl.agents.roster import build_lookahead
from vgc_rl.cli.advice_text import lineups_text, matchups_text
from vgc_rl.cli.options import MAX_BATTLES, ConfigFile, Json, Mode, ModeOption, Overrides, Simulator
from vgc_rl.cli.spread_text import Row
from vgc_rl.coach.advice import Advice, Adviser, Lineup, costs_by_pokemon
from vgc_rl.coach.judge import find_judge
from vgc_rl.config import load_config
from vgc_rl.evaluation.score import MatchScore
from vgc_rl.reporting.heat_map import grid_png
from vgc_rl.runtime.agent_names import find_agent, is_neural, ready_agent
from vgc_rl.runtime.context import RunContext, open_context
from vgc_rl.runtime.outputs import require_replaceable, write_output
from vgc_rl.showdown.simulator import BattleSpec
from vgc_rl.teambuilding.calculator import Calculator
from vgc_rl.teambuilding.lost_games import LostGames
from vgc_rl.teambuilding.matchup_sheet import matchup_sheet
from vgc_rl.teams.library import TeamLibrary
from vgc_rl.teams.packed import unpack

LINEUP_BATTLES = 1800
MATCHUP_BATTLES = 100
FIELD_TEAMS = 40
FILLINGS, FILLINGS_OF_SEVERAL = 200, 20

app = typer.Typer()


@app.command()
def advise(
    my_team: Path,
    their_team: Annotated[
        Path | None,
        typer.Argument(
            help="One team, or a folder or file of several. Default: ones like people's."
        ),
    ] = None,
    agent: Simulator = None,
    battles: Annotated[
        int | None,
        typer.Option(
            "-n",
            "--battles",
            min=1,
            max=MAX_BATTLES,
            help=f"Default: {LINEUP_BATTLES}, or {MATCHUP_BATTLES} for each of several teams.",
        ),
    ] = None,
    mode: ModeOption = Mode.SAMPLED,
    heat_map: Annotated[
        Path | None, typer.Option(help="The picture's file. Default: advice.png, in run_dir.")
    ] = None,
    as_json: Json = False,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Find the best leads and back pairs against one team, or the best and worst of several."""
    settings = load_config(config, overrides or ())
    require_replaceable(heat_map, "advise")
    agent = agent or ready_agent(settings)
    with open_context(settings) as context:
        teams = context.teams
        mine, opponents = teams.load_one(my_team), _opponents(context, their_team)
        is_one = len(opponents) == 1
        spec = find_agent(settings, context.dex, agent, mode is Mode.GREEDY)
        adviser = Adviser(settings, context.dispatcher, spec, mine, context.dex)
        if is_one:
            [(theirs, fillings)] = opponents.items()
            advice = adviser.lineups(fillings, battles or LINEUP_BATTLES)
            path = heat_map or settings.run_dir / "advice.png"
            write_output(path, _picture(advice, teams.members(mine)), "advise")
            found = _against_one(context, agent, (mine, theirs), advice) | {"heat_map": str(path)}
            found["lost_games"] = adviser.lost[fillings[0]].as_json()
        else:
            scores = adviser.matchups(opponents, battles or MATCHUP_BATTLES)
            found = _against_many(teams, scores, {t: adviser.lost[opponents[t][0]] for t in scores})
    found["rare_moves"] = [move._asdict() for move in adviser.move_use.rare()]
    text = lineups_text if is_one else matchups_text
    print(json.dumps(found) if as_json else text(found, agent))


def _opponents(context: RunContext, path: Path | None) -> dict[str, list[str]]:
    """Each team, with its fillings."""
    if not path:
        return {team: [team] for team in context.teams.like_peoples(FIELD_TEAMS)}
    count = FILLINGS if len(context.teams.load(path)) == 1 else FILLINGS_OF_SEVERAL
    return context.teams.fillings(path, count, context.config.rng("fillings"))


def _against_one(context: RunContext, agent: str, teams: tuple[str, str], advice: Advice) -> Row:
    config, (names, foes) = context.config, map(context.teams.members, teams)

    def named(lineup: Lineup) -> Row:
        return {part: [names[i] for i in places] for part, places in lineup._asdict().items()}

    spec = BattleSpec(config.base_format, teams, config.seed, config.open_team_sheets >= 0.5)
    sheet = matchup_sheet(Calculator(context.showdown, context.dex), *map(unpack, teams))
    found: Row = {
        "lineups": [named(lineup) | score.as_json() for lineup, score in advice.finalists.items()],
        "speeds": [row._asdict() for row in sheet.speeds],
        "damage": [row._asdict() for row in sheet.damage],
        "damage_by_field": {
            name: [row._asdict() for row in rows] for name, rows in sheet.damage_by_field.items()
        },
    }
    if is_neural(agent):
        from vgc_rl.coach.preview_game import solve_preview

        judge = find_judge(config, context.dex, agent)
        lookahead = build_lookahead(judge.search, context.dex, context.showdown)
        solved = solve_preview(lookahead, spec, advice.estimates)
        found["adaptive"] = {
            "win_chance": solved.win_chance,
            "mix": [named(lineup) | {"share": share} for lineup, share in solved.ours.items()],
            "foe_leads": [
                {"leads": [foes[i] for i in leads], "share": share}
                for leads, share in solved.their_leads.items()
            ],
        }
    return found


def _against_many(
    teams: TeamLibrary, scores: dict[str, MatchScore], lost: dict[str, LostGames]
) -> Row:
    costs = costs_by_pokemon([(teams.members(team), s.win_rate) for team, s in scores.items()])
    return {
        "matchups": [
            {"team": teams.name(team), **score.as_json(), "lost_games": lost[team].as_json()}
            for team, score in scores.items()
        ],
        "pokemon": [cost._asdict() for cost in costs],
    }


def _picture(advice: Advice, names: Sequence[str]) -> bytes:
    rates = {(leads, back): score.win_rate for (leads, back), score in advice.tried.items()}
    pairs = list(itertools.combinations(range(len(names)), 2))
    labels = [f"{names[one]} + {names[other]}" for one, other in pairs]
    least = min(score.battles for score in advice.tried.values())
    title = f"Wins by leads (rows) and back pair (columns). Most cells are rough: {least} battles"
    cells = [[rates.get((row, column)) for column in pairs] for row in pairs]
    return grid_png(labels, labels, cells, title, "advise")

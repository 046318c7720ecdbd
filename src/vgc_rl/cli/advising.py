"""The command that advises a player."""

import json
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vgc_rl.cli.advice_text import lineups_text, matchups_text
from vgc_rl.cli.advising_one import Matchup
from vgc_rl.cli.options import MAX_BATTLES, ConfigFile, Json, Mode, ModeOption, Overrides, Simulator
from vgc_rl.cli.spread_text import Row
from vgc_rl.coach.advice import Adviser, costs_by_pokemon
from vgc_rl.config import load_config
from vgc_rl.errors import UserError
from vgc_rl.evaluation.score import MatchScore
from vgc_rl.runtime.agent_names import find_player, ready_agent
from vgc_rl.runtime.context import RunContext, open_context
from vgc_rl.runtime.outputs import require_replaceable, write_output
from vgc_rl.teambuilding.lost_games import LostGames
from vgc_rl.teams.files import draw_fillings
from vgc_rl.teams.library import TeamLibrary
from vgc_rl.teams.realistic import roster_of

if TYPE_CHECKING:
    from vgc_rl.coach.scouting import Scouting

LINEUP_BATTLES = 1800
MATCHUP_BATTLES = 100
FIELD_TEAMS = 40
FILLINGS, FILLINGS_OF_SEVERAL = 200, 20

app = typer.Typer()


@app.command()
def advise(
    my_team: Annotated[Path, typer.Argument(help="Your team's file.")],
    their_team: Annotated[
        Path | None,
        typer.Argument(
            help="The opposing team, or a file or folder of several. Default: teams generated from "
            "the usage statistics."
        ),
    ] = None,
    their_games: Annotated[
        Path | None,
        typer.Option(help="The foe's past replays, to infer its team and usual lineups."),
    ] = None,
    side: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="The foe's name in those replays. Default: the player who is in most of them.",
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
            help=f"Number of battles. Default: {LINEUP_BATTLES} against one team (at least 225), "
            f"or {MATCHUP_BATTLES} against each of several.",
        ),
    ] = None,
    mode: ModeOption = Mode.SAMPLED,
    heat_map: Annotated[
        Path | None,
        typer.Option(help="Where to save the heat map of lineups. Default: advice.png in run_dir."),
    ] = None,
    as_json: Json = False,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Plan what to bring against one team, or find your best and worst matchups."""
    settings = load_config(config, overrides or ())
    require_replaceable(heat_map, "advise")
    if side and not their_games:
        raise UserError("--side goes with --their-games.")
    agent = agent or ready_agent(settings)
    with open_context(settings) as context:
        teams = context.teams
        mine, scouting = teams.load_one(my_team), None
        if their_games:
            from vgc_rl.coach.scouting import scout

            roster = roster_of(context.dex, teams.load_one(their_team)) if their_team else None
            scouting = scout(teams.usage, their_games, side, roster)
        opponents = _opponents(context, their_team, scouting)
        is_one = len(opponents) == 1
        spec = find_player(settings, context.dex, agent, mode)
        adviser = Adviser(settings, context.dispatcher, spec, mine, context.dex)
        if is_one:
            [(theirs, fillings)] = opponents.items()
            matchup = Matchup(context, agent, adviser, theirs, fillings, scouting)
            found, picture = matchup.advise(battles or LINEUP_BATTLES)
            path = heat_map or settings.run_dir / "advice.png"
            write_output(path, picture, "advise")
            found["heat_map"] = str(path)
        else:
            scores = adviser.matchups(opponents, battles or MATCHUP_BATTLES)
            found = _against_many(teams, scores, {t: adviser.lost[opponents[t][0]] for t in scores})
    found["rare_moves"] = [move._asdict() for move in adviser.move_use.rare()]
    text = lineups_text if is_one else matchups_text
    print(json.dumps(found) if as_json else text(found, agent))


def _opponents(
    context: RunContext, path: Path | None, scouting: "Scouting | None"
) -> dict[str, list[str]]:
    """Returns each opposing team, with random completions of whatever it leaves out."""
    if scouting and not path:
        text, rng = scouting.team(context.dex), context.config.rng("fillings")
        if not (
            drawn := draw_fillings(context.showdown, context.teams.team_usage, text, FILLINGS, rng)
        ):
            raise UserError("No legal team fits those games. Give the foe's team too.")
        return {Counter(drawn).most_common(1)[0][0]: drawn}
    if not path:
        return {team: [team] for team in context.teams.like_peoples(FIELD_TEAMS)}
    count = FILLINGS if len(context.teams.load(path)) == 1 else FILLINGS_OF_SEVERAL
    return context.teams.fillings(path, count, context.config.rng("fillings"))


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

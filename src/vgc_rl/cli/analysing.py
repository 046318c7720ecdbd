"""The command that analyses one position."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from vgc_rl.cli.options import ConfigFile, Json, JudgeName, MyTeam, Overrides, Side, TheirTeam
from vgc_rl.coach.judge import find_judge
from vgc_rl.coach.review.given_teams import GivenTeams
from vgc_rl.config import load_config
from vgc_rl.reporting.board import board
from vgc_rl.runtime.agent_names import ready_agent
from vgc_rl.runtime.context import open_context

MOST_CHOICES = 20

app = typer.Typer()


@app.command()
def analyse(
    position: Annotated[Path, typer.Argument(help="A position file, or a replay.")],
    turn: Annotated[
        int | None, typer.Option(min=1, help="The turn to analyse in a replay. Default: 1.")
    ] = None,
    choice: Annotated[
        list[str] | None,
        typer.Option(help='Rate this choice too, such as "Protect; Earthquake". May be repeated.'),
    ] = None,
    side: Side = None,
    my_team: MyTeam = None,
    their_team: TheirTeam = None,
    agent: JudgeName = None,
    as_json: Json = False,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Show the best choices in one position, and why they are best."""
    settings = load_config(config, overrides or ())
    if len(choice or ()) > MOST_CHOICES:
        raise typer.BadParameter(f"give at most {MOST_CHOICES}.", param_hint="--choice")
    from vgc_rl.coach.judgement_text import judgement_text
    from vgc_rl.coach.one_turn import judge_turn
    from vgc_rl.coach.opening import open_game
    from vgc_rl.coach.review.sets import sets_of

    with open_context(settings) as context:
        given = GivenTeams.read(context.teams, my_team, their_team)
        game, first = open_game(context.teams, position, side, given)
        judge = find_judge(settings, context.dex, agent or ready_agent(settings))
        judged = judge_turn(context, judge, game, turn or first, choice or ())
        sets = sets_of(game.teams[game.side], context.teams.usage)
    if as_json:
        print(json.dumps({"turn": turn or first, **asdict(judged)}))
    else:
        mine = [f"{each.ability} | {each.item} | {', '.join(each.moves)}" for each in sets]
        print(board(game.turn_to_play(turn or first).state, mine), end="\n\n")
        print(judgement_text(judged))

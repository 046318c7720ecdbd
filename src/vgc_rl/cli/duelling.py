"""The command with which a person battles an agent."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from vgc_rl.cli.options import (
    BATTLES,
    AgentName,
    AgentTeam,
    ConfigFile,
    Logs,
    Mode,
    ModeOption,
    Overrides,
    Side,
)
from vgc_rl.cli.terminal_player import Forfeit, TerminalPlayer
from vgc_rl.coach.judge import find_judge
from vgc_rl.coach.review.given_teams import GivenTeams
from vgc_rl.config.file import read_settings
from vgc_rl.errors import UserError
from vgc_rl.reporting.search_tally import SearchTally
from vgc_rl.runtime.agent_names import is_neural, ready_agent
from vgc_rl.runtime.context import open_context

app = typer.Typer()


@app.command()
def duel(
    agent: AgentName,
    my_team: Annotated[
        Path | None,
        typer.Option(
            help="Your team, or a folder to draw one from. Default: drawn from the setting `teams`."
        ),
    ] = None,
    team: AgentTeam = None,
    mode: ModeOption = Mode.MIXED,
    replay: Annotated[
        Path | None, typer.Option("--from", help="Start from this position file or replay.")
    ] = None,
    turn: Annotated[
        int | None,
        typer.Option(min=1, help="The turn of the --from replay to start at. Default: 1."),
    ] = None,
    side: Side = None,
    logs: Logs = BATTLES,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Battle an agent yourself, in the terminal, with hints."""
    given = read_settings(config, overrides or ())
    settings = given.config()
    if (turn or side) and not replay:
        raise UserError("--turn and --side go with --from.")
    from vgc_rl.coach import duel as stage
    from vgc_rl.coach.opening import open_game

    with open_context(settings) as context:
        if replay:
            teams = GivenTeams.read(context.teams, my_team, team, "--team")
            opened, first = open_game(context.teams, replay, side, teams)
            match = stage.resumed_match(opened, turn or first)
        else:
            match = stage.fresh_match(context, agent, my_team, team or given.team_flag())
        judge = agent if is_neural(agent) else ready_agent(settings)
        person = TerminalPlayer(
            lambda seat: stage.hint(context, find_judge(settings, context.dex, judge), seat)
        )
        try:
            with context.agent_on_all_cores(agent, mode) as opponent:
                game = stage.duel(context, match, person, opponent)
        except Forfeit:
            game = None
            print("\nYou forfeited.")
    if game:
        person.tell(game.seats[match.players.index(stage.YOU)])
        tally = SearchTally()
        tally.add(game.seats[match.players.index(stage.AGENT)].search_notes())
        for line in tally.describe():
            print(line)
        if game.error:
            raise typer.Exit(1)
    if person.seat and person.seat.steps[-1].turn > 1:
        path = stage.save_duel(logs, match, person.seat)
        words = ["vgc-rl", "review", path.as_posix(), "--side", stage.YOU]
        if my_team and my_team.is_file():
            words += ["--my-team", my_team.as_posix()]
        print(f"\nTo review this game: {shlex.join(words)}")

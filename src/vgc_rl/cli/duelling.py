"""The command with which a person battles an agent."""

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
from vgc_rl.coach.review.games import only_game_in
from vgc_rl.coach.review.replay import OpenedReplay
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
        Path | None, typer.Option(help="Your team, or a folder. Default: one from teams.")
    ] = None,
    team: AgentTeam = None,
    mode: ModeOption = Mode.GREEDY,
    replay: Annotated[
        Path | None, typer.Option("--from", help="Play on from a position in this replay.")
    ] = None,
    turn: Annotated[int | None, typer.Option(min=1, help="That position. Default: 1.")] = None,
    side: Side = None,
    logs: Logs = BATTLES,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Battle an agent yourself, in the terminal. ? gives a hint, and `review` reads the game."""
    given = read_settings(config, overrides or ())
    settings = given.config()
    if team if replay else (turn or side):
        raise UserError("--turn and --side go with --from, and --team does not.")
    from vgc_rl.coach import duel as stage

    with open_context(settings) as context:
        if replay:
            saved = only_game_in(replay)
            mine = context.teams.load_one(my_team) if my_team else None
            opened = OpenedReplay.of(saved.log, context.teams.usage, side, mine, to_play_on=True)
            match = stage.resumed_match(opened, turn or 1)
        else:
            match = stage.fresh_match(context, agent, my_team, team or given.team_flag())
        judge = agent if is_neural(agent) else ready_agent(settings)
        person = TerminalPlayer(
            lambda seat: stage.hint(context, find_judge(settings, context.dex, judge), seat)
        )
        try:
            with context.agent_on_all_cores(agent, mode is Mode.GREEDY) as opponent:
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
        print(f"\nTo see where it turned: vgc-rl review {path} --side {stage.YOU}")

"""The commands that put an agent before other players."""

import getpass
import json
import math
import os
from pathlib import Path
from typing import Annotated, Literal

import typer

from vgc_rl.cli.options import Agent, ConfigFile, Json, Mode, ModeOption, Overrides
from vgc_rl.config import to_id
from vgc_rl.config_file import load_config
from vgc_rl.errors import UserError
from vgc_rl.reporting.console import LOGGER

PASSWORD_VARIABLE = "VGC_RL_PASSWORD"

app = typer.Typer()

AgentTeam = Annotated[
    Path | None,
    typer.Option("--team", help="The agent's team, or a folder. Default: my_team, else teams."),
]


@app.command()
def play(
    agent: Agent,
    server: Annotated[str, typer.Option(metavar="HOST:PORT", help="Or a ws:// or wss:// address.")],
    username: Annotated[str, typer.Option(metavar="NAME")],
    accept: Annotated[bool, typer.Option("--accept", help="Accept challenges.")] = False,
    challenge: Annotated[str | None, typer.Option(metavar="USER", help="Challenge them.")] = None,
    ladder: Annotated[bool, typer.Option("--ladder", help="Play on the ladder.")] = False,
    matches: Annotated[
        int | None,
        typer.Option(
            "-n", "--battles", min=1, help="Battles or sets. Default: 1; --accept goes on."
        ),
    ] = None,
    concurrent: Annotated[int, typer.Option(min=1, help="The most to play at once.")] = 5,
    team: AgentTeam = None,
    sheets: Annotated[
        Literal["accept", "refuse", "ignore"] | None,
        typer.Option(help="The answer on open team sheets. Default: by open_team_sheets."),
    ] = None,
    timer: Annotated[bool, typer.Option(help="Start the timer, so that no foe can stall.")] = True,
    ask_password: Annotated[
        bool, typer.Option("--ask-password", help=f"Prompt for it, if not in {PASSWORD_VARIABLE}.")
    ] = False,
    login_server: Annotated[
        str | None, typer.Option(metavar="URL", help="Who checks it. Default: Showdown's own.")
    ] = None,
    patience: Annotated[
        int, typer.Option(min=1, help="Seconds to wait for a lost server or a challenged player.")
    ] = 120,
    mode: ModeOption = Mode.GREEDY,
    as_json: Json = False,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Put an agent on a Showdown server."""
    settings = load_config(config, overrides or ())
    if accept + ladder + (challenge is not None) != 1:
        raise UserError("Give exactly one of --accept, --challenge USER and --ladder.")
    if challenge is not None and not to_id(challenge):
        raise UserError(f"{challenge!r} is nobody's name.")
    import asyncio

    from vgc_rl.live.connection import Account, websocket_url
    from vgc_rl.live.matchmaker import Seeking
    from vgc_rl.live.player import LivePlayer
    from vgc_rl.live.room import Sheets
    from vgc_rl.stages.live_play import Tally, entries_of, local_agent
    from vgc_rl.stages.setting import open_setting

    password = os.environ.pop(PASSWORD_VARIABLE, None)  # No subprocess needs it.
    if ask_password and not password:
        password = getpass.getpass(f"Password for {username}: ")
    account = Account(websocket_url(server), username, password, login_server or Account.login_url)
    with open_setting(settings) as setting:
        chooser = local_agent(setting, agent, mode is Mode.GREEDY)
        teams = setting.load_teams(team or settings.my_team or settings.teams)
    entries = entries_of(setting, chooser, teams, Sheets(sheets) if sheets else None)
    seeking, tally = Seeking(settings.format, challenge, ladder, patience=patience), Tally()
    limit = matches or (math.inf if accept else 1)
    player = LivePlayer(account, seeking, setting.dex, entries, tally.add, limit, concurrent, timer)
    waits = " Waiting for challenges; Ctrl-C stops." * accept + " Searching." * ladder
    player.on_login = lambda: LOGGER.info(
        "Logged in as %s, for %s.%s", username, seeking.format, waits
    )
    try:
        asyncio.run(player.play())
    finally:
        score = tally.score
        if score.battles and as_json:
            print(json.dumps({"mode": mode.value, **score.as_json(), "abandoned": tally.abandoned}))
        elif score.battles:
            print(f"{score.describe(agent, 'its opponents')}.")
            if faults := score.invalid_choices + score.errors:
                print(f"The server had to choose for it {faults} times.")
            for line in score.search.describe():
                print(line)


@app.command()
def duel(
    agent: Agent,
    my_team: Annotated[
        Path | None, typer.Option(help="Your team, or a folder. Default: one from teams.")
    ] = None,
    team: AgentTeam = None,
    mode: ModeOption = Mode.GREEDY,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Battle an agent yourself, in the terminal."""
    settings = load_config(config, overrides or ())
    from vgc_rl.stages import duel as stage
    from vgc_rl.stages.live_play import local_agent
    from vgc_rl.stages.setting import open_setting

    with open_setting(settings) as setting:
        opponent = local_agent(setting, agent, mode is Mode.GREEDY)
        mine = setting.load_teams(my_team or settings.teams)
        theirs = setting.load_teams(team or settings.my_team or settings.teams)
        if not stage.duel(setting, opponent, mine, theirs):
            raise typer.Exit(1)

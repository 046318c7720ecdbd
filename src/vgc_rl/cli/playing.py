"""The command that puts an agent on a server."""

import asyncio
import getpass
import json
import math
import os
from typing import Annotated, Literal

import typer

from vgc_rl.cli.options import (
    BATTLES,
    MAX_BATTLES,
    AgentName,
    AgentTeam,
    ConfigFile,
    Json,
    Logs,
    Mode,
    ModeOption,
    Overrides,
)
from vgc_rl.config import to_id
from vgc_rl.config.file import read_settings
from vgc_rl.errors import UserError
from vgc_rl.live.entries import Sheets, draw_entries
from vgc_rl.live.matchmaker import Seeking
from vgc_rl.live.record import BattleRecord
from vgc_rl.live.room import Room
from vgc_rl.live.score import LiveScore
from vgc_rl.reporting.console import LOGGER
from vgc_rl.runtime.context import open_context
from vgc_rl.showdown.dex import require_vgc_format

PASSWORD_VARIABLE = "VGC_RL_PASSWORD"
SEARCH_SECONDS = 5.0
"""Default search time per decision. People take longer, and a VGC timer allows over 80 of these."""

app = typer.Typer()


@app.command()
def play(
    agent: AgentName,
    server: Annotated[
        str,
        typer.Option(
            metavar="HOST:PORT",
            help="The Showdown server, as HOST:PORT or a ws:// or wss:// address.",
        ),
    ],
    username: Annotated[str, typer.Option(metavar="NAME", help="The name to log in with.")],
    accept: Annotated[bool, typer.Option("--accept", help="Accept challenges.")] = False,
    challenge: Annotated[
        str | None, typer.Option(metavar="USER", help="Challenge this user.")
    ] = None,
    ladder: Annotated[bool, typer.Option("--ladder", help="Play on the ladder.")] = False,
    matches: Annotated[
        int | None,
        typer.Option(
            "-n",
            "--battles",
            min=1,
            max=MAX_BATTLES,
            help="Matches to play; a best-of-three counts as one. Default: 1, or no limit with "
            "--accept.",
        ),
    ] = None,
    concurrent: Annotated[int, typer.Option(min=1, help="The most matches to play at once.")] = 5,
    team: AgentTeam = None,
    sheets: Annotated[
        Literal["accept", "refuse", "ignore"] | None,
        typer.Option(
            help="How to answer an offer of open team sheets. Default: follow the setting "
            "`open_team_sheets`."
        ),
    ] = None,
    timer: Annotated[bool, typer.Option(help="Start the timer, so that no foe can stall.")] = True,
    ask_password: Annotated[
        bool,
        typer.Option(
            "--ask-password", help=f"Prompt for the password, unless {PASSWORD_VARIABLE} is set."
        ),
    ] = False,
    login_server: Annotated[
        str | None,
        typer.Option(
            metavar="URL", help="The server that checks the login. Default: Showdown's own."
        ),
    ] = None,
    patience: Annotated[
        int,
        typer.Option(
            min=1,
            help="Seconds to wait for a lost connection to return, or for a challenged player.",
        ),
    ] = 120,
    logs: Logs = BATTLES,
    mode: ModeOption = Mode.MIXED,
    as_json: Json = False,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Put an agent on a Showdown server."""
    given = read_settings(config, overrides or ())
    settings = given.config()
    if not (settings.search_outcomes or settings.search_seconds):
        settings = settings.model_copy(update={"search_seconds": SEARCH_SECONDS})
    if accept + ladder + (challenge is not None) != 1:
        raise UserError("Give exactly one of --accept, --challenge USER and --ladder.")
    if challenge is not None and not to_id(challenge):
        raise UserError(f"{challenge!r} is not a valid username.")
    from vgc_rl.live.connection import Account, websocket_url
    from vgc_rl.live.player import LivePlayer

    password = os.environ.pop(PASSWORD_VARIABLE, None)  # No subprocess needs it.
    if ask_password and not password:
        password = getpass.getpass(f"Password for {username}: ")
    account = Account(websocket_url(server), username, password, login_server or Account.login_url)
    with open_context(settings) as context:
        teams = context.teams_to_play(agent, team or given.team_flag())
        server_format = require_vgc_format(context.showdown, settings.format)
    seeking, tally = Seeking(server_format, challenge, ladder, patience=patience), LiveScore()
    record = BattleRecord(logs, settings.format, agent)

    def keep(room: Room) -> None:
        tally.add(room)
        record.add(room)

    limit = matches or (math.inf if accept else 1)
    waits = " Waiting for challenges; Ctrl-C stops." * accept + " Searching." * ladder
    try:
        # Search starts Showdown again.
        with context.showdown, context.agent_on_all_cores(agent, mode) as chooser:
            entries = draw_entries(
                chooser, teams, Sheets(sheets) if sheets else None, settings.open_team_sheets
            )
            player = LivePlayer(
                account, seeking, context.dex, entries, keep, limit, concurrent, timer
            )
            player.on_login = lambda: LOGGER.info(
                "Logged in as %s, for %s.%s", username, seeking.format, waits
            )
            asyncio.run(player.play())
    finally:
        score = tally.score
        if score.battles and as_json:
            print(json.dumps({"mode": mode.value, **score.as_json(), "abandoned": tally.abandoned}))
        elif score.battles:
            print(f"{score.describe(agent, 'its opponents')}. {record.describe()}")
            if faults := score.invalid_choices + score.errors:
                print(f"The server had to choose for it {faults} times.")
            for line in score.search.describe():
                print(line)

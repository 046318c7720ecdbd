"""The commands that review real games, and that fit the judge to their results."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from vgc_rl.cli.options import (
    AgentName,
    ConfigFile,
    Json,
    JudgeName,
    MyTeam,
    Overrides,
    Side,
    TheirTeam,
)
from vgc_rl.coach.review.games import LEAST_GAMES, MAX_GAMES, Batch, games_in
from vgc_rl.coach.review.given_teams import GivenTeams
from vgc_rl.config import load_config
from vgc_rl.runtime.agent_names import ready_agent
from vgc_rl.runtime.context import open_context
from vgc_rl.runtime.outputs import require_replaceable

app = typer.Typer()


@app.command()
def review(
    replay: Annotated[Path, typer.Argument(help="A replay file, or a folder of them.")],
    side: Side = None,
    my_team: MyTeam = None,
    their_team: TheirTeam = None,
    agent: JudgeName = None,
    out: Annotated[
        Path | None, typer.Option(help="Where to save the page. Default: reviews/REPLAY.html.")
    ] = None,
    as_json: Json = False,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Write a page that shows where a game was won or lost, and why."""
    settings = load_config(config, overrides or ())
    require_replaceable(out, "review")
    saved = games_in(replay)
    settings = settings.model_copy(update={"num_envs": min(settings.num_envs, len(saved))})
    with open_context(settings) as context:
        context.dispatcher.warm_up(settings, with_torch=True)
        from vgc_rl.coach.review.pages import review_games  # torch loads while the workers start.

        teams = GivenTeams.read(context.teams, my_team, their_team)
        batch = Batch.of(context.dex, replay, saved)
        found = review_games(context, batch, side, teams, agent or ready_agent(settings), out)
    print(json.dumps(found) if as_json else _text(found))


@app.command()
def calibrate(
    agent: AgentName,
    replays: Annotated[Path, typer.Argument(help="A file or a folder of people's games.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to export the fitted agent.")],
    games: Annotated[
        int,
        typer.Option(
            "-n", "--games", min=LEAST_GAMES, max=MAX_GAMES, help="The most games to use."
        ),
    ] = 400,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Fit an agent's win chances to the results of people's games, for use in reviews."""
    settings = load_config(config, overrides or ())
    from vgc_rl.coach.calibrating import export_calibrated

    with open_context(settings) as context:
        fit = export_calibrated(context, agent, games_in(replays, first=games), out)
    print(f"Fitted to {fit.games:,} games. To judge by it: vgc-rl review REPLAY --agent {out}")


def _text(found: dict[str, Any]) -> str:
    if "reviews" in found:
        skipped = f" {found['skipped']} more could not be reviewed." if found["skipped"] else ""
        return f"{found['wins']} won of {found['games']}.{skipped}\n\n{found['page']}"
    result = f"{found['player']!r} {found['result']} against {found['opponent']!r}."
    lines = [f"{result} {found['early_end']}".strip()]
    lines += [f"Turn {point['turn']}: {point['text']}" for point in found["turning_points"]]
    return "\n".join([*lines, "", found["page"]])

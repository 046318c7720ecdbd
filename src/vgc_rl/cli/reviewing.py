"""The command that reviews real games."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from vgc_rl.cli.options import ConfigFile, Json, Overrides, Side
from vgc_rl.config import load_config
from vgc_rl.runtime.agent_names import ready_agent
from vgc_rl.runtime.archive import require_replaceable
from vgc_rl.runtime.context import open_context

app = typer.Typer()


@app.command()
def review(
    replay: Annotated[Path, typer.Argument(help="A replay of any kind, or a folder of them.")],
    side: Side = None,
    my_team: Annotated[
        Path | None, typer.Option(help="Your team's paste, for its true sets and stats.")
    ] = None,
    agent: Annotated[
        str | None,
        typer.Option(help="The judge. Default: pretrained or, outside Reg M-B, any latest."),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Default: reviews/REPLAY.html.")] = None,
    as_json: Json = False,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Write a page on where a game was won or lost: by choice, by the read, or by the dice."""
    settings = load_config(config, overrides or ())
    from vgc_rl.coach.review.pages import games_in, review_games

    logs = games_in(replay)
    page = out or Path("reviews", f"{replay.resolve().stem}.html")
    require_replaceable(page, ".html", spare=replay)
    settings = settings.model_copy(update={"num_envs": min(settings.num_envs, len(logs))})
    with open_context(settings) as context:
        context.dispatcher.warm_up(settings, with_torch=True)
        team = context.teams.load_one(my_team) if my_team else None
        found = review_games(context, logs, side, team, agent or ready_agent(settings), page)
    print(json.dumps(found) if as_json else _text(found))


def _text(found: dict[str, Any]) -> str:
    if "reviews" in found:
        return f"{found['wins']} won of {found['games']}.\n\n{found['page']}"
    lines = [f"{found['player']!r} {found['result']} against {found['opponent']!r}."]
    lines += [f"Turn {point['turn']}: {point['text']}" for point in found["turning_points"]]
    return "\n".join([*lines, "", found["page"]])

"""The command that reviews real games."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from vgc_rl.cli.options import ConfigFile, Json, Overrides, Side
from vgc_rl.coach.review.games import Batch, games_in
from vgc_rl.config import load_config
from vgc_rl.runtime.agent_names import ready_agent
from vgc_rl.runtime.context import open_context
from vgc_rl.runtime.outputs import require_replaceable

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
    require_replaceable(out, "review")
    saved = games_in(replay)
    settings = settings.model_copy(update={"num_envs": min(settings.num_envs, len(saved))})
    with open_context(settings) as context:
        context.dispatcher.warm_up(settings, with_torch=True)
        from vgc_rl.coach.review.pages import review_games  # torch loads while the workers start.

        team = context.teams.load_one(my_team) if my_team else None
        batch = Batch.of(context.dex, replay, saved)
        found = review_games(context, batch, side, team, agent or ready_agent(settings), out)
    print(json.dumps(found) if as_json else _text(found))


def _text(found: dict[str, Any]) -> str:
    if "reviews" in found:
        skipped = f" {found['skipped']} more could not be reviewed." if found["skipped"] else ""
        return f"{found['wins']} won of {found['games']}.{skipped}\n\n{found['page']}"
    result = f"{found['player']!r} {found['result']} against {found['opponent']!r}."
    lines = [f"{result} {found['early_end']}".strip()]
    lines += [f"Turn {point['turn']}: {point['text']}" for point in found["turning_points"]]
    return "\n".join([*lines, "", found["page"]])

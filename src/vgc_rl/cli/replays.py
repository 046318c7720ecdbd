"""`vgc-rl replays`."""

import itertools
import json
from pathlib import Path
from typing import Annotated

import typer

from vgc_rl import human_games
from vgc_rl.cli.options import AgentName, ConfigFile, Json, Overrides
from vgc_rl.config import load_config, to_id
from vgc_rl.errors import UserError
from vgc_rl.replays.human import fetching
from vgc_rl.replays.human.games import ANOTHER_FORMAT
from vgc_rl.replays.human.site import SITE, ReplaySite
from vgc_rl.replays.shards import HUMAN
from vgc_rl.reporting.console import progress_bar
from vgc_rl.runtime.context import open_context

app = typer.Typer(help="Download, import and learn from people's games.", no_args_is_help=True)

_PATHS = typer.Argument(metavar="PATH...", help="Replays, or folders of them.")
Paths = Annotated[list[Path], _PATHS]
MinRating = Annotated[
    int | None,
    typer.Option(
        min=0, metavar="N", help="Use only games in which both players are rated at least N."
    ),
]


@app.command("import")
def import_games(
    paths: Paths,
    min_rating: MinRating = None,
    as_json: Json = False,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Add people's games to the replays that `seed-pool` and `run` clone."""
    settings = load_config(config, overrides or ())
    with open_context(settings) as context:
        reading = human_games.import_games(context, paths, min_rating)
    labels = reading.labels
    if as_json:
        counts = {"games": reading.games, "imported": reading.used, "skipped": reading.skipped}
        decisions = {kind: labels[kind] for kind in ("full", "partial", "none")}
        print(json.dumps(counts | {"labels": decisions}))
        return
    print(f"Imported {reading.used:,} of {reading.games:,} games to {settings.replay_dir / HUMAN}.")
    if total := labels.total():
        print(
            f"Of their {total:,} decisions, {labels['full'] / total:.0%} are known in full and "
            f"{labels['partial'] / total:.0%} in part. `vgc-rl seed-pool` clones them."
        )
    if reading.skipped:
        print(f"Skipped: {reading.reasons()}.")
    if reading.skipped[ANOTHER_FORMAT]:
        print(f"The format here is {settings.base_format}; --set format=ID changes it.")


@app.command()
def fetch(
    format_name: Annotated[
        str, typer.Argument(metavar="FORMAT", help="The format's id on the replay site.")
    ],
    count: Annotated[
        int,
        typer.Option("-n", "--count", min=1, max=fetching.MAX_REPLAYS, help="Number of replays."),
    ] = 100,
    min_rating: MinRating = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "-o",
            "--output",
            metavar="DIR",
            help="The folder to save replays in. Default: downloads/FORMAT.",
        ),
    ] = None,
    site: Annotated[str, typer.Option(metavar="URL", help="The replay site.")] = SITE,
) -> None:
    """Download a format's newest public replays, at one a second."""
    if not (format_id := to_id(format_name)):
        raise UserError(f"{format_name!r} is not a format.")
    folder = output or Path("downloads", format_id)
    fetched = fetching.fetch(ReplaySite(site), format_id, folder, min_rating or 0)
    held = new = 0
    with progress_bar("Fetching", count, " replays") as bar:
        for is_new in itertools.islice(fetched, count):
            held, new = held + 1, new + is_new
            bar.update()
    if not held:
        rated = f" rated {min_rating} or more" if min_rating else ""
        raise UserError(f"{site} has no replay of {format_id}{rated}.")
    print(f"{folder} has the newest {held:,} replays; {new:,} of them are new.")
    print(f"`vgc-rl replays import {folder}` imports them.")


@app.command()
def score(
    agent: AgentName,
    paths: Paths,
    min_rating: MinRating = None,
    as_json: Json = False,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Measure how well a network predicts people's choices and results."""
    with open_context(load_config(config, overrides or ())) as context:
        reading, figures = human_games.score_agent(context, agent, paths, min_rating)
    if as_json:
        print(json.dumps({"games": reading.used, "skipped": reading.skipped, **figures}))
        return
    print(f"{agent}, on {reading.used:,} games:")
    lines = {
        "turns": "Its top choice fits the log on {agreement:.1%} of {turns:,} turns; the "
        "log-likelihood is {log_likelihood:.3f} a turn.",
        "previews": "Its lineup fits the log at {preview_agreement:.1%} of {previews:,} previews.",
        "positions": "Its value picks the winner in {value_accuracy:.1%} of {positions:,} "
        "positions (Brier {brier:.3f}); counting HP gets {hp_accuracy:.1%}.",
    }
    print("\n".join(line.format(**figures) for count, line in lines.items() if figures[count]))


@app.command()
def teams(
    paths: Paths,
    min_rating: MinRating = None,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Print the legal teams seen on open sheets, packed, with stat points drawn for each."""
    with open_context(load_config(config, overrides or ())) as context:
        for packed in human_games.sheet_teams(context, paths, min_rating):
            print(packed)


@app.command()
def usage(
    paths: Annotated[list[Path] | None, _PATHS] = None,
    team_paths: Annotated[
        list[Path] | None,
        typer.Option(
            "--teams",
            metavar="PATH",
            help="Also count the teams in this file or folder; may be repeated.",
        ),
    ] = None,
    min_rating: MinRating = None,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Print usage statistics, to save in a file for the setting `usage`."""
    with open_context(load_config(config, overrides or ())) as context:
        counted = human_games.count_usage(context, paths or (), team_paths or (), min_rating)
    print(counted.to_text(), end="")

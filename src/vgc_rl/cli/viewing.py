"""The commands that write pages."""

from pathlib import Path
from typing import Annotated

import typer

from vgc_rl.cli.options import (
    AGENT_HELP,
    MAX_BATTLES,
    ConfigFile,
    Mode,
    ModeOption,
    Overrides,
    TeamA,
    TeamB,
)
from vgc_rl.coach.watch import Fixture, watch_fresh, watch_recorded
from vgc_rl.config import load_config
from vgc_rl.config.file import read_settings
from vgc_rl.errors import UserError
from vgc_rl.runtime.context import open_context
from vgc_rl.runtime.outputs import require_replaceable, write_output

app = typer.Typer()


@app.command()
def watch(
    a: Annotated[
        str, typer.Argument(help=f"A replay shard (.jsonl.gz), or an agent. {AGENT_HELP}")
    ] = "latest",
    b: Annotated[
        str | None, typer.Argument(help="Agent A's opponent. Default: fuzzy_heuristic.")
    ] = None,
    battle: Annotated[
        int | None,
        typer.Option(
            min=1,
            help="Which battle of the shard to show (default: 1), or the seed of a new battle "
            "(default: random).",
        ),
    ] = None,
    judge: Annotated[
        str | None,
        typer.Option(
            metavar="AGENT",
            help="The neural agent whose predictions are shown. Default: A if it is neural, or "
            "else latest.",
        ),
    ] = None,
    team_a: TeamA = None,
    team_b: TeamB = None,
    mode: ModeOption = Mode.GREEDY,
    out: Annotated[
        Path | None,
        typer.Option(help="Where to save the page. Default: a file in run_dir/watched."),
    ] = None,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Write a replay page of a new or a recorded battle, with the agent's predictions."""
    settings = load_config(config, overrides or ())
    require_replaceable(out, "watch")
    if a.endswith(".gz"):
        if b or team_a or team_b:
            raise UserError("A recorded battle has its own opponent and teams.")
        print(watch_recorded(settings, Path(a), battle or 1, judge, out))
    else:
        fixture = Fixture(a, b or "fuzzy_heuristic", mode, team_a, team_b)
        print(watch_fresh(settings, fixture, battle, judge, out))


@app.command()
def report(
    name: Annotated[
        str | None,
        typer.Option(metavar="RUN", help="Report on this forked run instead of the main one."),
    ] = None,
    battles: Annotated[
        int,
        typer.Option(
            "-n",
            "--battles",
            min=2,
            max=MAX_BATTLES,
            help="Battles for each team, and for each pairing in the pool.",
        ),
    ] = 60,
    out: Annotated[
        Path | None, typer.Option(help="Where to save the page. Default: report.html in run_dir.")
    ] = None,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Write one page on a run: its verdict, curves, pool, teams, habits, speed and health."""
    given = read_settings(config, overrides or ())
    require_replaceable(out, "report")
    from vgc_rl import run_report as stage
    from vgc_rl.reporting.report_page import report_page
    from vgc_rl.training.remembered import settings_of_run

    settings = settings_of_run(given, name, quiet=True).config
    with open_context(settings) as context:
        facts = stage.gather(context, given, name, battles)
    path = out or settings.run_dir / "report.html"
    write_output(path, report_page(facts).encode(), "report")
    print(path)

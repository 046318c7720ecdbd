"""The commands that record, clone and train."""

import contextlib
import json
import math
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

import typer

from vgc_rl.agents.roster import TEACHERS
from vgc_rl.cli.options import AGENT_HELP, MINUTES, Battles, ConfigFile, Fresh, Json, Overrides
from vgc_rl.config import load_config
from vgc_rl.config.file import GivenSettings, read_settings
from vgc_rl.errors import DivergedError
from vgc_rl.runtime.context import open_context
from vgc_rl.training.replay_gen import record
from vgc_rl.training.teachers import Teacher

if TYPE_CHECKING:
    from vgc_rl.launch import Run

app = typer.Typer()


@app.command()
def run(
    minutes: Annotated[float, MINUTES] = 15,
    fresh: Fresh = False,
    as_json: Json = False,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Record, clone and train in the time given, and say what the agent gained."""
    started = time.monotonic()
    given = read_settings(config, overrides or ())
    given.config()  # Report a bad setting before the slow import of torch.
    from vgc_rl.launch import open_run
    from vgc_rl.training.pipeline import final_score

    with open_run(given, fresh) as run, _ending_with_verdict(run, given, as_json) as more:
        run.all_stages(started, minutes)
        score, in_words = final_score(run.context, minutes)
        more["final_score"] = score.as_json()
        if not as_json:
            print(in_words)


@app.command()
def replay_gen(
    battles: Battles = 1000,
    teacher: Annotated[
        str | None,
        typer.Option(metavar="AGENT", help=f"Record only this agent. {AGENT_HELP}"),
    ] = None,
    server: Annotated[
        str | None,
        typer.Option(metavar="HOST:PORT", help="Play the battles on this running Showdown server."),
    ] = None,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Record N more battles of each scripted teacher, or of any one agent."""
    settings = load_config(config, overrides or ())
    with open_context(settings) as context:
        for name in TEACHERS if teacher is None else [teacher]:
            found = Teacher.named(settings, context.dex, name)
            recorded = record(context, found, battles, server=server)
            print(f"Added {recorded:,} battles to {settings.replay_dir / found.name}.")


@app.command()
def seed_pool(
    start: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="AGENT",
            help="Initialise each neural teacher's clone with this agent's weights.",
        ),
    ] = None,
    fresh: Fresh = False,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Clone each teacher from its replays into the pool."""
    settings = load_config(config, overrides or ())
    from vgc_rl.training import seed_pool as stage

    with open_context(settings) as context:
        stage.seed_pool(context, fresh, start)


@app.command()
def train(
    minutes: Annotated[float | None, MINUTES] = None,
    start: Annotated[
        str | None,
        typer.Option("--from", metavar="AGENT", help="Fine-tune this agent, in a run of its own."),
    ] = None,
    exploit: Annotated[
        str | None,
        typer.Option(metavar="AGENT", help="Learn to beat this frozen agent, in a run of its own."),
    ] = None,
    name: Annotated[
        str | None,
        typer.Option(metavar="RUN", help="The name of the run that --from or --exploit starts."),
    ] = None,
    fresh: Fresh = False,
    forget_missing: Annotated[
        bool,
        typer.Option(
            "--forget-missing", help="Resume without any pool members whose files are missing."
        ),
    ] = False,
    as_json: Json = False,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Train by PPO self-play. Ctrl-C saves, and the same command resumes."""
    deadline = time.monotonic() + 60 * (minutes or math.inf)
    given = read_settings(config, overrides or ())
    given.config()  # Report a bad setting before the slow import of torch.
    from vgc_rl.launch import open_run
    from vgc_rl.training.forked_runs import ForkedRun, exploit_report

    fork = ForkedRun(start, exploit, name)
    with open_run(given, fresh, fork) as run, _ending_with_verdict(run, given, as_json):
        run.ppo(deadline, forget_missing)
        for line in exploit_report(run.context):
            print(line, file=sys.stderr if as_json else sys.stdout)


@contextlib.contextmanager
def _ending_with_verdict(
    run: "Run", given: GivenSettings, as_json: bool
) -> Iterator[dict[str, Any]]:
    """Prints the run's verdict when the block ends, even after Ctrl-C or divergence.

    Ctrl-C is the usual way to end `train`. The block may add JSON fields to the yielded dict.
    """
    from vgc_rl.runtime.checkpoints import load_latest
    from vgc_rl.training.summary import RunSummary

    def print_verdict(has_diverged: bool = False) -> None:
        if (checkpoint := load_latest(run.context.config)) and checkpoint.training:
            summary = RunSummary.of(run.context.config, given, run.name, checkpoint)
            summary = replace(summary, has_diverged=has_diverged)
            in_words = "\n".join(summary.sentences())
            print(json.dumps(summary.as_json() | more) if as_json else in_words, flush=True)

    more: dict[str, Any] = {}
    try:
        yield more
    except (KeyboardInterrupt, DivergedError) as stop:
        print_verdict(has_diverged=isinstance(stop, DivergedError))
        raise
    print_verdict()

"""The commands that record, clone and train."""

import contextlib
import json
import math
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any

import typer

from vgc_rl.agents.roster import TEACHERS
from vgc_rl.cli.options import AGENT_HELP, MINUTES, Battles, ConfigFile, Fresh, Json, Overrides
from vgc_rl.config import Config, load_config
from vgc_rl.config.file import GivenSettings, read_settings
from vgc_rl.errors import DivergedError
from vgc_rl.runtime.context import open_context
from vgc_rl.training.replay_gen import record
from vgc_rl.training.teachers import Teacher

app = typer.Typer()


@app.command()
def run(
    minutes: Annotated[float, MINUTES] = 15,
    fresh: Fresh = False,
    as_json: Json = False,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Record, clone and train within the budget, then give a verdict. Run again, it trains on."""
    started = time.monotonic()
    given = read_settings(config, overrides or ())
    given.config()  # A bad setting should not have to wait for torch.
    from vgc_rl.sharing.export import publish_latest
    from vgc_rl.training import pipeline
    from vgc_rl.training.remembered import settings_of_run

    settings, files = settings_of_run(given, fresh=fresh)
    with (
        open_context(settings) as context,
        _ending_with_verdict(settings, given, None, as_json) as more,
    ):
        if pipeline.run(context, started, minutes, fresh, files):
            publish_latest(context)
        score, in_words = pipeline.final_score(context, minutes)
        more["final_score"] = score.as_json()
        if not as_json:
            print(in_words)


@app.command()
def replay_gen(
    battles: Battles = 1000,
    teacher: Annotated[
        str | None,
        typer.Option(metavar="AGENT", help=f"Record this agent alone: {AGENT_HELP}"),
    ] = None,
    server: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Play them on this running server.")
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
def seed_pool(fresh: Fresh = False, config: ConfigFile = None, overrides: Overrides = None) -> None:
    """Clone each teacher from its replays into the pool."""
    settings = load_config(config, overrides or ())
    from vgc_rl.training import seed_pool as stage

    with open_context(settings) as context:
        stage.seed_pool(context, fresh)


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
    name: Annotated[str | None, typer.Option(metavar="RUN", help="What to call that run.")] = None,
    fresh: Fresh = False,
    forget_missing: Annotated[
        bool, typer.Option("--forget-missing", help="Go on without the pool's missing members.")
    ] = False,
    as_json: Json = False,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Train by PPO self-play, from the checkpoint or else the clone. Ctrl-C saves and stops."""
    deadline = time.monotonic() + 60 * (minutes or math.inf)
    given = read_settings(config, overrides or ())
    as_given = given.config()
    from vgc_rl.sharing.export import publish_latest
    from vgc_rl.training import forked_runs, train_loop
    from vgc_rl.training.remembered import settings_of_run

    fork = forked_runs.ForkedRun(start, exploit, name)
    name = None if (start, exploit, name) == (None, None, None) else fork.run_name(as_given)
    settings, files = settings_of_run(given, name, fresh)
    with open_context(settings) as context:
        if name is not None:
            settings = forked_runs.open_forked_run(settings, given, context.dex, fork, fresh)
            context, fresh = context.for_run(settings), False
        with _ending_with_verdict(settings, given, name, as_json):
            if train_loop.train(
                context, deadline, fresh, forget_missing=forget_missing, config_files=files
            ):
                publish_latest(context)
            for line in forked_runs.exploit_report(context):
                print(line, file=sys.stderr if as_json else sys.stdout)


@contextlib.contextmanager
def _ending_with_verdict(
    config: Config, given: GivenSettings, name: str | None, as_json: bool
) -> Iterator[dict[str, Any]]:
    """Ctrl-C is the usual end of `train`, so it gets one too. The block may add JSON fields."""
    from vgc_rl.runtime.checkpoints import load_latest
    from vgc_rl.training.summary import RunSummary

    def print_verdict(has_diverged: bool = False) -> None:
        if (checkpoint := load_latest(config)) and checkpoint.training:
            summary = RunSummary.of(config, given, name, checkpoint)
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

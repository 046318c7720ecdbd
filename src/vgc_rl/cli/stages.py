"""The commands that record, clone and train."""

import math
import time
from typing import Annotated

import typer

from vgc_rl.agents.roster import TEACHERS, YARDSTICK
from vgc_rl.cli.judging import print_evaluation
from vgc_rl.cli.options import MINUTES, Battles, ConfigFile, Fresh, Mode, Overrides
from vgc_rl.config import load_config
from vgc_rl.runtime.context import open_context
from vgc_rl.training.replay_gen import record

app = typer.Typer()


@app.command()
def run(
    minutes: Annotated[float, MINUTES] = 15,
    fresh: Fresh = False,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Record, clone and train within the budget, then evaluate. Run again, it trains on."""
    started = time.monotonic()
    settings = load_config(config, overrides or ())
    from vgc_rl.training import pipeline

    with open_context(settings) as context:
        battles = 2 * max(10, min(250, round(20 * minutes)))
        _ = context.teams.evaluation  # A bad team must show now, not after the training.
        pipeline.run(context, started, minutes, fresh)
        mode = Mode(settings.eval_mode)
        print_evaluation(context, "latest", YARDSTICK, battles, mode, settings.my_team)


@app.command()
def replay_gen(
    battles: Battles = 1000,
    server: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Play them on this running server.")
    ] = None,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Record N more battles of each teacher."""
    settings = load_config(config, overrides or ())
    with open_context(settings) as context:
        for teacher in TEACHERS:
            recorded = record(context, teacher, battles, server=server)
            print(f"Added {recorded:,} battles to {settings.replay_dir / teacher}.")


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
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Train by PPO self-play, from the checkpoint or else the clone. Ctrl-C saves and stops."""
    deadline = time.monotonic() + 60 * (minutes or math.inf)
    settings = load_config(config, overrides or ())
    from vgc_rl.training import forked_runs, train_loop

    with open_context(settings) as context:
        if (start, exploit, name) == (None, None, None):
            train_loop.train(context, deadline, fresh, forget_missing=forget_missing)
            return
        fork = forked_runs.ForkedRun(start, exploit, name)
        forked = context.for_run(forked_runs.open_forked_run(settings, context.dex, fork, fresh))
        train_loop.train(forked, deadline, forget_missing=forget_missing)
        for line in forked_runs.exploit_report(forked):
            print(line)

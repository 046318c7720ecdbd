"""The commands that record, clone and train."""

import math
import time
from typing import Annotated

import typer

from vgc_rl.cli.judging import print_evaluation
from vgc_rl.cli.options import MINUTES, Battles, ConfigFile, Fresh, Mode, Overrides
from vgc_rl.config_file import load_config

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
    from vgc_rl.agents.roster import YARDSTICK
    from vgc_rl.stages import pipeline
    from vgc_rl.stages.setting import open_setting

    with open_setting(settings) as setting:
        battles = 2 * max(10, min(250, round(20 * minutes)))
        _ = setting.eval_teams  # A bad team must show now, not after the training.
        pipeline.run(setting, started, minutes, fresh)
        mode = Mode(settings.eval_mode)
        print_evaluation(setting, "latest", YARDSTICK, battles, mode, settings.my_team)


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
    from vgc_rl.agents.roster import TEACHERS
    from vgc_rl.stages.replay_gen import record
    from vgc_rl.stages.setting import open_setting

    with open_setting(settings) as setting:
        for teacher in TEACHERS:
            recorded = record(setting, teacher, battles, server=server)
            print(f"Added {recorded:,} battles to {settings.replay_dir / teacher}.")


@app.command()
def seed_pool(fresh: Fresh = False, config: ConfigFile = None, overrides: Overrides = None) -> None:
    """Clone each teacher from its replays into the pool."""
    settings = load_config(config, overrides or ())
    from vgc_rl.stages import seed_pool as stage
    from vgc_rl.stages.setting import open_setting

    with open_setting(settings) as setting:
        stage.seed_pool(setting, fresh)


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
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Train by PPO self-play, from the checkpoint or else the seed. Ctrl-C saves and stops."""
    deadline = time.monotonic() + 60 * (minutes or math.inf)
    settings = load_config(config, overrides or ())
    from vgc_rl.stages import offshoots, train_loop
    from vgc_rl.stages.setting import open_setting

    with open_setting(settings) as setting:
        if (start, exploit, name) == (None, None, None):
            train_loop.train(setting, deadline, fresh)
            return
        offshoots.open_offshoot(setting, offshoots.Offshoot(start, exploit, name), fresh)
        train_loop.train(setting, deadline)
        for line in offshoots.exploit_report(setting):
            print(line)

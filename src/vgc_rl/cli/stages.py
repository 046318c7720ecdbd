"""The commands that record, clone, train and evaluate."""

import json
import math
import time
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from vgc_rl.cli.options import MINUTES, Battles, ConfigFile, Fresh, Json, Overrides
from vgc_rl.config_file import load_config

if TYPE_CHECKING:
    from vgc_rl.stages.setting import Setting

app = typer.Typer()

Agent = Annotated[
    str,
    typer.Argument(
        help="random, max_base_power, simple_heuristic, simple_heuristic_mega, fuzzy_heuristic, "
        "latest, or a checkpoint's path."
    ),
]


class Mode(StrEnum):
    GREEDY = "greedy"
    SAMPLED = "sampled"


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
        _evaluate(setting, "latest", YARDSTICK, battles, Mode.GREEDY, as_json=False)


@app.command()
def replay_gen(
    battles: Battles = 1000, config: ConfigFile = None, overrides: Overrides = None
) -> None:
    """Record N more battles of each teacher."""
    settings = load_config(config, overrides or ())
    from vgc_rl.agents.roster import TEACHERS
    from vgc_rl.stages.replay_gen import record
    from vgc_rl.stages.setting import open_setting

    with open_setting(settings) as setting:
        for teacher in TEACHERS:
            recorded = record(setting, teacher, battles)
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
    fresh: Fresh = False,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Train by PPO self-play, from the checkpoint or else the seed. Ctrl-C saves and stops."""
    deadline = time.monotonic() + 60 * (minutes or math.inf)
    settings = load_config(config, overrides or ())
    from vgc_rl.stages import train_loop
    from vgc_rl.stages.setting import open_setting

    with open_setting(settings) as setting:
        train_loop.train(setting, deadline, fresh)


@app.command("eval")
def evaluate(
    a: Agent,
    b: Agent,
    battles: Battles = 200,
    mode: Annotated[Mode, typer.Option(help="How neural agents choose.")] = Mode.GREEDY,
    as_json: Json = False,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Play A against B, in pairs of battles with teams and seats swapped."""
    settings = load_config(config, overrides or ())
    from vgc_rl.stages.setting import open_setting

    with open_setting(settings) as setting:
        _evaluate(setting, a, b, battles, mode, as_json)


def _evaluate(setting: "Setting", a: str, b: str, battles: int, mode: Mode, as_json: bool) -> None:
    from vgc_rl.stages import evaluation

    score = evaluation.evaluate(setting, a, b, battles, greedy=mode is Mode.GREEDY)
    result = {"mode": mode.value, **score.as_json()}
    if as_json:
        print(json.dumps(result))
        return
    low, high = result["ci95"]
    teams = setting.config.eval_teams or setting.config.teams or "the bundled teams"
    print(
        f"{a} wins {score.win_rate:.1%} against {b} (95% interval {low:.1%} to {high:.1%}): "
        f"{score.wins} wins, {score.losses} losses and {score.ties} ties on {teams}."
    )
    if score.errors:
        print(f"{score.errors} more battles failed, and are not counted.")

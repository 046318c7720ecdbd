"""Loading, evaluating and training from Python. No call exits, or leaves a process behind."""

import contextlib
import math
import numbers
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vgc_rl.config import Config
from vgc_rl.config.cores import let_idle_threads_sleep
from vgc_rl.config.file import GivenSettings, read_settings
from vgc_rl.errors import RunError, UserError
from vgc_rl.evaluation.matches import Pairing, play_pairing
from vgc_rl.runtime.context import RunContext, open_context
from vgc_rl.runtime.loaded_agent import Agent, AgentOrName, Mode, load, spec_of

PathOrText = str | os.PathLike[str]


@dataclass(frozen=True)
class Score:
    """The fields of `vgc-rl eval --json`, from the first agent's side."""

    mode: Mode
    battles: int
    wins: int
    losses: int
    ties: int
    invalid_choices: int
    errors: int
    win_rate: float
    ci95: tuple[float, float]
    search: dict[str, Any] | None = None


def load_agent(name: PathOrText, config: Config | PathOrText | None = None) -> Agent:
    """The agent that a command would take `name` for, such as `pretrained` or `search:latest`.

    `config` is a `Config` or a config file. Without one the defaults hold, and `.ppoconfig` is not
    read.
    """
    with _opened(config) as context:
        return load(name, context.config, context.dex)


def evaluate(
    agent: AgentOrName,
    opponent: AgentOrName,
    battles: int = 200,
    *,
    config: Config | PathOrText | None = None,
    mode: Mode = "greedy",
    team_a: PathOrText | None = None,
    team_b: PathOrText | None = None,
) -> Score:
    """Play the battles that `vgc-rl eval` would. `config` defaults to a loaded agent's own."""
    if not isinstance(battles, numbers.Integral) or battles < 1:
        raise UserError(f"battles must be a whole number above 0, not {battles!r:.80}.")
    if config is None:
        config = next((one.config for one in (agent, opponent) if isinstance(one, Agent)), None)
    with _opened(config) as context:
        a, b = (load(each, context.config, context.dex) for each in (agent, opponent))
        path_a, path_b = (Path(path).expanduser() if path else None for path in (team_a, team_b))
        pairing = Pairing.of(spec_of(a, mode), spec_of(b, mode), context.teams, path_a, path_b)
        title = f"{a.name} against {b.name}"
        score = play_pairing(context.config, context.dispatcher, pairing, int(battles), title)
    return Score(mode, **score.as_json())


def train(
    config: Config | PathOrText | None = None, minutes: float = 15, *, fresh: bool = False
) -> Agent:
    """Record, clone and train as `vgc-rl run` does, and return `latest`. Called again, it goes on.

    It ends after `minutes`, or sooner at the config's `num_episodes` or `max_decisions`. A run that
    goes on keeps the settings that `config` does not change.
    """
    if not isinstance(minutes, numbers.Real) or not 0 < minutes < math.inf:
        raise UserError(f"minutes must be a number above 0, not {minutes!r:.80}.")
    started = time.monotonic()
    let_idle_threads_sleep()
    from vgc_rl.sharing.export import publish_latest
    from vgc_rl.training import pipeline
    from vgc_rl.training.remembered import settings_of_run

    settings, files = settings_of_run(_given(config), fresh=fresh)
    with _opened(settings) as context:
        if pipeline.run(context, started, minutes, fresh, files):
            publish_latest(context)
        return load("latest", context.config, context.dex)


def _given(config: Config | PathOrText | None) -> GivenSettings:
    if isinstance(config, str | os.PathLike):
        return read_settings(config)
    if not isinstance(config, Config | None):
        raise UserError(f"config is a vgc_rl.Config or a config file's path, not {config!r:.80}.")
    return GivenSettings.of(config or Config())


@contextlib.contextmanager
def _opened(config: Config | PathOrText | None) -> Iterator[RunContext]:
    settings = config if isinstance(config, Config) else _given(config).config()
    try:
        with open_context(settings) as context:
            yield context
    except OSError as error:
        raise RunError(str(error)) from error

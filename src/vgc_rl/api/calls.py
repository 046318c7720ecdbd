"""Loading, evaluating and training from Python."""

import math
import numbers
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vgc_rl.api.agent import Agent
from vgc_rl.api.opening import PathOrText, Settings, faults_as_run_errors, given_settings, opened
from vgc_rl.config.cores import let_idle_threads_sleep
from vgc_rl.config.settings import LOCATION_KEYS
from vgc_rl.errors import UserError
from vgc_rl.evaluation.matches import Pairing, play_pairing
from vgc_rl.plug_ins import takes
from vgc_rl.runtime.agent_names import find_agent
from vgc_rl.runtime.loaded_agent import AgentOrName, Mode, checkpoint_of, name_of, spec_of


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


def load_agent(name: PathOrText, config: Settings = None) -> Agent:
    """Loads an agent by the name that commands accept, such as `pretrained` or `search:latest`.

    `config` is a `Config` or a config file. Without one, the defaults apply and `.ppoconfig` is not
    read.
    """
    with opened(config) as context:
        spec = spec_of(name, context.config, context.dex, "greedy")
        return Agent(name_of(name), context.config, context.dex, spec)


def evaluate(
    agent: AgentOrName,
    opponent: AgentOrName,
    battles: int = 200,
    *,
    config: Settings = None,
    mode: Mode = "greedy",
    team_a: PathOrText | None = None,
    team_b: PathOrText | None = None,
) -> Score:
    """Plays the same battles as `vgc-rl eval`, and returns the score from `agent`'s side.

    `config` defaults to that of the first of the two that is a loaded `Agent`.
    """
    if not isinstance(battles, numbers.Integral) or battles < 1:
        raise UserError(f"battles must be a whole number above 0, not {battles!r:.80}.")
    if config is None:
        config = next((one.config for one in (agent, opponent) if isinstance(one, Agent)), None)
    with opened(config) as context:
        a, b = (spec_of(each, context.config, context.dex, mode) for each in (agent, opponent))
        path_a, path_b = (Path(path).expanduser() if path else None for path in (team_a, team_b))
        pairing = Pairing.of(a, b, context.teams, path_a, path_b)
        title = f"{name_of(agent)} against {name_of(opponent)}"
        score = play_pairing(context.config, context.dispatcher, pairing, int(battles), title)
    return Score(mode, **score.as_json())


def train(
    config: Settings = None,
    minutes: float = 15,
    *,
    start: AgentOrName | None = None,
    exploit: str | None = None,
    name: str | None = None,
    fresh: bool = False,
    callback: Callable[[int, Mapping[str, float]], bool | None] | None = None,
) -> Agent:
    """Records, clones and trains as `vgc-rl run` does, and returns the `latest` agent.

    A second call resumes the run, which keeps any settings that `config` does not change. With
    `start`, `exploit` or `name`, it trains a forked run as `vgc-rl train` does with `--from`,
    `--exploit` and `--name`.

    Training ends after `minutes`, at the config's `num_episodes` or `max_decisions`, or when
    `callback` returns False. `callback` is called with each iteration's number and metrics.
    """
    if not isinstance(minutes, numbers.Real) or not 0 < minutes < math.inf:
        raise UserError(f"minutes must be a number above 0, not {minutes!r:.80}.")
    if callback is not None and not takes(callback, "iteration", "metrics"):
        raise UserError("callback must be a function of an iteration's number and its metrics.")
    if not isinstance(exploit, str | None):
        raise UserError("exploit takes an agent's name or path. `Agent.save` gives it a path.")
    started, loaded = time.monotonic(), start if isinstance(start, Agent) else None
    given = given_settings(loaded.config if loaded and config is None else config)
    let_idle_threads_sleep()
    from vgc_rl.launch import open_run
    from vgc_rl.training.forked_runs import ForkedRun

    start_name = None if start is None else name_of(start)
    fork = ForkedRun(start_name, exploit, name, checkpoint_of(loaded) if loaded else None)
    with faults_as_run_errors(), open_run(given, fresh, fork) as run:
        if fork:
            run.ppo(started + 60 * minutes, callback=callback)
        else:
            run.all_stages(started, minutes, callback)
        settings, dex = run.context.config, run.context.dex
        spec = find_agent(settings, dex, "latest", greedy=True)
    if run.name is None:
        return Agent("latest", settings, dex, spec)
    # Use the main run's folders, so that agent names resolve as in any other call.
    folders = {key: getattr(given.config(), key) for key in LOCATION_KEYS}
    return Agent(f"{run.name}/latest", settings.model_copy(update=folders), dex, spec)

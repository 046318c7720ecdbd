"""A hyperparameter sweep, using Optuna."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import optuna
from optuna.distributions import BaseDistribution
from optuna.trial import FrozenTrial, TrialState

from vgc_rl.config.file import VERSION_LINE
from vgc_rl.config.settings import MACHINE_KEYS, OUTPUT_KEYS
from vgc_rl.errors import DivergedError, RunError
from vgc_rl.experiments import trial
from vgc_rl.experiments.space import Configure, parse_space
from vgc_rl.files import write_atomically
from vgc_rl.runtime.archive import keep_copies

WINNER = "best.ppoconfig"
RANDOM_TRIALS = 5
"""The number of random trials before the TPE sampler starts to use the results."""

log = logging.getLogger(__name__)


def sweep(
    folder: Path, configure: Configure, texts: Sequence[str], trials: int, terms: trial.Terms
) -> list[FrozenTrial]:
    """Runs the sweep and returns its finished trials, best first. A larger `trials` extends it."""
    space, base = parse_space(texts, configure), configure(())
    terms.check(
        configure([f"{key}=1" for key in ("num_episodes", "max_decisions") if key in space])
    )
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    plan = {"command": "sweep", "space": sorted(texts), **asdict(terms)}
    with trial.open_experiment(folder, plan, {"base": base}):
        agents, study = trial.frozen_agents(folder, base, terms), _open_study(folder)
        while len(study.get_trials(states=[TrialState.COMPLETE, TrialState.FAIL])) < trials:
            current = _next_trial(study, space, base.seed)
            config = configure([f"{key}={value}" for key, value in current.params.items()])
            log.info("Trial %d: %s", current.number, _describe(current.params))
            # Trials share their replays, each using those that were recorded under its settings.
            own = trial.in_folder(
                config, folder / f"trial-{current.number}", folder / "replays" / str(config.seed)
            )
            try:
                study.tell(current.number, trial.run_trial(own, terms, agents).win_rate)
            except DivergedError as error:
                log.warning("Trial %d failed. %s", current.number, error)
                study.tell(current.number, state=TrialState.FAIL)
                continue
            _write_winner(folder / WINNER, configure, study.best_trial, terms)
        finished = study.get_trials(states=[TrialState.COMPLETE, TrialState.FAIL])
        if all(each.value is None for each in finished):
            raise RunError("Every trial diverged.")
        _write_winner(folder / WINNER, configure, study.best_trial, terms)
    return sorted(finished, key=lambda each: 1 if each.value is None else -each.value)


def _open_study(folder: Path) -> optuna.Study:
    from sqlalchemy import URL

    url = URL.create("sqlite", database=str(folder / "study.db")).render_as_string()
    return optuna.create_study(
        storage=url, study_name="sweep", direction="maximize", load_if_exists=True
    )


def _next_trial(study: optuna.Study, space: dict[str, BaseDistribution], seed: int) -> FrozenTrial:
    """Returns the interrupted trial if there is one, or else a new trial."""
    for running in study.get_trials(states=[TrialState.RUNNING]):
        if running.distributions == space:
            return running
        # It was interrupted while sampling, or sampled before the search space was corrected.
        study.tell(running.number, state=TrialState.PRUNED)
    # Seeded for each trial, or a resumed sweep would draw its first values again.
    own_seed = (seed + len(study.trials)) % 2**32
    study.sampler = optuna.samplers.TPESampler(seed=own_seed, n_startup_trials=RANDOM_TRIALS)
    number = study.ask(space).number
    return study.trials[number]


def _write_winner(path: Path, configure: Configure, best: FrozenTrial, terms: trial.Terms) -> None:
    config = configure([f"{key}={value}" for key, value in best.params.items()])
    left_out = {*MACHINE_KEYS, *OUTPUT_KEYS} - config.model_fields_set
    lines = [
        f"# Trial {best.number} of a sweep over {', '.join(best.params)}.",
        f"# It won {best.value:.1%} of {terms.battles} battles against {terms.against}.",
        VERSION_LINE,
        *(line for line in config.as_text().splitlines() if line.partition("=")[0] not in left_out),
    ]
    if path.exists() and not path.read_bytes().startswith(b"# Trial "):
        keep_copies([path])
    write_atomically(path, "\n".join([*lines, ""]).encode())


def _describe(settings: Mapping[str, Any]) -> str:
    return " ".join(
        f"{k}={v:.3g}" if isinstance(v, float) else f"{k}={v}" for k, v in settings.items()
    )


def as_text(trials: Sequence[FrozenTrial], terms: trial.Terms) -> Iterator[str]:
    yield f"Wins against {terms.against} on the validation teams, {terms.battles} battles each.\n"
    yield "trial      wins  settings"
    for each in trials:
        wins = "diverged" if each.value is None else f"{each.value:.1%}"
        yield f"{each.number:>5}  {wins:>8}  {_describe(each.params)}"

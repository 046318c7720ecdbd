"""One run of an experiment, in its own folder. It can be interrupted at any point and resumed."""

import contextlib
import json
import logging
import math
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from vgc_rl.agents.roster import HEURISTICS
from vgc_rl.config import Config, load_config
from vgc_rl.config.settings import MACHINE_KEYS, OUTPUT_KEYS
from vgc_rl.errors import DamagedFileError, UserError, check_version
from vgc_rl.evaluation.matches import Pairing, play_pairing
from vgc_rl.evaluation.score import MatchScore
from vgc_rl.files import read_text, write_atomically
from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.runtime import workspace
from vgc_rl.runtime.agent_names import SEARCH, find_agent, find_checkpoint, is_neural
from vgc_rl.runtime.archive import write_keeping
from vgc_rl.runtime.checkpoints import load_latest
from vgc_rl.runtime.context import open_context
from vgc_rl.training import pipeline, train_loop
from vgc_rl.training.forked_runs import weights_of
from vgc_rl.training.networks import require_fit
from vgc_rl.training.readiness import require_ready_to_train
from vgc_rl.training.run_state import progress_of

VERSION = 1
MAX_BYTES = 1024 * 1024
USUAL_MINUTES = 15
"""Recording and cloning are sized as for a run of this length, when no time is given."""
_MAY_CHANGE = (*MACHINE_KEYS, *OUTPUT_KEYS, "eval_interval", "eval_battles")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Terms:
    """What all the runs of an experiment have in common."""

    minutes: float | None
    """Minutes of PPO. Recording and cloning are not counted, so sharing them favours no run."""
    start: str | None
    """An agent to start from, in place of recording and cloning."""
    against: str
    battles: int

    @property
    def curve_name(self) -> str:
        """The opponent's name in the runs' curves."""
        return self.against if self.against in HEURISTICS else "against"

    def check(self, config: Config) -> None:
        if not (self.minutes or config.num_episodes or config.max_decisions):
            raise UserError("Each run needs a limit: --minutes, num_episodes or max_decisions.")
        if config.hub_repo:
            raise UserError("Each run's upload would overwrite the previous one. Unset hub_repo.")


@contextlib.contextmanager
def open_experiment(
    folder: Path, plan: Mapping[str, Any], configs: Mapping[str, Config]
) -> Iterator[None]:
    """Locks the folder. Saves the plan in a new one; checks that an existing one has the same."""
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(FileLock(folder / ".lock", timeout=0))
        except Timeout:
            raise UserError(f"Another vgc-rl is at work in {folder}.") from None
        # The plan may still change until the first run has begun.
        if _has_begun(folder):
            _require_same(folder, plan, configs)
        else:
            texts = {
                f"{name}.ppoconfig": f"{c.as_text()}\n".encode() for name, c in configs.items()
            }
            write_keeping(folder, texts)
            write_record(folder / "experiment.json", plan)
        yield


def _require_same(folder: Path, plan: Mapping[str, Any], configs: Mapping[str, Config]) -> None:
    stored = read_record(folder / "experiment.json")
    changed = [key for key, value in plan.items() if stored.get(key) != value]
    for name, config in configs.items() if not changed else ():
        earlier = dict(load_config(folder / f"{name}.ppoconfig"))
        changed += [k for k, value in config if k not in _MAY_CHANGE and earlier[k] != value]
    if changed:
        raise UserError(
            f"{folder} holds an experiment that differs in {', '.join(dict.fromkeys(changed))}. "
            "Use the same values to resume it, or give another --out."
        )


def write_record(path: Path, contents: Mapping[str, Any]) -> None:
    write_atomically(path, json.dumps({"version": VERSION, **contents}, indent=1).encode())


def read_record(path: Path) -> dict[str, Any]:
    try:
        record: dict[str, Any] = json.loads(read_text(path, MAX_BYTES))
        check_version(path, record.pop("version"), VERSION)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise DamagedFileError(f"{path} is damaged ({error!r}).") from error
    return record


def in_folder(config: Config, folder: Path, replay_dir: Path) -> Config:
    paths = {
        "checkpoint_path": folder / "checkpoints" / config.checkpoint_path.name,
        "pool_dir": folder / "checkpoints" / "pool",
        "replay_dir": replay_dir,
        "run_dir": folder,
    }
    return config.model_copy(update=paths)


class FrozenAgents(NamedTuple):
    start: Checkpoint | None
    against: str
    """The opponent's name or, for a neural one, the name of its copy."""


def frozen_agents(folder: Path, config: Config, terms: Terms) -> FrozenAgents:
    """Returns the start and opponent agents, copied once so later training cannot change them."""
    start, copy, opponent = folder / "start.pt", folder / "against.pt", terms.against
    network = opponent.removeprefix(SEARCH)
    if not _has_begun(folder):
        with open_context(config) as context:
            find_agent(config, context.dex, opponent, greedy=True)  # Fail early on a bad name.
            if is_neural(opponent):
                find_checkpoint(config, context.dex, network).save(copy)
            if terms.start:
                weights_of(config, context.dex, terms.start).save(start)
    against = opponent.removesuffix(network) + str(copy) if is_neural(opponent) else opponent
    return FrozenAgents(Checkpoint.load(start) if terms.start else None, against)


def _has_begun(folder: Path) -> bool:
    return any(folder.glob("*/**/*.pt"))


def run_trial(config: Config, terms: Terms, agents: FrozenAgents) -> MatchScore:
    """Trains or resumes one run, and returns its last checkpoint's validation score."""
    result = config.run_dir / "result.json"
    if result.exists():
        return MatchScore(**read_record(result))
    log.info("\n=== %s ===", config.run_dir)
    start, greedy = agents.start, config.eval_mode == "greedy"
    shape = start.architecture.settings() if start else {}
    config = config.model_copy(update={k: shape[k] for k in shape.keys() - config.model_fields_set})
    with open_context(config) as context:
        require_ready_to_train(config, context.dex, context.teams)
        done = progress_of(load_latest(config))
        opponent = find_agent(config, context.dex, agents.against, greedy)
        # A search opponent is too slow to play at every evaluation.
        extra_opponents = {} if terms.against.startswith(SEARCH) else {terms.curve_name: opponent}
        if start:
            require_fit(start, config)
            start.save(workspace.clone_path(config, workspace.FORK_START))
        elif not done.iteration:
            with workspace.sole_trainer(config):
                pipeline.record_and_clone(context, terms.minutes or USUAL_MINUTES)
        if (left := 60 * (terms.minutes or math.inf) - done.seconds) > 0:
            train_loop.train(
                context, time.monotonic() + left, own_log=True, extra_opponents=extra_opponents
            )
        agent = find_agent(config, context.dex, "latest", greedy)
        pairing = Pairing.of(agent, opponent, context.teams, others=context.teams.validation)
        title = f"Against {terms.against}"
        score = play_pairing(config, context.dispatcher, pairing, terms.battles, title)
    write_record(result, score.counts())
    return score

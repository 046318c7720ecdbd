"""Forked runs: an agent fine-tuned, or a best response to a frozen one."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass

from vgc_rl.agents.roster import HEURISTICS, TEACHERS
from vgc_rl.config import Config
from vgc_rl.config.file import GivenSettings
from vgc_rl.config.settings import NETWORK_PRESETS, value_text
from vgc_rl.errors import UserError
from vgc_rl.evaluation.matches import Pairing, play_pairings
from vgc_rl.policy.architecture import CODE_KEYS
from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.runtime import workspace
from vgc_rl.runtime.agent_names import (
    PEOPLE,
    PRETRAINED_FORMAT,
    find_agent,
    find_checkpoint,
    find_target,
    is_neural,
    slug_of,
)
from vgc_rl.runtime.archive import write_keeping
from vgc_rl.runtime.checkpoints import load_latest
from vgc_rl.runtime.context import RunContext
from vgc_rl.showdown.dex import Dex
from vgc_rl.training.ownership import has_weights, readable, set_run_aside
from vgc_rl.training.run_state import STARTING_TEACHER

REPORT_BATTLES_PER_EVAL_BATTLE = 10
SPECIALIST = {"lr": 5e-4, "self_play_prob": 0.0, "snapshot_interval": 150}
"""The start already plays the other teams well, so every update can go to the specialist's own."""
SECOND_OPPONENT = {"opponent": PEOPLE, "opponent_prob": 0.35}
"""Against its start alone, a specialist mostly learns that one opponent's habits."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ForkedRun:
    """What `--from`, `--exploit` and `--name` ask for."""

    start: str | None
    target: str | None
    name: str | None
    weights: Checkpoint | None = None
    """The weights of `start`, if it is an agent in memory."""

    def __bool__(self) -> bool:
        return (self.start, self.target, self.name) != (None, None, None)

    def run_name(self, config: Config) -> str:
        if self.name:
            return self.name
        parts = [f"exploit-{slug_of(self.target)}"] if self.target else []
        if config.my_team:
            parts.append(f"specialist-{slug_of(config.my_team.name)}")
        if self.start:
            parts.append(f"from-{slug_of(self.start)}")
        return "-".join(parts)

    def defaults(self, config: Config) -> dict[str, object]:
        """Returns the settings in which a new run differs from a main run, unless they are set."""
        is_trained = self.weights or (self.start and is_neural(self.start))
        if not (is_trained and config.my_team) or self.target:
            return {}
        wanted = SPECIALIST | (SECOND_OPPONENT if config.base_format == PRETRAINED_FORMAT else {})
        return {key: wanted[key] for key in wanted if key not in config.model_fields_set}


def open_forked_run(
    config: Config, given: GivenSettings, dex: Dex, fork: ForkedRun, fresh: bool
) -> Config:
    """Opens or creates the run, and returns `config` with its network's shape.

    A new run gets its own copies of its start and target, so that they cannot change under it.
    """
    name = fork.run_name(given.config())
    latest = None if fresh else load_latest(config)
    if latest:
        _require_same_lineage(name, latest, fork)
        _require_same_start(name, config, fork)
        _require_shape(latest, config, given)
        log.info("Resuming %s, with the copies of its agents made when it began.", name)
    else:
        latest = _begin(config, given, dex, fork, fresh)
        log.info("This run is %s: its agents are %s/latest and %s/best.", name, name, name)
    return config.model_copy(update=latest.architecture.settings())


def _require_shape(agent: Checkpoint, config: Config, given: GivenSettings) -> None:
    """Raises if a flag or a code setting conflicts with the agent's architecture.

    Another shape in the config file is only a warning, since that file also serves the main run.
    """
    for key in CODE_KEYS:
        if getattr(config, key) != (code := getattr(agent.architecture, key)):
            made, remedy = (f"with {key}={code}", "Set") if code else (f"without {key}", "Unset")
            raise UserError(f"The agent was made {made}, which cannot change. {remedy} that here.")
    for key, value in agent.architecture.settings().items():
        preset = "network" if key in NETWORK_PRESETS[config.network] else key
        if getattr(config, key) == value:
            continue
        has = f"the agent has {key}={value_text(value)}, and training cannot change its shape"
        if flag := given.flags.get(key) or given.flags.get(preset):
            raise UserError(f"{flag.origin}: {has}. Leave that flag out.")
        if line := given.lines.get(key) or given.lines.get(preset):
            log.warning("%s does not apply to this run: %s.", line.origin, has)


def _begin(
    config: Config, given: GivenSettings, dex: Dex, fork: ForkedRun, fresh: bool
) -> Checkpoint:
    main, target = given.config(), fork.target
    if target and target not in HEURISTICS and not is_neural(target):
        raise UserError(f"To train against code of your own, set opponent={target} instead.")
    frozen = find_checkpoint(main, dex, target) if target and is_neural(target) else None
    start_name = fork.start or (target if frozen and target else STARTING_TEACHER)
    if fork.weights:
        start = Checkpoint.of(fork.weights.network(dex), teams=fork.weights.teams)
    else:
        start = frozen if frozen and start_name == target else weights_of(main, dex, start_name)
    _require_shape(start, config, given)
    start.origin = {"started_from": start_name, "exploits": target}
    if target and target.startswith("simple_heuristic"):
        log.warning("This agent's win rate against %s will say nothing of its strength.", target)
    with workspace.sole_trainer(config):
        if fresh:
            set_run_aside(config, clones_too=True)
        agents = {
            workspace.target_path(config): frozen,
            workspace.clone_path(config, workspace.FORK_START): start,
        }
        write_keeping(config.pool_dir, {p.name: a.to_bytes() for p, a in agents.items() if a})
    return start


def weights_of(config: Config, dex: Dex, name: str) -> Checkpoint:
    if is_neural(name):
        return find_checkpoint(config, dex, name)
    if name not in TEACHERS:
        raise UserError(
            f"{name} has no weights to start from. Name a neural agent, or a teacher to start from "
            f"its clone: {', '.join(TEACHERS)}."
        )
    path = workspace.clone_path(config, name)
    if not path.exists():
        raise UserError(
            f"Starting from {name} needs its clone, {path}. `vgc-rl replay-gen` and `vgc-rl "
            "seed-pool` make it."
        )
    return find_checkpoint(config, dex, str(path))


def _require_same_lineage(name: str, latest: Checkpoint, fork: ForkedRun) -> None:
    for flag, key, wanted in (
        ("--from", "started_from", fork.start),
        ("--exploit", "exploits", fork.target),
    ):
        if wanted and wanted != (stored := latest.origin.get(key)):
            began = f"with {flag} {stored}" if stored else f"without {flag}"
            raise UserError(
                f"The run {name} began {began}. Give this one another --name, or move that one "
                "aside with --fresh."
            )


def _require_same_start(name: str, config: Config, fork: ForkedRun) -> None:
    """Raises if the run began from other weights: an in-memory agent keeps its name when edited."""
    stored = readable(workspace.clone_path(config, workspace.FORK_START)) if fork.weights else None
    if fork.weights and stored and not has_weights(stored, fork.weights.weights):
        raise UserError(
            f"The run {name} began from other weights of {fork.start}. Give this one another name, "
            "or move that one aside with fresh=True. To go on with it, give only its name."
        )


def exploit_report(context: RunContext) -> Iterator[str]:
    """Yields an exploiter's results on the validation teams, and nothing for any other run."""
    config, dex, teams = context.config, context.dex, context.teams
    latest = load_latest(config)
    target = latest and latest.origin.get("exploits")
    if not target or not config.eval_battles:
        return
    for mode in ("sampled", "greedy"):
        greedy = mode == "greedy"
        a, b = find_agent(config, dex, "latest", greedy), find_target(config, dex, target, greedy)
        pairing = Pairing.of(a, b, teams, others=teams.validation)
        battles = REPORT_BATTLES_PER_EVAL_BATTLE * config.eval_battles
        [score] = play_pairings(config, context.dispatcher, [pairing], battles)
        yield f"{score.describe('The exploiter', target)} on the validation teams, {mode}."

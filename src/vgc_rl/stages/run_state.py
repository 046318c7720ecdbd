"""All that a PPO run must remember, and how it is found again."""

import logging
import secrets
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import torch

from vgc_rl.config import Config
from vgc_rl.errors import DamagedFileError, UserError
from vgc_rl.learning.advantages import RunningMoments
from vgc_rl.learning.pool import Pool
from vgc_rl.learning.ppo import make_optimizer
from vgc_rl.learning.ratings import Result
from vgc_rl.learning.schedule import Progress
from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.policy.network import PolicyNetwork
from vgc_rl.stages import workspace
from vgc_rl.stages.league import League
from vgc_rl.stages.models import new_network, require_fit, require_playable
from vgc_rl.stages.setting import Setting

STARTING_SEED = "fuzzy_heuristic"
_LINEAGE = ("started_from", "exploits")
_MOMENTS = ("step", "exp_avg", "exp_avg_sq")

log = logging.getLogger(__name__)


@dataclass
class RunState:
    network: PolicyNetwork
    optimizer: torch.optim.Optimizer
    progress: Progress = field(default_factory=Progress)
    pool: Pool = field(default_factory=Pool)
    league: League = field(default_factory=League)
    lineage: dict[str, str] = field(default_factory=dict)
    """Of a named run: the agent that it was `started_from`, and any that it `exploits`."""
    returns: RunningMoments = field(default_factory=RunningMoments)
    run_id: str = field(default_factory=lambda: secrets.token_hex(4))
    """How Weights & Biases knows the run again."""

    def to_checkpoint(self, setting: Setting) -> Checkpoint:
        states = {name: self.optimizer.state.get(p) for name, p in self.network.named_parameters()}
        moments = {
            moment: {
                name: state[moment].to("cpu", copy=True) for name, state in states.items() if state
            }
            for moment in _MOMENTS
        }
        return Checkpoint.of(
            self.network,
            config=setting.config.as_text(),
            origin={
                "teams": setting.training_fingerprint,
                "open_team_sheets": setting.config.open_team_sheets,
                "my_team": setting.config.my_team and setting.config.my_team.as_posix(),
                **self.lineage,
            },
            training={
                "adam": moments,
                "progress": asdict(self.progress),
                "pool": asdict(self.pool),
                "returns": asdict(self.returns),
                "run_id": self.run_id,
                "league": {
                    "results": [list(result) for result in self.league.results],
                    "teams": self.league.teams,
                    "best_episode": self.league.best_episode,
                    "best_weights": self.league.best and self.league.best.weights,
                },
            },
        )


def load_latest(config: Config) -> Checkpoint | None:
    """The checkpoint, or else the one before it; None only if there has never been one."""
    current, previous = config.checkpoint_path, workspace.previous_checkpoint(config)
    try:
        return Checkpoint.load(current) if current.exists() else None
    except DamagedFileError as error:
        way_out = "Restore it from a copy, or start anew with `vgc-rl train --fresh`."
        if not previous.exists():
            raise DamagedFileError(f"{error} There is no earlier one. {way_out}") from error
        try:
            checkpoint = Checkpoint.load(previous)
        except DamagedFileError as second:
            raise DamagedFileError(f"{error} {second} {way_out}") from error
        log.warning("%s Falling back to the save before it, %s.", error, previous)
        return checkpoint


def resume_or_start(setting: Setting) -> RunState:
    config = setting.config
    checkpoint, seed = load_latest(config), workspace.seed_path(config, workspace.OFFSHOOT_SEED)
    seed = seed if seed.exists() else workspace.seed_path(config, STARTING_SEED)
    # A run stopped before its first episode has learned nothing, and a seed may have come since.
    if checkpoint and not _is_untrained(checkpoint):
        require_fit(checkpoint, config)
        if (team := checkpoint.origin.get("my_team")) and not config.my_team:
            raise UserError(
                f"{checkpoint.source} is a specialist. To train on, add --set my_team={team}. To "
                "make a generalist of it, start a new run with --from."
            )
        state = _resume(setting, checkpoint)
        log.info("Resuming %s after episode %d.", checkpoint.source, state.progress.episode)
        return state
    remains = [
        workspace.previous_checkpoint(config),
        workspace.best_checkpoint(config),
        *config.pool_dir.glob(workspace.SNAPSHOT_PATTERN),
    ]
    if not checkpoint and any(path.exists() for path in remains):
        log.warning("%s is gone, but files of its run remain.", config.checkpoint_path)
        workspace.set_run_aside(config, seeds_too=False)
    if seed.exists():
        try:
            checkpoint = Checkpoint.load(seed)
        except DamagedFileError as error:
            raise DamagedFileError(f"{error} `vgc-rl seed-pool` makes it again.") from error
        require_fit(checkpoint, config)
        log.info("Starting from %s.", seed)
        return _resume(setting, replace(checkpoint, training=None))
    network = new_network(setting, "scratch")
    log.warning(
        "There is no %s, so training starts from scratch, which is far slower. `vgc-rl "
        "replay-gen` and `vgc-rl seed-pool` make it.",
        seed,
    )
    return RunState(network, make_optimizer(network, setting.config.adam_eps))


def _is_untrained(checkpoint: Checkpoint) -> bool:
    return checkpoint.training is not None and checkpoint.training["progress"]["episode"] == 0


def _resume(setting: Setting, checkpoint: Checkpoint) -> RunState:
    network = checkpoint.network(setting.dex).to(setting.hardware.device)
    lineage = {key: checkpoint.origin[key] for key in _LINEAGE if checkpoint.origin.get(key)}
    state = RunState(network, make_optimizer(network, setting.config.adam_eps), lineage=lineage)
    if checkpoint.training is None:  # A seed or a snapshot.
        return state
    state.progress = Progress(**checkpoint.training["progress"])
    state.pool = Pool(**checkpoint.training["pool"])
    state.returns = RunningMoments(**checkpoint.training.get("returns", {}))
    state.run_id = checkpoint.training.get("run_id", state.run_id)
    if league := checkpoint.training.get("league"):
        state.league = _league(setting, checkpoint, league)
    moments = dict(checkpoint.training["adam"])
    for moment in _MOMENTS[1:]:
        moments[moment] = checkpoint.fitted(moments[moment], setting.dex)
    for name, parameter in network.named_parameters():
        if name in moments["step"]:
            state.optimizer.state[parameter] = {
                m: moments[m][name].to(parameter.device) for m in _MOMENTS
            }
    return state


def _league(setting: Setting, checkpoint: Checkpoint, stored: dict[str, Any]) -> League:
    league = League(
        [Result(*r) for r in stored["results"]], stored["teams"], stored["best_episode"]
    )
    if weights := stored["best_weights"]:
        best = replace(checkpoint, weights=weights).network(setting.dex)
        league.best = Checkpoint.of(best, config=checkpoint.config)
    return league


def read_pool(setting: Setting, pool: Pool) -> dict[str, bytes]:
    """Each member's file. New seeds join `pool`; a member that cannot be used leaves it."""
    folder, files = setting.config.pool_dir, {}
    pool.seeds = sorted(path.name for path in folder.glob(workspace.SEED_PATTERN))
    for name in pool.members:
        try:
            member = Checkpoint.load(folder / name)
            require_playable(member, setting.config)
            files[name] = Checkpoint.of(member.network(setting.dex)).to_bytes()
        except UserError as error:
            log.warning("Leaving it out of the pool: %s", error)
            pool.remove(name)
    return files

"""The state of a PPO run, and how it is started or restored from a checkpoint."""

import logging
import secrets
from dataclasses import asdict, dataclass, field, replace

import torch
from torch import Tensor

from vgc_rl.config import Config
from vgc_rl.config.resuming import ConfigFiles
from vgc_rl.errors import DamagedFileError
from vgc_rl.learning.advantages import RunningMoments
from vgc_rl.learning.muon import MOMENTS, Muon
from vgc_rl.learning.pool import Pool
from vgc_rl.learning.ppo import make_optimizer
from vgc_rl.learning.schedule import Progress, Schedule
from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.policy.network import PolicyNetwork
from vgc_rl.replays.shards import HUMAN
from vgc_rl.reporting.training_log import read_curves
from vgc_rl.runtime import workspace
from vgc_rl.runtime.checkpoints import load_latest
from vgc_rl.showdown.dex import Dex
from vgc_rl.teams.packed import OwnTeams
from vgc_rl.training.networks import new_network, require_fit, with_turn_head
from vgc_rl.training.ownership import (
    missing_members,
    origin_of,
    require_whole_pool,
    run_id_of,
    signature,
)
from vgc_rl.training.standings import Standings

STARTING_TEACHER = "fuzzy_heuristic"
ENOUGH_HUMAN_GAMES = 2000
"""The human games needed for their clone to be a better start than `STARTING_TEACHER`'s."""
_LINEAGE = ("started_from", "exploits")

log = logging.getLogger(__name__)


@dataclass
class RunState:
    network: PolicyNetwork
    optimizer: Muon
    progress: Progress = field(default_factory=Progress)
    pool: Pool = field(default_factory=Pool)
    standings: Standings = field(default_factory=Standings)
    lineage: dict[str, str] = field(default_factory=dict)
    """For a forked run, the names of its start (`started_from`) and any target (`exploits`)."""
    returns: RunningMoments = field(default_factory=RunningMoments)
    run_id: str = field(default_factory=lambda: secrets.token_hex(4))
    """Identifies the run in the files that it writes, and to Weights & Biases when it resumes."""
    schedule: Schedule = field(default_factory=Schedule)
    finished_at: int = 0
    """The iteration at which a command last ran to its end."""
    config_files: ConfigFiles = field(default_factory=dict)
    teams: OwnTeams = ()
    """Empty unless it is a specialist."""

    def policy(self, config: Config) -> Checkpoint:
        """Returns a copy of the current agent, without the training state."""
        return Checkpoint.of(self.network, config=config.as_text(), teams=self.teams)

    def snapshot(self, config: Config) -> Checkpoint:
        return replace(self.policy(config), origin=signature(config, self.run_id))

    def to_checkpoint(self, config: Config, teams: str) -> Checkpoint:
        """`teams` is the training teams' fingerprint."""
        states = {
            name: self.optimizer.moments.get(p) for name, p in self.network.named_parameters()
        }
        moments = {
            moment: {
                name: state[moment].to("cpu", copy=True) for name, state in states.items() if state
            }
            for moment in MOMENTS
        }
        return replace(
            self.policy(config),
            origin={
                "teams": teams,
                "open_team_sheets": config.open_team_sheets,
                "my_team": config.my_team and config.my_team.as_posix(),
                **self.lineage,
            },
            training={
                "adam": moments,
                "progress": self.progress.to_stored(),
                "pool": self.pool.to_stored(),
                "returns": asdict(self.returns),
                "run_id": self.run_id,
                "league": self.standings.to_stored(),
                "schedule": asdict(self.schedule),
                "finished_at": self.finished_at,
                "config_files": self.config_files,
            },
        )


def resume_or_start(
    config: Config, dex: Dex, device: torch.device, forget_missing: bool = False
) -> RunState:
    """With `forget_missing`, the run resumes without any pool members whose files are missing."""
    checkpoint = load_latest(config)
    # A run stopped before its first iteration has learned nothing, and a clone may be newer.
    if not checkpoint or _is_untrained(checkpoint):
        state = _start(config, dex, device)
        state.run_id = run_id_of(checkpoint) or state.run_id
        return state
    require_fit(checkpoint, config)
    _mention_if_generalised(checkpoint, config)
    state = _resume(checkpoint, dex, device, config)
    if not forget_missing:
        require_whole_pool(config, checkpoint)
    for name in missing_members(config, checkpoint):
        log.warning("Going on without %s.", config.pool_dir / name)
        state.pool.remove(name)
    log.info("Resuming %s after iteration %d.", checkpoint.source, state.progress.iteration)
    return state


def _start(config: Config, dex: Dex, device: torch.device) -> RunState:
    if start := _clone(config, workspace.FORK_START) or _clone(config, starting_teacher(config)):
        require_fit(start, config)
        log.info("Starting from %s.", start.source)
        _mention_if_generalised(start, config)
        network, lineage = start.network(dex), _lineage_of(start)
    else:
        network, lineage = new_network(config, dex, "scratch"), {}
        log.warning(
            "There is no %s, so training starts from scratch, which is far slower. `vgc-rl "
            "replay-gen` and `vgc-rl seed-pool` make it.",
            workspace.clone_path(config, STARTING_TEACHER),
        )
    network = with_turn_head(network, config).to(device)
    return RunState(network, make_optimizer(network, config), lineage=lineage)


def _lineage_of(checkpoint: Checkpoint) -> dict[str, str]:
    return {key: checkpoint.origin[key] for key in _LINEAGE if checkpoint.origin.get(key)}


def _clone(config: Config, teacher: str) -> Checkpoint | None:
    path = workspace.clone_path(config, teacher)
    try:
        return Checkpoint.load(path) if path.exists() else None
    except DamagedFileError as error:
        raise DamagedFileError(f"{error} `vgc-rl seed-pool` makes it again.") from error


def starting_teacher(config: Config) -> str:
    """Returns the teacher whose clone a new run starts from: the neural teacher with the most
    battles, or else human games if there are enough, or else the best heuristic."""
    files = sorted(config.pool_dir.glob(workspace.CLONE_PATTERN))
    origins = {workspace.teacher_of(path): origin_of(path) or {} for path in files}
    battles = {name: origin.get("battles", 0) for name, origin in origins.items()}
    neural = [n for n, o in origins.items() if any(s.get("agent") for s in o.get("sources", ()))]
    if neural:
        return max(neural, key=battles.__getitem__)
    return HUMAN if battles.get(HUMAN, 0) >= ENOUGH_HUMAN_GAMES else STARTING_TEACHER


def progress_of(checkpoint: Checkpoint | None) -> Progress:
    training = checkpoint and checkpoint.training
    return Progress.from_stored(**training["progress"]) if training else Progress()


def _is_untrained(checkpoint: Checkpoint) -> bool:
    return checkpoint.training is not None and progress_of(checkpoint).iteration == 0


def _resume(checkpoint: Checkpoint, dex: Dex, device: torch.device, config: Config) -> RunState:
    network = checkpoint.network(dex).to(device)
    state = RunState(network, make_optimizer(network, config), lineage=_lineage_of(checkpoint))
    if checkpoint.training is None:  # A clone or a snapshot.
        return state
    state.progress = progress_of(checkpoint)
    state.pool = Pool.from_stored(**checkpoint.training["pool"])
    state.returns = RunningMoments(**checkpoint.training["returns"])
    state.run_id = checkpoint.training["run_id"] or state.run_id
    state.finished_at = checkpoint.training["finished_at"]
    state.schedule, state.teams = _schedule(checkpoint, config), checkpoint.teams

    def agent_of(weights: dict[str, Tensor]) -> Checkpoint:
        earlier = replace(checkpoint, weights=weights).network(dex)
        return Checkpoint.of(earlier, config=checkpoint.config, teams=checkpoint.teams)

    state.standings = Standings.from_stored(checkpoint.training["league"], agent_of)
    moments = dict(checkpoint.training["adam"])
    for moment in MOMENTS[1:]:
        moments[moment] = checkpoint.fitted(moments[moment], dex)
    for name, parameter in network.named_parameters():
        if name in moments["step"]:
            state.optimizer.moments[parameter] = {
                m: moments[m][name].to(parameter.device) for m in MOMENTS
            }
    return state


def _schedule(checkpoint: Checkpoint, config: Config) -> Schedule:
    if stored := checkpoint.training and checkpoint.training["schedule"]:
        return Schedule(**stored)
    # With no stored schedule, read the rate from the curves, or else climb from `min_lr`.
    rates = dict(read_curves(config.run_dir).get("train/learning_rate", ()))
    return Schedule.at_rate(config, rates.get(progress_of(checkpoint).iteration, 0))


def _mention_if_generalised(start: Checkpoint, config: Config) -> None:
    if start.teams and not config.my_team:
        log.warning(
            "%s is a specialist, but with my_team unset it trains on all teams.", start.source
        )

"""Stage 3: PPO self-play."""

import logging
import math
import time
from collections.abc import Callable
from dataclasses import replace
from statistics import fmean

from vgc_rl.agents.roster import YARDSTICK, AgentSpec
from vgc_rl.errors import DivergedError
from vgc_rl.files import write_atomically
from vgc_rl.learning.schedule import Progress, Schedule
from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.reporting.console import progress_bar
from vgc_rl.reporting.run_record import write_run_record
from vgc_rl.reporting.training_log import LOG_PATH, TrainingLog
from vgc_rl.stages import self_play, sharing, workspace
from vgc_rl.stages.agent_names import find_agent, find_target
from vgc_rl.stages.interrupts import uninterrupted
from vgc_rl.stages.learner import Learner, Metrics
from vgc_rl.stages.readiness import require_ready_to_train
from vgc_rl.stages.run_state import STARTING_SEED, RunState, read_pool, resume_or_start
from vgc_rl.stages.saver import Saver
from vgc_rl.stages.seed_pool import seed_origin
from vgc_rl.stages.setting import Setting
from vgc_rl.stopwatch import Stopwatch

log = logging.getLogger(__name__)


def train(
    setting: Setting, deadline: float = math.inf, fresh: bool = False, own_log: bool = False
) -> None:
    """Train until a limit of the config's, the `time.monotonic()` deadline, or an interrupt.

    With `own_log`, `training.log` goes in `run_dir`, and not in the workspace.
    """
    config = setting.config
    with workspace.sole_trainer(config):
        teams = len(setting.training_teams)
        require_ready_to_train(setting)
        if setting.my_teams:
            log.info("The learner holds %s in every battle.", config.my_team)
        if fresh:
            seed_origin(setting, STARTING_SEED)  # If the seed does not fit, move nothing.
            workspace.set_run_aside(config, seeds_too=False)
        state = resume_or_start(setting)
        done = state.progress
        if key := done.limit_reached(config):
            log.info(
                f"The run has done {done.episode} episodes and {done.decisions:,} decisions, and "
                f"{key}={getattr(config, key)}. Raise or unset {key} to train on."
            )
            return
        write_run_record(config, done.episode)
        log_path = config.run_dir / LOG_PATH if own_log or state.lineage else LOG_PATH
        with TrainingLog(config, done.episode + 1, state.run_id, log_path) as curves:
            log.info(
                f"Training on {teams} teams, with the learner on {setting.hardware.device}. For "
                f"curves, run `tensorboard --logdir {config.run_dir.parent}` and open "
                "http://localhost:6006/#custom_scalars"
            )
            _Trainer(setting, state, curves, deadline).run()
        if config.hub_repo:
            sharing.publish_latest(setting, config.hub_repo)


class _Trainer:
    def __init__(self, setting: Setting, state: RunState, curves: TrainingLog, deadline: float):
        config = self.config = setting.config
        self.setting, self.state, self.curves, self.deadline = setting, state, curves, deadline
        self.learner, self.saver = Learner(setting, state), Saver(setting)
        self.rivals = self_play.Rivals(
            state.pool,
            read_pool(setting, state.pool),
            find_agent(setting, config.opponent, greedy=False) if config.opponent else None,
            self._target(greedy=False),
        )
        self.judged_target = self._target(config.eval_mode == "greedy")
        self.under_way: Callable[[], self_play.Collection] | None = None
        self.clock_origin = time.monotonic() - state.progress.seconds
        total_seconds = deadline - self.clock_origin if deadline < math.inf else None
        self.schedule = Schedule(config, total_seconds)

    def _target(self, greedy: bool) -> AgentSpec | None:
        name = self.state.lineage.get("exploits")
        return find_target(self.setting, name, greedy) if name else None

    def run(self) -> None:
        finished = self.state.progress.episode
        judge = self_play.TARGET if self.rivals.target else YARDSTICK
        try:
            self.saver.hold(self.state)
            self._save()  # From the first moment, so that snapshots never lack a checkpoint.
            with progress_bar("Training", self.config.num_episodes, " episodes", finished) as bar:
                last, headline = False, ""
                while not last:
                    metrics, last = self._iteration()
                    with uninterrupted():
                        self.curves.record(self.state.progress.episode, metrics)
                        self.saver.hold(self.state)
                        finished = self.state.progress.episode
                    if self.saver.is_due:
                        self._save()
                    if (rate := metrics.get(f"win_rate/{judge}")) is not None:
                        headline = f"wins {rate:.0%} against {judge}, "
                    speed = metrics["speed/learner_decisions_per_second"]
                    bar.total = finished if last else self._expected_episodes(metrics)
                    bar.set_postfix_str(f"{headline}{speed:.0f} decisions/s", refresh=False)
                    bar.update()
        except FloatingPointError as error:
            raise DivergedError(
                f"Training diverged: {error}. The last good state is saved; lower lr and go on."
            ) from error
        finally:
            self._save()
            log.info("Saved %s after episode %d.", self.config.checkpoint_path, finished)

    def _iteration(self) -> tuple[Metrics, bool]:
        """One episode's metrics, and whether it is the last."""
        config, progress, watch = self.config, self.state.progress, Stopwatch()
        with watch("collect"):
            collection = (self.under_way or self._start_collecting(progress.episode))()
            metrics = self._score_rivals(collection)
            before = replace(progress, seconds=self._seconds())
            after = Progress(
                before.episode + 1,
                before.battles + len(collection.outcomes),
                before.decisions + collection.decisions,
                before.seconds,
            )
            if config.overlap and not after.limit_reached(config):
                self.under_way = self._start_collecting(after.episode)
        with watch("update"):
            rate = self.schedule.learning_rate(before)
            metrics |= self.learner.learn_from(collection, rate, self.schedule.is_warming_up(after))
        self.state.progress, busy = after, sum(watch.seconds.values())
        last = bool(after.limit_reached(config)) or time.monotonic() + busy > self.deadline
        if last or after.episode == 1 or after.episode % config.eval_interval == 0:
            with watch("evaluate"):
                metrics |= self.state.league.evaluate(
                    self.setting, self._policy(), after.episode, self.judged_target
                )
        if after.episode % config.snapshot_interval == 0 and not self.rivals.target:
            self._snapshot()
        after.seconds = self._seconds()
        return metrics | self._vital_signs(collection, collection.decisions / busy, watch), last

    def _start_collecting(self, episode: int) -> Callable[[], self_play.Collection]:
        policy = self._policy().to_bytes()
        return self_play.start_collecting(self.setting, policy, self.rivals, episode)

    def _score_rivals(self, collection: self_play.Collection) -> Metrics:
        pool, metrics = self.state.pool, {}
        for name, results in collection.results_by_opponent().items():
            if name in (self_play.TARGET, self_play.OPPONENT):
                metrics[f"win_rate/{name}_sampled"] = fmean(results)
            elif name in pool.members:  # With overlap, it may have left since.
                pool.record(name, results)
            if name in pool.seeds:
                metrics[f"win_rate/{name.removesuffix('.pt')}"] = fmean(results)
        return metrics

    def _snapshot(self) -> None:
        pool, name = self.state.pool, workspace.snapshot_name(self.state.progress.episode)
        files = {**self.rivals.files, name: self._policy().to_bytes()}
        write_atomically(self.config.pool_dir / name, files[name])
        pool.add_snapshot(name, self.config.pool_size)
        self.rivals.files = {member: files[member] for member in pool.members}

    def _vital_signs(
        self, collection: self_play.Collection, speed: float, watch: Stopwatch
    ) -> Metrics:
        outcomes, workers = collection.outcomes, self.setting.workers
        central = self.setting.dispatcher.central
        return {
            **({"speed/inference_batch": central.rows / central.passes} if central else {}),
            "battle/turns": fmean(outcome.turns for outcome in outcomes),
            "battle/cut_share": fmean(not outcome.ended for outcome in outcomes),
            "speed/learner_decisions_per_second": speed,
            "progress/decisions": self.state.progress.decisions,
            "faults/failed_battles": self.setting.failures.count,
            "faults/dropped_battles": workers.dropped_battles,
            "faults/worker_restarts": workers.restarts,
            **{f"seconds/{phase}": spent for phase, spent in watch.seconds.items()},
            **{f"worker_seconds/{phase}": s for phase, s in collection.worker_seconds.items()},
        }

    def _expected_episodes(self, metrics: Metrics) -> int | None:
        config, done = self.config, self.state.progress
        each = metrics["seconds/collect"] + metrics["seconds/update"]
        ends = [
            config.num_episodes or math.inf,
            done.episode * (config.max_decisions or math.inf) / done.decisions + 1,
            done.episode + max(1, (self.deadline - time.monotonic()) / each),
        ]
        return int(min(ends)) if min(ends) < math.inf else None

    def _policy(self) -> Checkpoint:
        return Checkpoint.of(self.state.network, config=self.config.as_text())

    def _seconds(self) -> float:
        return time.monotonic() - self.clock_origin

    def _save(self) -> None:
        with uninterrupted():
            self.curves.flush()  # First, so that the curves never end before the checkpoint.
            self.saver.save()

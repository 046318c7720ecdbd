"""Stage 3: PPO self-play."""

import logging
import math
import time
from statistics import fmean

import numpy as np
import torch

from vgc_rl.agents.roster import YARDSTICK, AgentSpec
from vgc_rl.errors import RunError
from vgc_rl.files import write_atomically
from vgc_rl.learning import ppo
from vgc_rl.learning.batches import set_learning_rate, size_of
from vgc_rl.learning.schedule import Schedule
from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.reporting.console import progress_bar
from vgc_rl.reporting.run_record import write_run_record
from vgc_rl.reporting.training_log import TrainingLog
from vgc_rl.stages import self_play, workspace
from vgc_rl.stages.agent_names import find_target
from vgc_rl.stages.interrupts import uninterrupted
from vgc_rl.stages.run_state import STARTING_SEED, RunState, read_pool, resume_or_start
from vgc_rl.stages.saver import Saver
from vgc_rl.stages.seed_pool import seed_origin
from vgc_rl.stages.setting import Setting
from vgc_rl.stopwatch import Stopwatch

Metrics = dict[str, float]

log = logging.getLogger(__name__)


def train(setting: Setting, deadline: float = math.inf, fresh: bool = False) -> None:
    """Train until `num_episodes`, the `time.monotonic()` deadline, or an interrupt."""
    config = setting.config
    torch.set_num_threads(config.n_jobs)
    with workspace.sole_trainer(config):
        teams = len(setting.training_teams)
        if setting.my_teams:
            log.info("The learner holds %s in every battle.", config.my_team)
        if fresh:
            seed_origin(setting, STARTING_SEED)  # If the seed does not fit, move nothing.
            workspace.set_run_aside(config, seeds_too=False)
        state = resume_or_start(setting)
        if state.progress.episode >= (config.num_episodes or math.inf):
            log.info(
                "The run has done %d episodes, and num_episodes=%d. Raise or unset num_episodes "
                "to train on.",
                state.progress.episode,
                config.num_episodes,
            )
            return
        write_run_record(config, state.progress.episode)
        with TrainingLog(config, state.progress.episode + 1, bool(state.lineage)) as curves:
            log.info(
                "Training on %d teams. For curves, run `tensorboard --logdir %s` and open "
                "http://localhost:6006/#custom_scalars",
                teams,
                config.run_dir.parent,
            )
            _Trainer(setting, state, curves, deadline).run()


def learn_from(
    collection: self_play.Collection,
    setting: Setting,
    state: RunState,
    rate: float,
    value_only: bool = False,
) -> tuple[Metrics, int]:
    """One PPO update: its statistics, and the number of learner decisions."""
    if not collection.trajectories:
        raise RunError("No battle of this iteration gave a decision to learn from.")
    config = setting.config
    experience = ppo.experience_from(collection.trajectories, config)
    set_learning_rate(state.optimizer, rate)
    statistics = ppo.update(
        state.network,
        state.optimizer,
        experience,
        config,
        math.ceil(len(collection.outcomes) / config.batch_size),
        np.random.default_rng(setting.rng("update", state.progress.episode).getrandbits(64)),
        value_only,
    )
    statistics["learning_rate"] = rate
    return {f"train/{name}": value for name, value in statistics.items()}, size_of(experience)


class _Trainer:
    def __init__(self, setting: Setting, state: RunState, curves: TrainingLog, deadline: float):
        self.setting, self.config, self.state, self.curves = setting, setting.config, state, curves
        self.deadline, self.saver = deadline, Saver(setting)
        self.pool_files = read_pool(setting, state.pool)
        self.target, self.greedy_target = (self._target(greedy) for greedy in (False, True))
        self.clock_origin = time.monotonic() - state.progress.seconds
        total_seconds = deadline - self.clock_origin if deadline < math.inf else None
        self.schedule = Schedule(self.config, total_seconds)

    def _target(self, greedy: bool) -> AgentSpec | None:
        name = self.state.lineage.get("exploits")
        return find_target(self.setting, name, greedy) if name else None

    def run(self) -> None:
        progress = self.state.progress
        finished, judge = progress.episode, self_play.TARGET if self.target else YARDSTICK
        try:
            self.saver.hold(self.state)
            self._save()  # From the first moment, so that snapshots never lack a checkpoint.
            with progress_bar("Training", self.config.num_episodes, " episodes", finished) as bar:
                last, headline = False, ""
                while not last:
                    metrics, last = self._iteration()
                    with uninterrupted():
                        self.curves.record(progress.episode, metrics)
                        self.saver.hold(self.state)
                        finished = progress.episode
                    if self.saver.is_due:
                        self._save()
                    if (rate := metrics.get(f"win_rate/{judge}")) is not None:
                        headline = f"wins {rate:.0%} against {judge}, "
                    speed = metrics["speed/learner_decisions_per_second"]
                    bar.total = progress.episode if last else self._expected_episodes(metrics)
                    bar.set_postfix_str(f"{headline}{speed:.0f} decisions/s", refresh=False)
                    bar.update()
        except FloatingPointError as error:
            raise RunError(
                f"Training diverged: {error}. The last good state is saved; lower lr and go on."
            ) from error
        finally:
            self._save()
            log.info("Saved %s after episode %d.", self.config.checkpoint_path, finished)

    def _iteration(self) -> tuple[Metrics, bool]:
        """One episode's metrics, and whether it is the last."""
        config, progress, watch = self.config, self.state.progress, Stopwatch()
        with watch("collect"):
            collection = self._collect()
        with watch("update"):
            metrics, decisions = self._update(collection)
        busy = sum(watch.seconds.values())
        progress.episode += 1
        progress.battles += len(collection.outcomes)
        progress.decisions += decisions
        metrics |= self._score_pool(collection)
        last = progress.episode == config.num_episodes or time.monotonic() + busy > self.deadline
        if last or progress.episode == 1 or progress.episode % config.eval_interval == 0:
            with watch("evaluate"):
                metrics |= self.state.league.evaluate(
                    self.setting, self._policy(), progress.episode, self.greedy_target
                )
        if progress.episode % config.snapshot_interval == 0 and not self.target:
            self._snapshot()
        progress.seconds = self._seconds()
        return metrics | self._vital_signs(collection, decisions / busy, watch), last

    def _collect(self) -> self_play.Collection:
        policy, episode = self._policy().to_bytes(), self.state.progress.episode
        if self.target:
            return self_play.collect_against(self.setting, policy, self.target, episode)
        return self_play.collect(self.setting, policy, self.state.pool, self.pool_files, episode)

    def _update(self, collection: self_play.Collection) -> tuple[Metrics, int]:
        episode, seconds = self.state.progress.episode, self._seconds()
        rate = self.schedule.learning_rate(episode, seconds)
        value_only = self.schedule.is_warming_up(episode, seconds)
        return learn_from(collection, self.setting, self.state, rate, value_only)

    def _score_pool(self, collection: self_play.Collection) -> Metrics:
        pool, metrics = self.state.pool, {}
        for name, results in collection.results_by_opponent().items():
            if name == self_play.TARGET:
                metrics["win_rate/target_sampled"] = fmean(results)
                continue
            pool.record(name, results)
            if name in pool.seeds:
                metrics[f"win_rate/{name.removesuffix('.pt')}"] = fmean(results)
        return metrics

    def _snapshot(self) -> None:
        pool, name = self.state.pool, workspace.snapshot_name(self.state.progress.episode)
        self.pool_files[name] = self._policy().to_bytes()
        write_atomically(self.config.pool_dir / name, self.pool_files[name])
        pool.add_snapshot(name, self.config.pool_size)
        self.pool_files = {member: self.pool_files[member] for member in pool.members}

    def _vital_signs(
        self, collection: self_play.Collection, speed: float, watch: Stopwatch
    ) -> Metrics:
        outcomes, workers = collection.outcomes, self.setting.workers
        return {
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
        if self.deadline == math.inf:
            return self.config.num_episodes
        each = metrics["seconds/collect"] + metrics["seconds/update"]
        in_time = self.state.progress.episode + max(
            1, int((self.deadline - time.monotonic()) / each)
        )
        return min(in_time, self.config.num_episodes or in_time)

    def _policy(self) -> Checkpoint:
        return Checkpoint.of(self.state.network, config=self.config.as_text())

    def _seconds(self) -> float:
        return time.monotonic() - self.clock_origin

    def _save(self) -> None:
        with uninterrupted():
            self.curves.flush()  # First, so that the curves never end before the checkpoint.
            self.saver.save()

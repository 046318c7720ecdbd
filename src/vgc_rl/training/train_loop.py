"""Stage 3: PPO self-play. Collect, compute advantages, update, evaluate, save."""

import logging
import math
import time
from collections.abc import Mapping
from dataclasses import replace

from vgc_rl import compiled
from vgc_rl.agents.roster import AgentSpec
from vgc_rl.config import Config
from vgc_rl.config.resuming import ConfigFiles
from vgc_rl.learning.hardware import Hardware
from vgc_rl.learning.schedule import RunClock
from vgc_rl.reporting.run_record import write_run_record
from vgc_rl.runtime import workspace
from vgc_rl.runtime.agent_names import find_target
from vgc_rl.runtime.context import RunContext
from vgc_rl.runtime.interrupts import stop_if_asked, uninterrupted
from vgc_rl.stopwatch import Stopwatch
from vgc_rl.training import ownership
from vgc_rl.training.evaluator import FINAL_SHARE, Evaluator
from vgc_rl.training.learner import Learner
from vgc_rl.training.monitor import Callback, Monitor, open_monitor
from vgc_rl.training.readiness import require_ready_to_train
from vgc_rl.training.rivals import TARGET, Rivals
from vgc_rl.training.run_state import STARTING_TEACHER, RunState, resume_or_start
from vgc_rl.training.saver import Saver
from vgc_rl.training.seed_pool import clone_origin
from vgc_rl.training.self_play import Collector
from vgc_rl.training.standings import Frozen

log = logging.getLogger(__name__)


def run_ppo(
    config: Config,
    state: RunState,
    collector: Collector,
    learner: Learner,
    evaluator: Evaluator,
    saver: Saver,
    monitor: Monitor,
    deadline: float,
) -> None:
    clock, rivals = RunClock(state.progress.seconds, deadline), collector.rivals
    schedule, is_last = state.schedule, False
    schedule.total_seconds = clock.total_seconds or schedule.total_seconds
    while not is_last:
        stop_if_asked()
        watch = Stopwatch()

        # Collect battles of the policy against itself and its rivals.
        with watch("collect"):
            collection = collector.collect(state.policy(config), state.progress)
        metrics = rivals.win_rates(collection.results_by_opponent())
        before = replace(state.progress, seconds=clock.seconds)
        done = before.after(len(collection.outcomes), collection.decisions)

        # Compute advantages, and update the policy and the value.
        with watch("update"):
            experience = learner.compute_advantages(collection)
            rate, value_only = schedule.learning_rate(config), schedule.is_warming_up(config, done)
            metrics |= learner.update(collection, experience, rate, value_only)
        has_time = clock.seconds_left >= sum(watch.seconds.values())
        is_last = bool(done.limit_reached(config)) or not has_time

        # Evaluate, and now and then add the policy to the pool.
        if is_last or evaluator.is_due(done.iteration):
            with watch("evaluate"):
                final_after = done.iteration - state.finished_at if is_last else None
                frozen = Frozen(done.iteration, state.policy(config))
                metrics |= evaluator.evaluate(frozen, final_after)
        if rivals.wants_snapshot(done.iteration):
            rivals.add_snapshot(state.snapshot(config), done.iteration)

        # Save. An interrupt must not fall between the curves and the checkpoint.
        schedule.advance(config, state.progress, done := replace(done, seconds=clock.seconds))
        state.progress = done
        if is_last:
            state.finished_at, schedule.total_seconds = done.iteration, None
        with uninterrupted():
            monitor.record(done, collection, metrics, watch, 0 if is_last else clock.seconds_left)
            saver.hold(state)
        if saver.is_due:
            saver.save()
        is_last |= monitor.is_told_to_stop(done)
        del collection, experience  # Free their memory before the next collection.


def train(
    context: RunContext,
    deadline: float = math.inf,
    fresh: bool = False,
    own_log: bool = False,
    forget_missing: bool = False,
    config_files: ConfigFiles | None = None,
    extra_opponents: Mapping[str, AgentSpec] | None = None,
    callback: Callback | None = None,
) -> bool:
    """Train until a limit of the config's, the `time.monotonic()` deadline, or an interrupt.

    `extra_opponents` are further opponents for every evaluation. Returns false if the run was
    already at its limit.
    """
    config, dex, teams, dispatcher = context.config, context.dex, context.teams, context.dispatcher
    with workspace.sole_trainer(config), workspace.sole_curve_writer(config):
        require_ready_to_train(config, dex, teams)
        compiled.mention_if_unused()
        if teams.mine:
            log.info("The learner holds %s in every battle.", config.my_team)
        if fresh:
            clone_origin(config, STARTING_TEACHER)  # If the clone does not fit, move nothing.
            ownership.set_run_aside(config, clones_too=False)
        hardware = Hardware.set_up(config)
        state = resume_or_start(config, dex, hardware.device, forget_missing)
        done, state.config_files = state.progress, config_files or {}
        if key := done.limit_reached(config):
            log.info(
                f"The run has done {done.iteration} iterations and {done.decisions:,} decisions, "
                f"and {key}={getattr(config, key)}. To continue, raise {key}, or unset it with "
                f"--set {key}=."
            )
            if config_files is not None:
                _save_settings(config, state, teams.training_fingerprint)
            return False

        exploits = state.lineage.get("exploits")
        target = find_target(config, dex, exploits, greedy=False) if exploits else None
        if exploits:
            extra_opponents = {
                TARGET: find_target(config, dex, exploits, config.eval_mode == "greedy")
            }
        state.teams = tuple(teams.mine or ())
        evaluator = Evaluator(
            config, dispatcher, teams, state.standings, state.pool, extra_opponents or {}
        )
        evaluator.begin(state.policy(config), done.iteration)
        headline = (
            f"Training on {teams.describe_training()}, with the learner on {hardware.device}."
        )
        ownership.claim(config, state.run_id)
        with open_monitor(config, dispatcher, state, own_log, headline, callback) as monitor:
            rivals = Rivals(config, teams, state.pool, target)
            collector = Collector(config, dispatcher, teams, rivals)
            learner = Learner(config, hardware, state)
            saver = Saver(config, teams.training_fingerprint, monitor.curves.flush)
            if config.eval_battles and deadline < math.inf:  # Leave time for the last evaluation.
                deadline -= FINAL_SHARE * (deadline - time.monotonic())
            with saver.guarding(state):
                run_ppo(config, state, collector, learner, evaluator, saver, monitor, deadline)
    return True


def _save_settings(config: Config, state: RunState, teams: str) -> None:
    """Saves the user's changed settings for a run that is at its limit and so will not train."""
    ownership.claim(config, state.run_id)
    write_run_record(
        config, state.progress.iteration, state.run_id, state.network.dex.package.version
    )
    saver = Saver(config, teams, flush_curves=lambda: None)
    saver.hold(state)
    saver.save()

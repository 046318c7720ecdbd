"""Stage 3: PPO self-play. Collect, compute advantages, update, evaluate, save."""

import logging
import math
from dataclasses import replace

from vgc_rl import compiled
from vgc_rl.config import Config
from vgc_rl.learning.hardware import Hardware
from vgc_rl.learning.schedule import RunClock, Schedule
from vgc_rl.runtime import workspace
from vgc_rl.runtime.agent_names import find_target
from vgc_rl.runtime.context import RunContext
from vgc_rl.runtime.interrupts import stop_if_asked, uninterrupted
from vgc_rl.stopwatch import Stopwatch
from vgc_rl.training import ownership, sharing
from vgc_rl.training.evaluator import Evaluator, guests_of
from vgc_rl.training.learner import Learner
from vgc_rl.training.monitor import Monitor, open_monitor
from vgc_rl.training.readiness import require_ready_to_train
from vgc_rl.training.rivals import Rivals
from vgc_rl.training.run_state import STARTING_TEACHER, RunState, resume_or_start
from vgc_rl.training.saver import Saver
from vgc_rl.training.seed_pool import clone_origin
from vgc_rl.training.self_play import Collector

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
    schedule, is_last = Schedule(config, clock.total_seconds), False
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
            rate, value_only = schedule.learning_rate(before), schedule.is_warming_up(done)
            metrics |= learner.update(collection, experience, rate, value_only)
        has_time = clock.seconds_left >= sum(watch.seconds.values())
        is_last = bool(done.limit_reached(config)) or not has_time

        # Evaluate, and now and then add the policy to the pool.
        if is_last or evaluator.is_due(done.iteration):
            with watch("evaluate"):
                metrics |= evaluator.evaluate(state.policy(config), done.iteration)
        if rivals.wants_snapshot(done.iteration):
            rivals.add_snapshot(state.snapshot(config), done.iteration)

        # Save. An interrupt must not fall between the curves and the checkpoint.
        state.progress = replace(done, seconds=clock.seconds)
        with uninterrupted():
            monitor.record(done, collection, metrics, watch, 0 if is_last else clock.seconds_left)
            saver.hold(state)
        if saver.is_due:
            saver.save()
        del collection, experience  # Or they would be held through the next collection.


def train(
    context: RunContext,
    deadline: float = math.inf,
    fresh: bool = False,
    own_log: bool = False,
    forget_missing: bool = False,
) -> None:
    """Train until a limit of the config's, the `time.monotonic()` deadline, or an interrupt."""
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
        done = state.progress
        if key := done.limit_reached(config):
            log.info(
                f"The run has done {done.iteration} iterations and {done.decisions:,} decisions, "
                f"and {key}={getattr(config, key)}. Raise or unset {key} to train on."
            )
            return

        exploits = state.lineage.get("exploits")
        target = find_target(config, dex, exploits, greedy=False) if exploits else None
        guests = guests_of(config, dex, exploits)
        headline = (
            f"Training on {teams.describe_training()}, with the learner on {hardware.device}."
        )
        ownership.claim(config, state.run_id)
        with open_monitor(config, dispatcher, state, own_log, headline) as monitor:
            rivals = Rivals(config, dex, state.pool, target)
            collector = Collector(config, dispatcher, teams, rivals)
            learner = Learner(config, hardware, state)
            evaluator = Evaluator(config, dispatcher, teams, state.standings, rivals, guests)
            saver = Saver(config, teams.training_fingerprint, monitor.curves.flush)
            with saver.guarding(state):
                run_ppo(config, state, collector, learner, evaluator, saver, monitor, deadline)
        if config.hub_repo:
            sharing.publish_latest(context, config.hub_repo)

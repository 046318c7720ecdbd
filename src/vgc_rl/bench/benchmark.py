"""Warms everything up, then takes each measurement in turn, several times over."""

import contextlib
import logging
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from vgc_rl.bench.simulator import play_again, turns_per_cpu_second
from vgc_rl.bench.stock_stack import StockJob
from vgc_rl.config import Config
from vgc_rl.errors import RunError
from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.rollout.arena import Match
from vgc_rl.rollout.jobs import Outcome, PlayJob
from vgc_rl.rollout.workers import Workers
from vgc_rl.showdown.process import Showdown
from vgc_rl.showdown.server import private_server
from vgc_rl.stages import replay_gen, seed_pool, self_play
from vgc_rl.stages.learner import Learner
from vgc_rl.stages.run_state import STARTING_SEED, read_pool, resume_or_start
from vgc_rl.stages.setting import Setting, completed, open_setting
from vgc_rl.stopwatch import Stopwatch

HEURISTIC = "simple_heuristic"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Sizes:
    """How much work goes into one measurement."""

    teacher_battles: int = 600
    warm_up_battles: int = 2600
    warm_up_seconds: float = 35.0
    """The most for each simulator. Node goes on compiling for about this long."""
    simulator_battles: int = 256
    heuristic_battles_a_worker: int = 384
    stock_seconds: float = 8.0
    concurrencies: tuple[int, ...] = (1, 4, 16, 48)
    iterations: int = 3


@dataclass
class Measurements:
    """Each list has an entry for each repeat."""

    cores: int
    stock_concurrency: int
    our_simulator: list[float] = field(default_factory=list)
    stock_simulator: list[float] = field(default_factory=list)
    heuristic: list[float] = field(default_factory=list)
    stock_stack: list[float] = field(default_factory=list)
    training: list[float] = field(default_factory=list)
    learner_decisions: int = 0
    core_seconds: Counter[str] = field(default_factory=Counter)
    """Of training, by phase."""


def measure(config: Config, repeats: int, sizes: Sizes | None = None) -> Measurements:
    with contextlib.ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        paths = ("checkpoint_path", "pool_dir", "replay_dir", "run_dir")
        config = config.model_copy(update={key: scratch / key for key in paths})
        bench = _Bench(stack.enter_context(open_setting(config)), stack, sizes or Sizes())
        for repeat in range(repeats):
            log.info("Measuring, %d of %d.", repeat + 1, repeats)
            bench.measure_once()
        return bench.found


class _Bench:
    def __init__(self, setting: Setting, stack: contextlib.ExitStack, sizes: Sizes) -> None:
        self.setting, self.config, self.sizes = setting, setting.config, sizes
        self.rng = setting.rng("bench")
        # An untrained network plays longer, cheaper battles than any that people train.
        replay_gen.record(setting, STARTING_SEED, sizes.teacher_battles)
        shards = replay_gen.usable_shards(setting, STARTING_SEED)
        seed_pool.clone_teacher(setting, STARTING_SEED, shards)
        self.state = resume_or_start(setting)
        self.learner = Learner(setting, self.state)
        self.rivals = self_play.Rivals(self.state.pool, read_pool(setting, self.state.pool))

        log.info("Warming up.")
        self.simulators = [stack.enter_context(Showdown(stock)) for stock in (False, True)]
        battles = self._play_heuristics(sizes.warm_up_battles)
        for simulator in self.simulators:
            self._warm_up(simulator, battles)
        self._train(Measurements(0, 0), iterations=1)
        # A process of its own, since our workers speed poke-env up.
        self.stock_worker = stack.enter_context(Workers(1, self.config.stall_seconds))
        self.port = stack.enter_context(private_server())
        self._stock_stack(max(sizes.concurrencies), 2 * sizes.stock_seconds)
        best = max(sizes.concurrencies, key=lambda n: self._stock_stack(n, sizes.stock_seconds / 2))
        self.found = Measurements(self.config.num_envs, best)

    def _warm_up(self, simulator: Showdown, battles: list[Outcome]) -> None:
        at_once, deadline = (
            self.config.concurrent_battles,
            time.monotonic() + self.sizes.warm_up_seconds,
        )
        for start in range(0, len(battles), at_once):
            if time.monotonic() < deadline:
                play_again(simulator, battles[start : start + at_once])

    def measure_once(self) -> None:
        found, sizes = self.found, self.sizes
        start = time.perf_counter()
        battles = self._play_heuristics(sizes.heuristic_battles_a_worker * self.config.num_envs)
        found.heuristic.append(sum(b.decisions for b in battles) / (time.perf_counter() - start))
        found.stock_stack.append(self._stock_stack(found.stock_concurrency, sizes.stock_seconds))
        if not found.stock_stack[-1]:
            raise RunError("poke-env's players made no decision through the stock server.")
        self._train(found, sizes.iterations)
        ours, stock = turns_per_cpu_second(
            self.simulators[0],
            self.simulators[1],
            battles[: sizes.simulator_battles],
            self.config.concurrent_battles,
        )
        found.our_simulator.append(ours)
        found.stock_simulator.append(stock)

    def _play_heuristics(self, battles: int) -> list[Outcome]:
        setting, config = self.setting, self.config
        specs = [setting.draw_battle(setting.training_teams, self.rng) for _ in range(battles)]
        matches = [Match(spec, (HEURISTIC, HEURISTIC)) for spec in specs]
        shares = filter(None, (matches[i :: config.num_envs] for i in range(config.num_envs)))
        jobs = (
            PlayJob(share, {HEURISTIC: HEURISTIC}, config.concurrent_battles, config.max_turns)
            for share in shares
        )
        return [outcome for report in setting.play(jobs) for outcome in completed(report)]

    def _stock_stack(self, concurrency: int, seconds: float) -> float:
        setting, sheets = self.setting, self.config.open_team_sheets >= 0.5
        teams = setting.training_teams
        job = StockJob(self.port, setting.dex.format, teams, sheets, concurrency, seconds)
        return next(self.stock_worker.map([job]))

    def _train(self, found: Measurements, iterations: int) -> None:
        state, watch, decisions = self.state, Stopwatch(), 0
        for _ in range(iterations):
            with watch("collect"):
                policy = Checkpoint.of(state.network).to_bytes()
                collection = self_play.start_collecting(
                    self.setting, policy, self.rivals, state.progress.episode
                )()
            with watch("update"):
                self.learner.learn_from(collection, self.config.lr)
            decisions += collection.decisions
            state.progress.episode += 1
            found.core_seconds.update(collection.worker_seconds)
        found.training.append(decisions / sum(watch.seconds.values()))
        found.learner_decisions += decisions
        found.core_seconds.update(
            {
                "update": found.cores * watch.seconds["update"],
                "total": found.cores * sum(watch.seconds.values()),
            }
        )

"""Warms everything up, then takes each measurement in turn, several times over."""

import contextlib
import logging
import math
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from vgc_rl import compiled
from vgc_rl.bench.simulator import play_again, turns_per_cpu_second
from vgc_rl.bench.stock_stack import StockJob
from vgc_rl.bench.thinking import Thinker
from vgc_rl.config import Config
from vgc_rl.errors import RunError
from vgc_rl.learning.hardware import Hardware
from vgc_rl.rollout.arena import Match
from vgc_rl.rollout.jobs import Outcome, PlayJob
from vgc_rl.rollout.workers import Workers
from vgc_rl.runtime.context import RunContext, open_context
from vgc_rl.showdown.process import Showdown
from vgc_rl.showdown.server import private_server
from vgc_rl.showdown.simulator import BattleSpec
from vgc_rl.stopwatch import Stopwatch
from vgc_rl.teams.sampling import draw_battle
from vgc_rl.training import replay_gen, seed_pool
from vgc_rl.training.learner import Learner
from vgc_rl.training.rivals import Rivals
from vgc_rl.training.run_state import STARTING_TEACHER, resume_or_start
from vgc_rl.training.self_play import Collector
from vgc_rl.training.teachers import Teacher, usable_shards

HEURISTIC = "simple_heuristic"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Sizes:
    """How much work goes into one measurement."""

    teacher_battles: int = 600
    warm_up_battles: int = 2600
    warm_up_seconds: float = 35.0
    """The limit for each simulator. Node's JIT compiler takes about this long to settle."""
    simulator_battles: int = 256
    heuristic_battles_a_worker: int = 384
    stock_seconds: float = 8.0
    concurrencies: tuple[int, ...] = (1, 4, 16, 48)
    iterations: int = 3
    search_battles: int = 8
    """Battles searched concurrently. A third as many are then searched one at a time."""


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
    search: list[float] = field(default_factory=list)
    lone_search: list[float] = field(default_factory=list)
    decision: list[float] = field(default_factory=list)
    torch_decision: list[float] = field(default_factory=list)
    learner_decisions: int = 0
    core_seconds: Counter[str] = field(default_factory=Counter)
    """The core-seconds spent in each phase of training."""


def measure(config: Config, repeats: int, sizes: Sizes | None = None) -> Measurements:
    compiled.mention_if_unused()
    with contextlib.ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        paths = ("checkpoint_path", "pool_dir", "replay_dir", "run_dir")
        config = config.model_copy(update={key: scratch / key for key in paths})
        bench = _Bench(stack.enter_context(open_context(config)), stack, sizes or Sizes())
        for repeat in range(repeats):
            log.info("Measuring, %d of %d.", repeat + 1, repeats)
            bench.measure_once()
        return bench.found


class _Bench:
    def __init__(self, context: RunContext, stack: contextlib.ExitStack, sizes: Sizes) -> None:
        config, dex, dispatcher = context.config, context.dex, context.dispatcher
        self.config, self.dispatcher, self.sizes = config, dispatcher, sizes
        self.teams = context.teams.training or context.teams.validation
        self.rng = config.rng("bench")
        # Clone first: an untrained network plays unrealistically long, cheap battles.
        replay_gen.record(
            context, Teacher.named(config, dex, STARTING_TEACHER), sizes.teacher_battles
        )
        shards = usable_shards(config, STARTING_TEACHER)
        seed_pool.clone_teacher(config, dex, dispatcher.workers, STARTING_TEACHER, shards)
        hardware = Hardware.set_up(config)
        self.state = resume_or_start(config, dex, hardware.device)
        self.learner = Learner(config, hardware, self.state)
        # Without overlap, so that each phase is timed by itself.
        in_turn = config.model_copy(update={"overlap": False})
        rivals = Rivals(config, context.teams, self.state.pool)
        self.collector = Collector(in_turn, dispatcher, context.teams, rivals)

        log.info("Warming up.")
        package = context.showdown.package
        self.simulators = [stack.enter_context(Showdown(stock, package)) for stock in (False, True)]
        battles = self._play_heuristics(sizes.warm_up_battles)
        for simulator in self.simulators:
            self._warm_up(simulator, battles)
        self._train(Measurements(0, 0), iterations=1)
        self.thinker = Thinker(config, dex, self.simulators[0])
        warm_up = self._draw(self.sizes.search_battles)
        self.thinker.outcomes_per_cpu_second(warm_up, len(warm_up))
        # A process of its own, since our workers speed poke-env up.
        self.stock_worker = stack.enter_context(Workers(1, self.config.stall_seconds))
        self.server_format = dex.server_format
        self.port = stack.enter_context(private_server(package=package))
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
        self._think(self._draw(sizes.search_battles))

    def _think(self, battles: list[BattleSpec]) -> None:
        found, thinker = self.found, self.thinker
        found.search.append(thinker.outcomes_per_cpu_second(battles, len(battles)))
        fewer = self._draw(math.ceil(len(battles) / 3))
        found.lone_search.append(thinker.outcomes_per_cpu_second(fewer, at_once=1))
        ours, plain = thinker.decisions_per_second(battles)
        found.decision.append(ours)
        found.torch_decision.append(plain)

    def _draw(self, battles: int) -> list[BattleSpec]:
        return [draw_battle(self.config, self.rng, self.teams, self.teams) for _ in range(battles)]

    def _play_heuristics(self, battles: int) -> list[Outcome]:
        config = self.config
        matches = [Match(spec, (HEURISTIC, HEURISTIC)) for spec in self._draw(battles)]
        shares = filter(None, (matches[i :: config.num_envs] for i in range(config.num_envs)))
        jobs = (
            PlayJob(share, {HEURISTIC: HEURISTIC}, config.concurrent_battles, config.max_turns)
            for share in shares
        )
        return [outcome for report in self.dispatcher.play(jobs) for outcome in report.completed]

    def _stock_stack(self, concurrency: int, seconds: float) -> float:
        format_id, sheets = self.server_format, self.config.open_team_sheets >= 0.5
        job = StockJob(self.port, format_id, self.teams, sheets, concurrency, seconds)
        return next(self.stock_worker.map([job]))

    def _train(self, found: Measurements, iterations: int) -> None:
        state, watch, decisions = self.state, Stopwatch(), 0
        for _ in range(iterations):
            with watch("collect"):
                collection = self.collector.collect(state.policy(self.config), state.progress)
            with watch("update"):
                experience = self.learner.compute_advantages(collection)
                self.learner.update(collection, experience, self.config.lr)
            decisions += collection.decisions
            state.progress.iteration += 1
            found.core_seconds.update(collection.worker_seconds)
        found.training.append(decisions / sum(watch.seconds.values()))
        found.learner_decisions += decisions
        found.core_seconds.update(
            {
                "update": found.cores * watch.seconds["update"],
                "total": found.cores * sum(watch.seconds.values()),
            }
        )

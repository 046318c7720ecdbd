"""Starts the workers that a config asks for, and hands them battles."""

import contextlib
import copy
import functools
import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from vgc_rl import plug_ins
from vgc_rl.agents.roster import NeuralSpec
from vgc_rl.config import Config
from vgc_rl.plug_ins import require_importable
from vgc_rl.rollout import ray_start
from vgc_rl.rollout.backend import Backend, in_order
from vgc_rl.rollout.jobs import PlayJob, Report, WarmUpJob
from vgc_rl.rollout.workers import Workers
from vgc_rl.runtime.failures import Failures
from vgc_rl.showdown.dex import Dex
from vgc_rl.showdown.package import Package

if TYPE_CHECKING:
    from vgc_rl.rollout.central import CentralInference

log = logging.getLogger(__name__)


class _Running(NamedTuple):
    workers: Backend
    central: "CentralInference | None"


class Dispatcher:
    """Sends jobs to workers, which start on first use and stop when `stack` closes."""

    def __init__(
        self,
        config: Config,
        dex: Dex,
        package: Package,
        stack: contextlib.ExitStack,
        after_job: Callable[[], None],
    ) -> None:
        self.failures, self._after_job = Failures(config.run_dir), after_job
        self._device = config.worker_device
        self._running = functools.cache(
            functools.partial(_start_workers, config, dex, package, stack)
        )

    def for_run(self, run_dir: Path) -> Self:
        """Returns a copy that shares the workers, but saves failed battles under `run_dir`."""
        other = copy.copy(self)
        other.failures = Failures(run_dir)
        return other

    @property
    def workers(self) -> Backend:
        return self._running().workers

    @property
    def central(self) -> "CentralInference | None":
        return self._running().central

    def warm_up(self, config: Config, with_torch: bool) -> None:
        """Start local workers now, and do not wait for them."""
        if config.backend == "local" and not config.central_inference:
            for _ in range(self.workers.count):
                self.workers.start(WarmUpJob(config.base_format, with_torch))

    def play(self, jobs: Iterable[PlayJob]) -> Iterator[Report]:
        return in_order(map(self.start, jobs), self.workers)

    def start(self, job: PlayJob) -> Callable[[], Report]:
        """Starts `job`, and returns a function that waits for its report."""
        require_importable([*job.agents.values(), job.reward, job.early_end])
        central = self.central
        networks = {n: spec for n, spec in job.agents.items() if isinstance(spec, NeuralSpec)}
        placed = {name: replace(spec, device=self._device) for name, spec in networks.items()}
        hosted = {
            n: central.host(spec) for n, spec in networks.items() if central and not spec.mixes
        }
        wait = self.workers.start(replace(job, agents={**job.agents, **placed, **hosted}))

        def finish() -> Report:
            report = wait()
            if central:
                central.release(hosted.values())
            self._after_job()
            self.failures.review(report.outcomes)
            return report

        return finish


def _start_workers(
    config: Config, dex: Dex, package: Package, stack: contextlib.ExitStack
) -> _Running:
    if config.worker_device != "cpu":
        from vgc_rl.learning.hardware import require_device  # Heuristics alone need no torch.

        require_device("worker_device", config.worker_device)
    central = stack.enter_context(_central(config, dex)) if config.central_inference else None
    if config.backend == "ray":
        return _Running(stack.enter_context(_ray_workers(config, package)), central)
    workers = Workers(
        config.num_envs, config.stall_seconds, central.ask if central else None, package
    )
    return _Running(stack.enter_context(workers), central)


def _central(config: Config, dex: Dex) -> "CentralInference":
    from vgc_rl.learning.hardware import CPU, Hardware
    from vgc_rl.rollout.central import CentralInference

    device = Hardware.set_up(config).device
    if device.type == "mps":
        log.info("Central inference runs on the CPU, because only one thread may use MPS.")
        device = CPU.device
    return CentralInference(
        dex, device, config.min_inference_size, config.inference_wait, config.num_envs
    )


def _ray_workers(config: Config, package: Package) -> Backend:
    plug_ins.require_extra("ray", "backend=ray")
    ray_start.connect(config.ray_address, config.num_envs, plug_ins.local_modules())
    from vgc_rl.rollout.ray_workers import RayWorkers

    return RayWorkers(config.stall_seconds, package)

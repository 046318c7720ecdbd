"""Starts the workers that a config asks for, and hands them battles."""

import contextlib
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from vgc_rl import plug_ins
from vgc_rl.agents.roster import NeuralSpec
from vgc_rl.config import Config
from vgc_rl.rollout import ray_start
from vgc_rl.rollout.backend import Backend
from vgc_rl.rollout.jobs import PlayJob, Report
from vgc_rl.rollout.workers import Workers
from vgc_rl.showdown.dex import Dex

if TYPE_CHECKING:
    from vgc_rl.rollout.central import CentralInference


class Dispatcher:
    """All that it starts ends with `stack`."""

    workers: Backend

    def __init__(self, config: Config, dex: Dex, stack: contextlib.ExitStack) -> None:
        self.central = (
            stack.enter_context(_central(config, dex)) if config.central_inference else None
        )
        if config.backend == "ray":
            self.workers = stack.enter_context(_ray_workers(config))
        else:
            answer = self.central.ask if self.central else None
            self.workers = stack.enter_context(
                Workers(config.num_envs, config.stall_seconds, answer)
            )

    def start(self, job: PlayJob) -> Callable[[], Report]:
        """Calling the result waits for the job."""
        if not (central := self.central):
            return self.workers.start(job)
        hosted = {n: central.host(s) for n, s in job.agents.items() if isinstance(s, NeuralSpec)}
        wait = self.workers.start(replace(job, agents={**job.agents, **hosted}))

        def finish() -> Report:
            report = wait()
            central.release(hosted.values())
            return report

        return finish


def _central(config: Config, dex: Dex) -> "CentralInference":
    from vgc_rl.learning.hardware import Hardware  # Heuristics alone need no torch.
    from vgc_rl.rollout.central import CentralInference

    device = Hardware.set_up(config).device
    return CentralInference(
        dex, device, config.min_inference_size, config.inference_wait, config.num_envs
    )


def _ray_workers(config: Config) -> Backend:
    plug_ins.require_extra("ray", "backend=ray")
    ray_start.connect(config.ray_address, config.num_envs, plug_ins.local_modules())
    from vgc_rl.rollout.ray_workers import RayWorkers

    return RayWorkers(config.stall_seconds)

"""Runs jobs as Ray tasks. Ray schedules them, and carries the weights and the results."""

import functools
import io
import logging
import os
import pickle
import threading
import time
from collections.abc import Callable
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from vgc_rl.agents.roster import Link
from vgc_rl.config.cores import collect_garbage_seldom
from vgc_rl.errors import UserError
from vgc_rl.rollout.backend import Backend, Result
from vgc_rl.rollout.jobs import Job
from vgc_rl.showdown.package import Package
from vgc_rl.showdown.process import Showdown

LARGE_BYTES = 64 * 1024
KEPT_VERSIONS = 64
POLL_SECONDS = 1.0

log = logging.getLogger(__name__)


class RayWorkers(Backend):
    """Ray must be connected; closing this disconnects it."""

    def __init__(self, stall_seconds: float, package: Package) -> None:
        self._stall_seconds, self._package, self._cpus = stall_seconds, package, -1
        # Not retried by Ray, which would hide the fault from the log and the curves.
        self._task = ray.remote(num_cpus=1, max_retries=0)(_run)
        self._share = functools.lru_cache(KEPT_VERSIONS)(ray.put)
        """One object for each version of the weights, which a node then fetches once."""

    @property
    def count(self) -> int:
        cpus = int(ray.cluster_resources().get("CPU", 0))
        if cpus != self._cpus:
            waiting = "" if cpus else " Waiting for a node to join."
            log.info("The Ray cluster has %d CPUs.%s", cpus, waiting)
            self._cpus = cpus
        return max(1, cpus)

    def start(self, job: Job[Result]) -> Callable[[], Result]:
        return functools.partial(self._wait, job, self._submit(job))

    def _submit(self, job: Job[Any]) -> Any:
        message, large = _pack(job)
        return self._task.remote(
            self._stall_seconds, self._package, message, *map(self._share, large)
        )

    def _wait(self, job: Job[Result], pending: Any) -> Result:
        attempt = 0
        while True:
            while not ray.wait([pending], timeout=POLL_SECONDS)[0]:
                _ = self.count  # Logs any change in the cluster's size.
            try:
                result: Result = ray.get(pending)
                return result
            except RayError as error:
                if isinstance(error, RayTaskError) and isinstance(error.cause, UserError):
                    raise UserError(f"On a Ray node: {error.cause}") from error
                attempt += 1
                cause = str(error).strip()
                is_fault = isinstance(error, RayTaskError)
                self._note_loss(job, cause if is_fault else cause.partition("\n")[0], attempt)
                pending = self._submit(job)

    def close(self) -> None:
        self._share.cache_clear()
        ray.shutdown()


def _pack(job: Job[Any]) -> tuple[bytes, list[bytes]]:
    """Pickles the job without its large byte strings (the weights), which it returns apart."""
    large: list[bytes] = []

    class Packer(pickle.Pickler):
        def persistent_id(self, part: object) -> int | None:
            if not isinstance(part, bytes) or len(part) < LARGE_BYTES:
                return None
            large.append(part)
            return len(large) - 1

    message = io.BytesIO()
    Packer(message).dump(job)
    return message.getvalue(), large


def _run(stall_seconds: float, package: Package, message: bytes, *large: bytes) -> Any:
    class Unpacker(pickle.Unpickler):
        def persistent_load(self, place: int) -> bytes:
            return large[place]

    job, showdown = Unpacker(io.BytesIO(message)).load(), _showdown(package)
    done, heard = threading.Event(), time.monotonic()

    def heartbeat() -> None:
        nonlocal heard
        heard = time.monotonic()

    def watch() -> None:
        while not done.wait(POLL_SECONDS):
            if time.monotonic() - heard > stall_seconds:
                showdown.kill()
                os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
    try:
        return job.run(showdown, Link(heartbeat))
    except BaseException:
        _showdown.cache_clear()  # It may be dead, or hold battles that nobody will finish.
        showdown.close()
        raise
    finally:
        done.set()


@functools.cache
def _showdown(package: Package) -> Showdown:
    """Returns this Ray worker process's Showdown. The first call on a node installs the package."""
    collect_garbage_seldom()
    return Showdown(package=package)

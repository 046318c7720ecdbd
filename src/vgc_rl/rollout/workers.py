"""A pool of worker processes that replaces any that crashes or hangs, and redoes its job."""

import contextlib
import logging
import os
import pickle
import queue
import subprocess
import sys
import time
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, Self, TypeVar

import psutil

from vgc_rl.errors import RunError
from vgc_rl.rollout.jobs import Job
from vgc_rl.showdown.install import ensure_installed
from vgc_rl.showdown.process import DETACHED

ATTEMPTS = 4
POLL_SECONDS = 0.2
GRACE_SECONDS = 1.0

Result = TypeVar("Result")

log = logging.getLogger(__name__)

# The workers fill the cores between them.
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")


class _WorkerLostError(Exception):
    pass


class _Worker:
    def __init__(self) -> None:
        # -P keeps the workspace off the import path, where a user's `random.py` would break it.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "vgc_rl.rollout.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD,
            **DETACHED,
        )
        self.last_heard: float | None = None
        """Set only while it has a job."""
        self.stalled = False

    def run(self, job: Job[Any]) -> Any:
        assert self.process.stdin and self.process.stdout
        # Pickled twice: unpickling a job may import, and the worker's listener must never be busy.
        message = pickle.dumps(job)
        try:
            self.last_heard = time.monotonic()
            pickle.dump(message, self.process.stdin)
            self.process.stdin.flush()
            while (reply := pickle.load(self.process.stdout))[0] == "alive":
                self.last_heard = time.monotonic()
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            cause = "It stopped answering (see stall_seconds)." if self.stalled else "It died."
            raise _WorkerLostError(cause) from error
        finally:
            self.last_heard = None
        if reply[0] == "failed":
            raise _WorkerLostError(reply[1].strip())
        return reply[1]

    def kill(self) -> None:
        if self.process.poll() is not None:
            return
        with contextlib.suppress(psutil.NoSuchProcess):
            children = psutil.Process(self.process.pid).children(recursive=True)
            self.process.terminate()  # A sound worker then ends and reaps its own Showdown.
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.process.wait(GRACE_SECONDS)
            for child in children:
                with contextlib.suppress(psutil.NoSuchProcess):
                    child.kill()
        self.process.kill()

    def close(self) -> None:
        self.kill()
        self.process.wait()
        for pipe in (self.process.stdin, self.process.stdout):
            with contextlib.suppress(OSError):
                pipe.close()  # type: ignore[union-attr]


class Workers:
    def __init__(self, count: int, stall_seconds: float) -> None:
        ensure_installed()
        self.count = count
        self.restarts = 0
        self.dropped_battles = 0
        self._stall_seconds = stall_seconds
        self._closing = False
        self._workers = [_Worker() for _ in range(count)]
        self._idle: queue.SimpleQueue[int] = queue.SimpleQueue()
        for index in range(count):
            self._idle.put(index)
        # A thread waits on each worker's pipes, so that a stuck pipe never blocks the caller.
        self._threads = ThreadPoolExecutor(count)

    def map(self, jobs: Iterable[Job[Result]]) -> Iterator[Result]:
        """Each job's result, in order. Jobs are drawn only shortly before they can start."""
        pending: deque[Future[Result]] = deque()
        for job in jobs:
            pending.append(self._threads.submit(self._run, job))
            if len(pending) > self.count + 1:
                yield self._wait(pending.popleft())
        while pending:
            yield self._wait(pending.popleft())

    def _wait(self, future: Future[Result]) -> Result:
        while not wait([future], POLL_SECONDS).done:
            for worker in self._workers:
                heard = worker.last_heard
                if heard and time.monotonic() - heard > self._stall_seconds:
                    worker.stalled = True
                    worker.kill()
        return future.result()

    def _run(self, job: Job[Any]) -> Any:
        index = self._idle.get()
        try:
            for _ in range(ATTEMPTS):
                if self._closing:
                    return None
                try:
                    return self._workers[index].run(job)
                except _WorkerLostError as error:
                    cause = str(error)
                    if not self._closing:
                        self._replace(index, job, cause)
            raise RunError(f"A worker failed {ATTEMPTS} times running on the same job:\n{cause}")
        finally:
            self._idle.put(index)

    def _replace(self, index: int, job: Job[Any], cause: str) -> None:
        self.restarts += 1
        self.dropped_battles += job.battles
        log.warning(
            "Replacing a worker; its %d battles are dropped and played again. %s",
            job.battles,
            cause.splitlines()[-1],
        )
        self._workers[index].close()
        self._workers[index] = _Worker()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closing = True
        for worker in self._workers:
            worker.kill()
        self._threads.shutdown(cancel_futures=True)
        for worker in self._workers:
            worker.close()

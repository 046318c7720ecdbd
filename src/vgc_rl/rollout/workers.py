"""A pool of worker processes that replaces any that crashes or hangs, and redoes its job."""

import contextlib
import functools
import json
import os
import pickle
import queue
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

import psutil

from vgc_rl.agents.roster import AskParent
from vgc_rl.rollout.backend import ONE_THREAD, Backend, Result
from vgc_rl.rollout.jobs import Job
from vgc_rl.showdown.package import PINNED, Package
from vgc_rl.showdown.process import DETACHED

POLL_SECONDS = 0.2
GRACE_SECONDS = 1.0


class _WorkerLostError(Exception):
    pass


class _Worker:
    def __init__(self, package: Package) -> None:
        arguments = [json.dumps(package), *map(str, sys.path)]
        # -P keeps the workspace off the import path, where a user's `random.py` would break it.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "vgc_rl.rollout.worker", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | ONE_THREAD,
            **DETACHED,
        )
        self.last_heard: float | None = None
        """When the last message was exchanged, by `time.monotonic()`. None while it has no job."""
        self.stalled = False

    def run(self, job: Job[Any], answer: AskParent | None) -> Any:
        assert self.process.stdout
        try:
            self._send(job)
            while (reply := pickle.load(self.process.stdout))[0] in ("alive", "asking"):
                self.last_heard = time.monotonic()
                if reply[0] == "asking":
                    assert answer
                    self._send(answer(*reply[1]))
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            cause = "It stopped answering (see stall_seconds)." if self.stalled else "It died."
            raise _WorkerLostError(cause) from error
        finally:
            self.last_heard = None
        if reply[0] == "failed":
            raise _WorkerLostError(reply[1].strip())
        return reply[1]

    def _send(self, message: object) -> None:
        assert self.process.stdin
        # Pickled twice: unpickling a job may import, and the worker's listener must never be busy.
        data = pickle.dumps(message)
        self.last_heard = time.monotonic()
        pickle.dump(data, self.process.stdin)
        self.process.stdin.flush()

    def kill(self) -> None:
        if self.process.poll() is not None:
            return
        with contextlib.suppress(psutil.NoSuchProcess):
            children = psutil.Process(self.process.pid).children(recursive=True)
            self.process.terminate()  # A healthy worker then kills and reaps its own Showdown.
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


class Workers(Backend):
    """`answer` serves inference requests for the networks that the parent process hosts."""

    def __init__(
        self,
        count: int,
        stall_seconds: float,
        answer: AskParent | None = None,
        package: Package = PINNED,
    ) -> None:
        _ = package.folder  # Installed here, once, and not by each worker.
        self._stall_seconds, self._answer, self._package = stall_seconds, answer, package
        self._closing = False
        self._workers = [_Worker(package) for _ in range(count)]
        self._idle: queue.SimpleQueue[int] = queue.SimpleQueue()
        for index in range(count):
            self._idle.put(index)
        # A thread waits on each worker's pipes, so that a stuck pipe never blocks the caller.
        self._threads = ThreadPoolExecutor(count)

    @property
    def count(self) -> int:
        return len(self._workers)

    def start(self, job: Job[Result]) -> Callable[[], Result]:
        return functools.partial(self._wait, self._threads.submit(self._run, job))

    def _wait(self, future: Future[Result]) -> Result:
        while not wait([future], POLL_SECONDS).done:
            for worker in self._workers:
                heard = worker.last_heard
                if heard and time.monotonic() - heard > self._stall_seconds:
                    worker.stalled = True
                    worker.kill()
        return future.result()

    def _run(self, job: Job[Any]) -> Any:
        index, attempt = self._idle.get(), 0
        try:
            while not self._closing:
                try:
                    return self._workers[index].run(job, self._answer)
                except _WorkerLostError as error:
                    if not self._closing:
                        attempt += 1
                        self._workers[index].close()
                        self._workers[index] = _Worker(self._package)
                        self._note_loss(job, str(error), attempt)
        finally:
            self._idle.put(index)

    def close(self) -> None:
        self._closing = True
        for worker in self._workers:
            worker.kill()
        self._threads.shutdown(cancel_futures=True)
        for worker in self._workers:
            worker.close()

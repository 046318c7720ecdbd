"""A Node subprocess that holds Showdown and answers one JSON line with another."""

import contextlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, Self

import orjson

from vgc_rl.errors import RunError
from vgc_rl.showdown.install import find_node
from vgc_rl.showdown.package import PINNED, Package

SCRIPTS = Path(__file__).parent / "js"
_V8_FLAGS = [
    # Battles make much short-lived garbage, which a larger young heap collects less often.
    "--max-semi-space-size=32",
    # Without this, finished battles grow the heap to several times the size of the live data.
    "--heap-growing-percent=40",
    # The other cores have workers of their own, and waking a GC thread costs more than it saves.
    "--single-threaded-gc",
    # Without these, V8 discards compiled code while idle, and recompiling takes seconds.
    "--no-memory-reducer",
    "--no-flush-bytecode",
    "--retain-maps-for-n-gc=1000",
]

# Out of the terminal's process group, a child never sees Ctrl-C; it ends when its input closes.
DETACHED: dict[str, Any]
if sys.platform == "win32":
    DETACHED = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    DETACHED = {"start_new_session": True}


class ShowdownCrashError(RunError):
    """The subprocess died."""


class Showdown:
    """The subprocess. `stock=True` leaves the simulator exactly as it ships.

    It starts with the first call, or with `start`. A call after `close` starts it anew.
    """

    def __init__(self, stock: bool = False, package: Package = PINNED) -> None:
        self.package, self._stock = package, stock or not package.is_patched
        self._process: subprocess.Popen[bytes] | None = None
        self._is_answer_due = False
        self.seconds_waited = 0.0
        """Time spent waiting for Node's answers, excluding JSON encoding and decoding in Python."""

    def start(self) -> "subprocess.Popen[bytes]":
        """Starts Node if needed, without waiting: other work can overlap its one-second load."""
        if self._process is None:
            script, folder = str(SCRIPTS / "worker.js"), str(self.package.folder)
            command = [find_node(), *_V8_FLAGS, script, folder]
            self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (closed by `close`)
            self._process = subprocess.Popen(
                [*command, "--stock"] if self._stock else command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._errors,
                **DETACHED,
            )
        return self._process

    @property
    def pid(self) -> int:
        return self.start().pid

    def call(self, operation: str, **arguments: Any) -> Any:
        """Run one of the operations listed in `js/worker.js`."""
        self.send(operation, **arguments)
        return orjson.loads(self.receive())

    def send(self, operation: str, **arguments: Any) -> None:
        """The first half of `call`, for a caller that has other work to do meanwhile."""
        if self._is_answer_due:  # The previous caller was interrupted before `receive`.
            self.receive()
        process, message = self.start(), orjson.dumps([operation, arguments]) + b"\n"
        assert process.stdin
        # A broken pipe shows as a missing answer, and then the cause is reported.
        with contextlib.suppress(OSError):
            process.stdin.write(message)
            process.stdin.flush()
        self._is_answer_due = True

    def receive(self) -> bytes:
        """The answer to what was sent, as JSON."""
        process, start = self.start(), time.perf_counter()
        assert process.stdout
        line: bytes = process.stdout.readline()
        self._is_answer_due = False
        self.seconds_waited += time.perf_counter() - start
        if not line.endswith(b"\n"):
            status = process.wait()
            self._errors.seek(0)
            cause = self._errors.read().decode("utf-8", "replace").strip()[-2000:]
            raise ShowdownCrashError(f"Showdown exited with status {status}. {cause}".strip())
        return line

    def kill(self) -> None:
        """End the subprocess; safe to call from another thread. Calls fail until `close`."""
        if process := self._process:
            process.kill()
            process.wait()

    def close(self) -> None:
        self.kill()
        process, self._process, self._is_answer_due = self._process, None, False
        if process:
            assert process.stdin and process.stdout
            with contextlib.suppress(OSError):
                process.stdin.close()
            process.stdout.close()
            self._errors.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

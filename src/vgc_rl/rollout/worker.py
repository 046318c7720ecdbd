"""A worker process: runs the pickled jobs that come on standard input, beside its own Showdown."""

import json
import os
import pickle
import queue
import signal
import sys
import threading
import time
import traceback
from pathlib import Path
from typing import Any, BinaryIO, NoReturn

from vgc_rl.agents.neural import InferenceRequest, InferenceResponse
from vgc_rl.agents.roster import Link
from vgc_rl.config.cores import collect_garbage_seldom
from vgc_rl.showdown.package import Package
from vgc_rl.showdown.process import Showdown

HEARTBEAT_SECONDS = 0.25


def main() -> None:
    # Add the parent's import path, to find its plug-ins. It goes last, so it shadows no module.
    sys.path += [folder for folder in sys.argv[2:] if folder not in sys.path]
    jobs, channel = _take_standard_streams()
    showdown = Showdown(package=Package(*json.loads(sys.argv[1])))
    showdown.start()
    signal.signal(signal.SIGTERM, lambda *_: _exit(showdown))
    inbox: queue.Queue[bytes] = queue.Queue()
    threading.Thread(target=_listen, args=(jobs, inbox, showdown), daemon=True).start()
    last_beat = 0.0

    def heartbeat() -> None:
        nonlocal last_beat
        if time.monotonic() - last_beat > HEARTBEAT_SECONDS:
            last_beat = time.monotonic()
            _send(channel, "alive", None)

    def ask(key: int, request: InferenceRequest) -> InferenceResponse:
        _send(channel, "asking", (key, request))
        response: InferenceResponse = pickle.loads(inbox.get())
        return response

    collect_garbage_seldom()
    try:
        while True:
            job = pickle.loads(inbox.get())
            heartbeat()
            _send(channel, "done", job.run(showdown, Link(heartbeat, ask)))
    except Exception:
        _send(channel, "failed", traceback.format_exc())
    finally:
        _exit(showdown)


def _take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Move the pipes to and from the parent off descriptors 0 and 1."""
    jobs, channel = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # On Windows, loading a library can query standard input, and hang while a thread reads it.
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)  # A stray print must not enter the channel.
    return jobs, channel


def _listen(jobs: BinaryIO, inbox: "queue.Queue[bytes]", showdown: Showdown) -> None:
    """Queues the parent's messages. Exits, even mid-job, when the parent's end closes the pipe."""
    try:
        while True:
            inbox.put(pickle.load(jobs))
    finally:
        _exit(showdown)


def _send(channel: BinaryIO, kind: str, payload: Any) -> None:
    pickle.dump((kind, payload), channel, pickle.HIGHEST_PROTOCOL)
    channel.flush()


def _exit(showdown: Showdown) -> NoReturn:
    showdown.kill()
    os._exit(0)


if __name__ == "__main__":
    main()

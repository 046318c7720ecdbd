"""Ctrl-C and SIGTERM: both stop the work, but neither in the middle of a save."""

import contextlib
import math
import signal
import threading
import time
from collections.abc import Iterator

ECHO_SECONDS = 1.0

_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_stop_asked = threading.Event()


def stop_on_signals() -> None:
    last = -math.inf

    def stop(*_: object) -> None:
        # Ignore duplicates: launchers such as `uv run` forward a signal that we also get directly.
        nonlocal last
        if time.monotonic() - last > ECHO_SECONDS:
            last = time.monotonic()
            _stop_asked.set()
            raise KeyboardInterrupt

    for number in _SIGNALS:
        signal.signal(number, stop)


def stop_if_asked() -> None:
    """Raises `KeyboardInterrupt` if a signal came: one raised in a finaliser would be lost."""
    if _stop_asked.is_set():
        raise KeyboardInterrupt


@contextlib.contextmanager
def uninterrupted() -> Iterator[None]:
    """A signal that arrives in the block takes effect after it."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    caught: list[int] = []
    handlers = {n: signal.signal(n, lambda number, _: caught.append(number)) for n in _SIGNALS}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    if caught:
        signal.raise_signal(caught[0])

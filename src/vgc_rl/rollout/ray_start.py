"""Joins a Ray cluster, or starts a local one that uses only the loopback interface."""

import contextlib
import logging
import os
import signal
import socket
import threading
from collections.abc import Iterator
from typing import Any
from unittest import mock

from vgc_rl.errors import UserError
from vgc_rl.rollout.backend import ONE_THREAD

CONNECT_SECONDS = 5

LOOPBACK_ONLY = {
    # Despite its name, on every system this makes Ray take 127.0.0.1 for the node's address.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
}
"""Environment variables that Ray reads when it is imported."""


def connect(address: str | None, cpus: int, modules: list[str]) -> None:
    """`modules` are the paths of the user's own code, which Ray copies to each node."""
    # Under `uv run`, Ray would otherwise send the whole current folder to every node.
    os.environ.setdefault("RAY_ENABLE_UV_RUN_RUNTIME_ENV", "0")
    if address:
        _require_listener(address)
    else:
        os.environ.update(LOOPBACK_ONLY)
    import ray
    from ray.exceptions import RayError

    environment = {"env_vars": ONE_THREAD} | ({"py_modules": modules} if modules else {})
    options: dict[str, Any] = {
        "runtime_env": environment,
        "logging_level": logging.ERROR,
        "log_to_driver": False,
    }
    on_termination = signal.getsignal(signal.SIGTERM)
    if address:
        try:
            ray.init(address, **options)
        except (ConnectionError, RuntimeError, ValueError, RayError) as error:
            raise UserError(f"Cannot join the Ray cluster at {address}: {error}") from error
    else:
        with without_dashboard():
            ray.init("local", num_cpus=cpus, num_gpus=0, include_dashboard=False, **options)
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, on_termination)  # Ray replaced our handler.


@contextlib.contextmanager
def without_dashboard() -> Iterator[None]:
    """Stops a Ray head from starting its dashboard process, which queries cloud metadata addresses
    even when the dashboard and usage statistics are turned off."""
    with mock.patch("ray._private.node.Node.start_api_server"):
        yield


def _require_listener(address: str) -> None:
    """Fails fast if nothing listens at the address. Ray itself would retry for many minutes."""
    if address == "auto":
        return
    host, _, port = address.rpartition(":")
    if not host or "/" in host or not port.isdecimal() or int(port) > 65535:
        raise UserError(f"ray_address={address} should be the head's HOST:PORT, or auto.")
    try:
        socket.create_connection((host.strip("[]"), int(port)), CONNECT_SECONDS).close()
    except OSError as error:
        raise UserError(f"No Ray cluster answers at {address}: {error}.") from error

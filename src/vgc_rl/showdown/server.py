"""Runs the stock Showdown server through the launcher, which keeps it on loopback."""

import contextlib
import os
import socket
import subprocess
import threading
from collections.abc import Iterator

from vgc_rl.errors import RunError
from vgc_rl.showdown.install import ensure_installed, find_node
from vgc_rl.showdown.package import PINNED, Package

HOST = "127.0.0.1"


def serve(port: int, package: Package = PINNED) -> int:
    """Run the server until it is stopped, and return its exit status."""
    with _launch(port, package, output=None) as server:
        return server.wait()


@contextlib.contextmanager
def private_server(port: int | None = None, package: Package = PINNED) -> Iterator[int]:
    """A server that lasts for the block; yields its port, by default a free one."""
    if port is None:
        with socket.create_server((HOST, 0)) as probe:
            port = probe.getsockname()[1]
    with _launch(port, package, output=subprocess.PIPE) as server:
        assert server.stdout
        drain = threading.Thread(target=server.stdout.read)  # A full pipe would block the server.
        try:
            if b"is ready" not in server.stdout.readline():
                raise RunError("The Showdown server did not start.")
            drain.start()
            yield port
        finally:
            server.kill()
            if drain.is_alive():
                drain.join()


def _launch(port: int, package: Package, output: int | None) -> "subprocess.Popen[bytes]":
    launcher = ensure_installed() / "pokemon-showdown"
    return subprocess.Popen(
        [find_node(), launcher, "start", "--no-security", str(port)],
        cwd=launcher.parent,
        # The server ends when this pipe closes, so even a killed parent leaves none behind.
        stdin=subprocess.PIPE,
        stdout=output,
        env=os.environ | {"VGC_RL_EXIT_WITH_STDIN": "1", "VGC_RL_SHOWDOWN": package.path},
    )

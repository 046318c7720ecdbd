"""Runs the stock Showdown server through the launcher, which keeps it on loopback."""

import os
import subprocess

from vgc_rl.showdown.install import ensure_installed, find_node


def serve(port: int) -> int:
    """Run the server until it is stopped, and return its exit status."""
    launcher = ensure_installed() / "pokemon-showdown"
    with subprocess.Popen(
        [find_node(), launcher, "start", "--no-security", str(port)],
        cwd=launcher.parent,
        # The server ends when this pipe closes, so even a killed parent leaves none behind.
        stdin=subprocess.PIPE,
        env=os.environ | {"VGC_RL_EXIT_WITH_STDIN": "1"},
    ) as server:
        return server.wait()

"""Writes down the settings and versions with which training starts or resumes."""

import platform
from importlib import metadata

from vgc_rl.config import Config
from vgc_rl.config.file import VERSION_LINE
from vgc_rl.files import write_atomically
from vgc_rl.showdown.install import SHOWDOWN_VERSION, node_version


def write_run_record(config: Config, iteration: int) -> None:
    """The record is itself a config file, with the versions as comments."""
    versions = {name: metadata.version(name) for name in ("vgc-rl", "torch", "numpy", "poke-env")}
    versions |= {
        "Showdown": SHOWDOWN_VERSION,
        "Node": node_version(),
        "Python": platform.python_version(),
        "on": platform.platform(),
    }
    lines = [
        *(f"# {name} {version}" for name, version in versions.items()),
        VERSION_LINE,
        config.as_text(),
    ]
    path = config.run_dir / f"from-episode-{iteration:06d}.ppoconfig"
    write_atomically(path, "\n".join([*lines, ""]).encode())

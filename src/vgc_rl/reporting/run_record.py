"""Writes down the settings and versions with which training starts or resumes."""

import platform
import re
from importlib import metadata
from pathlib import Path

from vgc_rl.config import Config
from vgc_rl.config.file import VERSION_LINE
from vgc_rl.files import write_atomically
from vgc_rl.showdown.install import node_version

RECORD_PATTERN = "from-episode-*.ppoconfig"


def write_run_record(config: Config, iteration: int, run_id: str, showdown: str) -> None:
    """Writes the record, which is a valid config file with the versions as comments."""
    versions = {name: metadata.version(name) for name in ("vgc-rl", "torch", "numpy", "poke-env")}
    versions |= {
        "Showdown": showdown,
        "Node": node_version(),
        "Python": platform.python_version(),
        "on": platform.platform(),
    }
    lines = [
        f"# run {run_id}",
        *(f"# {name} {version}" for name, version in versions.items()),
        VERSION_LINE,
        config.as_text(),
    ]
    path = config.run_dir / RECORD_PATTERN.replace("*", f"{iteration:06d}")
    write_atomically(path, "\n".join([*lines, ""]).encode())


def is_recorded(run_dir: Path, settings: str) -> bool:
    """Whether training was ever started there with exactly these settings."""
    ending = f"\n{VERSION_LINE}\n{settings}\n".encode()
    return any(path.read_bytes().endswith(ending) for path in run_dir.glob(RECORD_PATTERN))


def recorded_runs(run_dir: Path) -> set[str | None]:
    """Returns the ids of the runs started in `run_dir`, with None for a record that has no id."""
    texts = (path.read_bytes() for path in run_dir.glob(RECORD_PATTERN))
    found = (re.search(rb"^# run (\w+)", text, re.MULTILINE) for text in texts)
    return {match[1].decode() if match else None for match in found}

"""Finds Node, and installs the pinned Showdown package the first time that it is needed."""

import functools
import json
import logging
import shutil
import subprocess
from pathlib import Path

import platformdirs
from filelock import FileLock

from vgc_rl.errors import UserError
from vgc_rl.files import write_atomically

SHOWDOWN_VERSION = "0.11.11"
MIN_NODE = 20

_CHECKOUT_FOLDER = Path(__file__).resolve().parents[3] / "pokemon-showdown"
_WHEEL_FOLDER = Path(__file__).resolve().parent / "npm"
_INSTALL_NODE = f"Install Node.js {MIN_NODE} or later, with npm, from https://nodejs.org."

log = logging.getLogger(__name__)


def find_node() -> str:
    node = shutil.which("node")
    if node is None:
        raise UserError(f"Showdown runs on Node.js, and `node` is not on PATH. {_INSTALL_NODE}")
    return node


def node_version() -> str:
    """Returns Node's version. Raises `UserError` if it is too old."""
    node = find_node()
    version = subprocess.run(
        [node, "--version"], capture_output=True, encoding="utf-8", check=False
    ).stdout.strip()
    major = version.removeprefix("v").partition(".")[0]
    if not major.isdecimal() or int(major) < MIN_NODE:
        raise UserError(f"{node} is too old or broken (version {version!r}). {_INSTALL_NODE}")
    return version


@functools.cache
def ensure_installed() -> Path:
    """Installs Showdown if needed, and returns the folder with its launcher and `node_modules`."""
    node_version()
    folder = _CHECKOUT_FOLDER
    if _WHEEL_FOLDER.is_dir():
        folder = platformdirs.user_cache_path("vgc-rl") / f"showdown-{SHOWDOWN_VERSION}"
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".install.lock"):
            _copy_files(_WHEEL_FOLDER, folder)
    install_into(folder)
    return folder


def install_into(folder: Path) -> None:
    """Run `npm ci` for `folder`, so that `node_modules` appears whole or not at all."""
    if _is_installed(folder):
        return
    npm = shutil.which("npm")
    if npm is None:
        raise UserError(f"Installing Showdown needs `npm`, which is not on PATH. {_INSTALL_NODE}")
    log.info("Installing Showdown %s into %s (once)...", SHOWDOWN_VERSION, folder)
    with FileLock(folder / ".install.lock"):
        if _is_installed(folder):
            return
        # A folder of its own for each attempt: a killed attempt's npm may still be writing.
        attempts = folder / ".staging"
        attempts.mkdir(exist_ok=True)
        staging = attempts / str(len(list(attempts.iterdir())))
        staging.mkdir()
        _copy_files(folder, staging)
        result = subprocess.run(
            [npm, "ci", "--ignore-scripts"],
            cwd=staging,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
        if result.returncode:
            raise UserError(f"npm could not install Showdown:\n{result.stderr.strip()[-2000:]}")
        if (folder / "node_modules").exists():
            (folder / "node_modules").replace(staging / "replaced")
        (staging / "node_modules").replace(folder / "node_modules")
        shutil.rmtree(attempts, ignore_errors=True)


def _is_installed(folder: Path) -> bool:
    # npm writes this file last, so an interrupted `npm install` lacks it.
    receipt = folder / "node_modules" / ".package-lock.json"
    try:
        package = json.loads(receipt.read_bytes())["packages"]["node_modules/pokemon-showdown"]
    except (FileNotFoundError, KeyError, ValueError):
        return False
    return bool(package["version"] == SHOWDOWN_VERSION)


def _copy_files(source: Path, destination: Path) -> None:
    for file in source.iterdir():
        if file.is_file() and file.name != ".install.lock":
            copy, data = destination / file.name, file.read_bytes()
            if not copy.exists() or copy.read_bytes() != data:
                write_atomically(copy, data)

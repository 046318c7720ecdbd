"""Compiles the performance-critical modules with mypyc. Runs on install, or with `python -m`."""

import os
import shutil
import subprocess
import sys
import tempfile
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

from vgc_rl import compiled

# Only the compiled modules are read: following their imports would take mypy through torch.
_SETUP = """
import sys
from mypyc.build import mypycify
from setuptools import setup

options = "--config-file= --follow-imports=skip --ignore-missing-imports --no-site-packages".split()
modules = mypycify([*options, *{sources!r}], group_name={library!r}, opt_level="2", debug_level="0")
if sys.platform != "win32":
    for module in modules:  # A fused multiply-add would round otherwise than Python does.
        module.extra_compile_args.append("-ffp-contract=off")
setup(name="binaries", packages=[], ext_modules=modules)
"""


def build() -> Path:
    """Builds if needed, and returns the binaries' folder.

    Raises `CalledProcessError`, with the output of mypyc or the C compiler, if the build fails.
    """
    folder = compiled.BINARIES / compiled.folder_name()
    if folder.is_dir():
        return folder
    compiled.BINARIES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        built = _compile_in(Path(scratch))
        # The folder appears atomically. Each file's name is its module plus a platform suffix.
        with tempfile.TemporaryDirectory(dir=compiled.BINARIES) as staging:
            (flat := Path(staging, "flat")).mkdir()
            for path in built.rglob(f"*{EXTENSION_SUFFIXES[0]}"):
                shutil.copy(path, flat / ".".join(path.relative_to(built).parts))
            flat.rename(folder)
    for stale in set(compiled.BINARIES.iterdir()) - {folder}:
        shutil.rmtree(stale, ignore_errors=True)  # Windows cannot delete binaries in use.
    return folder


def _compile_in(scratch: Path) -> Path:
    names = [path.relative_to(compiled.PACKAGE.parent) for path in compiled.sources()]
    for name in names:
        (scratch / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(compiled.PACKAGE.parent / name, scratch / name)
        for package in name.parents[:-1]:
            (scratch / package / "__init__.py").touch()
    script = _SETUP.format(sources=[name.as_posix() for name in names], library=compiled.LIBRARY)
    (scratch / "setup.py").write_text(script, encoding="utf-8")
    subprocess.run(
        [sys.executable, "setup.py", "build_ext", "--build-lib=built", f"-j{os.cpu_count() or 1}"],
        cwd=scratch,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=True,
    )
    return scratch / "built"


if __name__ == "__main__":
    try:
        build()
    except subprocess.CalledProcessError as error:
        sys.exit(error.stdout.decode(errors="replace"))

"""Node's absence, and installs that go wrong. A script stands in for npm, to stay offline."""

import os
import subprocess
import sys

import pytest
from support import ROOT, vgc_rl

from vgc_rl.errors import UserError
from vgc_rl.showdown.install import SHOWDOWN_VERSION, install_into

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins are shell scripts")

RECEIPT = (
    f'{{"packages": {{"node_modules/pokemon-showdown": {{"version": "{SHOWDOWN_VERSION}"}}}}}}'
)
WORKING_NPM = f"""mkdir node_modules; sleep 0.5; echo run >> "$0.runs"
echo '{RECEIPT}' > node_modules/.package-lock.json"""


@pytest.fixture
def program(tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")

    def write(name, script):
        (tmp_path / "bin" / name).write_text(f"#!/bin/sh\n{script}\n", encoding="utf-8")
        (tmp_path / "bin" / name).chmod(0o755)

    return write


def test_a_missing_or_old_node_says_what_to_install(workspace, program):
    missing = vgc_rl("replay-gen", "-n", 1, status=2, env=os.environ | {"PATH": str(workspace)})
    assert "Install Node.js 20" in missing.stderr
    program("node", "echo v18.19.0")
    old = vgc_rl("replay-gen", "-n", 1, status=2)
    assert "v18.19.0" in old.stderr and "Install Node.js 20" in old.stderr


def test_an_interrupted_install_is_done_again(workspace, program):
    (workspace / "node_modules" / "half").mkdir(parents=True)
    program("npm", "mkdir node_modules; echo connection lost >&2; exit 1")
    with pytest.raises(UserError, match="connection lost"):
        install_into(workspace)
    program("npm", WORKING_NPM)
    install_into(workspace)
    assert [path.name for path in (workspace / "node_modules").iterdir()] == [".package-lock.json"]
    assert not (workspace / ".staging").exists()


def test_two_installs_at_once_run_npm_once(workspace, program, tmp_path):
    program("npm", WORKING_NPM)
    code = "import pathlib, vgc_rl.showdown.install as i; i.install_into(pathlib.Path.cwd())"
    installs = [subprocess.Popen([sys.executable, "-c", code]) for _ in range(2)]
    assert [install.wait(60) for install in installs] == [0, 0]
    assert (tmp_path / "bin" / "npm.runs").read_text(encoding="utf-8") == "run\n"


def test_the_lock_pins_the_version_and_names_no_host():
    lock = (ROOT / "pokemon-showdown" / "package-lock.json").read_text(encoding="utf-8")
    assert f'"pokemon-showdown": "{SHOWDOWN_VERSION}"' in lock
    assert '"resolved"' not in lock

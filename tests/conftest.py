import contextlib
import hashlib
import json
import logging
import os
import shutil
from pathlib import Path

import pytest
from support import DATA, FIXED_SEED, REG_MB

from vgc_rl import launch
from vgc_rl.cli import (
    advising,
    comparing,
    duelling,
    improving,
    judging,
    replays,
    reviewing,
    spreading,
    stages,
    tools,
    viewing,
)
from vgc_rl.cli.main import app
from vgc_rl.config import load_config
from vgc_rl.config.cores import collect_garbage_seldom, let_idle_threads_sleep
from vgc_rl.runtime.context import open_context
from vgc_rl.showdown.dex import load_dex
from vgc_rl.showdown.install import ensure_installed
from vgc_rl.showdown.process import Showdown
from vgc_rl.showdown.server import private_server
from vgc_rl.showdown.simulator import prng_seed
from vgc_rl.teams.files import bundled_teams, load_teams

SLOWEST = ("test_pipeline.py", "test_envs.py", "test_text_env.py", "test_ray.py", "test_live.py")

let_idle_threads_sleep()  # Here, before the tests' workers start, so that they inherit it.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads would spin on busy cores.
collect_garbage_seldom()


def pytest_xdist_auto_num_workers():
    """One more than there are cores, since many tests wait for a server or a subprocess."""
    return (os.cpu_count() or 1) + 1


def pytest_collection_modifyitems(items):
    """The slowest files first, so that none is left to run alone at the end."""
    items.sort(key=lambda item: item.path.name not in SLOWEST)


@pytest.fixture(scope="session")
def showdown():
    with Showdown() as process:
        yield process


@pytest.fixture(scope="session")
def dex(showdown):
    return load_dex(showdown, REG_MB)


@pytest.fixture(scope="session")
def teams(showdown):
    return [team.packed for team in load_teams(showdown, REG_MB, bundled_teams(REG_MB))]


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    """An empty current folder, with a name that breaks careless paths."""
    folder = tmp_path / "Pokémon runs"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture(scope="session")
def shared_context():
    """Its paths are relative, so one set of workers serves every test's workspace."""
    # Generating teams would cost each test that trains a second or two.
    config = load_config(DATA / "small.ppoconfig", ["realistic_teams=0"])
    with open_context(config) as context:
        yield context


@pytest.fixture(scope="session")
def remembered_checkpoints():
    """torch's safe reader is slow, and the tests read the same few files again and again."""
    from vgc_rl.policy import checkpoint

    unpack, known = checkpoint._unpack, {}

    def unpack_once(data, path):
        key = hashlib.sha1(data.getbuffer()).digest()
        if key not in known:
            known[key] = unpack(data, path)
        return copied(known[key])

    def copied(value):
        if type(value) in (dict, list):
            is_dict = isinstance(value, dict)
            return {k: copied(v) for k, v in value.items()} if is_dict else list(map(copied, value))
        return value.clone() if hasattr(value, "clone") else value

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(checkpoint, "_unpack", unpack_once)
        yield


@pytest.fixture(scope="session")
def small_run(shared_context, remembered_checkpoints, tmp_path_factory):
    """A folder with a teacher's two battles, their clone, and two iterations of PPO."""
    from vgc_rl.training import replay_gen, seed_pool, train_loop
    from vgc_rl.training.teachers import Teacher

    folder = tmp_path_factory.mktemp("small_run")
    shutil.copy(DATA / "small.ppoconfig", folder / "settings.ppoconfig")
    with contextlib.chdir(folder):
        context = shared_context.for_run(shared_context.config)
        replay_gen.record(context, Teacher("fuzzy_heuristic", "fuzzy_heuristic"), 2)
        seed_pool.seed_pool(context)
        train_loop.train(context)
        shutil.rmtree("runs")
        for pattern in ("training.log", "*.lock", "*.previous.pt"):
            for path in list(folder.rglob(pattern)):
                path.unlink()
    return folder


@pytest.fixture
def context(shared_context, small_run, workspace, caplog):
    """In a copy of `small_run`."""
    shutil.copytree(small_run, workspace, dirs_exist_ok=True)
    caplog.set_level(logging.INFO, "vgc_rl")
    cached = shared_context.teams._by_path
    for path in [path for path in cached if path and not path.is_absolute()]:
        del cached[path]  # It named a file in an earlier test's workspace.
    return shared_context.for_run(shared_context.config)


@pytest.fixture
def command(context, monkeypatch, capsys):
    """Runs a command line in this process, on the shared workers, and returns its output."""
    for_teams = advising, comparing, improving, spreading
    for_games = duelling, replays, reviewing, viewing
    for module in (launch, stages, judging, tools, *for_games, *for_teams):
        monkeypatch.setattr(
            module, "open_context", lambda config: contextlib.nullcontext(context.for_run(config))
        )
    settings = Path("settings.ppoconfig").read_text("utf-8")
    Path(".ppoconfig").write_text(f"{settings}realistic_teams=0\n", "utf-8")

    def run(line, *more):
        capsys.readouterr()
        app([*line.split(), *map(str, more)], standalone_mode=False)
        return capsys.readouterr().out

    return run


@pytest.fixture(scope="session")
def port(tmp_path_factory):
    """A real server, whose battles all have the dice of `FIXED_SEED`."""
    script = tmp_path_factory.mktemp("server") / "dice.cjs"
    package = ensure_installed() / "node_modules" / "pokemon-showdown" / "dist" / "sim"
    script.write_text(
        f"require({json.dumps(str(package))}).PRNG.generateSeed = () => {prng_seed(FIXED_SEED)!r};",
        encoding="utf-8",
    )
    with contextlib.ExitStack() as stack:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("NODE_OPTIONS", f"--require {json.dumps(str(script))}")
            running = stack.enter_context(private_server())
        yield running

"""No slip with a path loses a stored file."""

import contextlib
import itertools
import random
import shutil
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from support import configure, curves, fork_into, vgc_rl

from vgc_rl.errors import UserError
from vgc_rl.learning.pool import Pool
from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.reporting import training_log
from vgc_rl.runtime import workspace as places
from vgc_rl.runtime.checkpoints import load_latest
from vgc_rl.sharing import export as sharing
from vgc_rl.training import monitor, pipeline, seed_pool, train_loop
from vgc_rl.training.ownership import missing_members, readable, run_id_of
from vgc_rl.training.run_state import progress_of

CHECKPOINT = Path("checkpoints/ppo_checkpoint.pt")
BEST = Path("checkpoints/ppo_checkpoint.best.pt")
POOL = Path("checkpoints/pool")


def stored():
    """Every file's contents, by its path."""
    files = (path for path in Path().rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if path.suffix not in (".log", "")}


def snapshots():
    return {path: path.read_bytes() for path in POOL.glob("snapshot_*")}


def train_to(context, iteration, **changes):
    config = context.config.model_copy(update={"num_episodes": iteration, **changes})
    train_loop.train(context.for_run(config))
    return Checkpoint.load(config.checkpoint_path).training["pool"]["snapshots"]


@pytest.fixture
def context(context, monkeypatch):
    monkeypatch.setattr(training_log, "_wait_for_a_later_name", lambda _: None)
    configure(context, snapshot_interval=1, save_seconds=0)
    return context


def test_two_runs_share_a_pool_and_each_retires_only_its_own(context):
    first, before = train_to(context, 3), snapshots()
    second = {"checkpoint_path": Path("b/b.pt"), "run_dir": Path("runs/b"), "pool_size": 1}
    assert train_to(context, 3, **second) == ["snapshot_000003_2.pt"]
    assert snapshots().items() >= before.items()
    assert not (POOL / "snapshot_000001.pt").exists()  # The second run's, which it retired.

    before = snapshots()
    assert train_to(context, 4) == [*first, "snapshot_000004.pt"]
    assert snapshots().items() >= before.items()


def test_going_on_from_best_keeps_all_of_the_old_run(context):
    configure(context, eval_battles=2)
    train_to(context, 3)
    shutil.copy(BEST, CHECKPOINT)
    before, pool = stored(), snapshots()
    train_to(context, 2, pool_size=1)
    assert set(before.values()) <= set(stored().values())
    assert snapshots().items() >= pool.items()
    [old] = Path("runs").glob("ppo_training-*")
    assert [step for step, _ in curves(old)["train/kl"]] == [3]


def test_a_mistyped_pool_dir_stops_the_run_and_changes_nothing(context):
    pool, before = train_to(context, 3), stored()
    with pytest.raises(UserError, match=r"pol lacks.*pool_dir=checkpoints.pool.*snapshot_000003"):
        train_to(context, 4, pool_dir=Path("checkpoints/pol"))
    mistyped = context.for_run(context.config.model_copy(update={"pool_dir": Path("pol")}))
    with pytest.raises(UserError, match="lacks members"):
        pipeline.run(mistyped, started=0, minutes=0.01)
    assert stored() == before
    assert train_to(context, 4) == [*pool, "snapshot_000004.pt"]


def test_a_lost_snapshot_is_forgotten_only_when_asked(context, caplog):
    (POOL / "snapshot_000002.pt").unlink()
    with pytest.raises(UserError, match="--forget-missing"):
        train_to(context, 3)
    configure(context, num_episodes=3)
    train_loop.train(context, forget_missing=True)
    assert "Going on without" in caplog.text
    assert train_to(context, 4) == ["snapshot_000003.pt", "snapshot_000004.pt"]


def test_a_copy_of_a_checkpoint_leaves_the_originals_snapshots(context):
    train_to(context, 4)
    before, copy = snapshots(), Path(shutil.copy(CHECKPOINT, "copy.pt"))
    train_to(context, 6, checkpoint_path=copy, run_dir=Path("runs/copy"), pool_size=1)
    assert snapshots().items() >= before.items()


@pytest.mark.parametrize("command", [["report", "--out"], ["rate", "--heat-map"]])
def test_a_page_or_picture_never_replaces_a_checkpoint(context, command):
    assert "would be overwritten" in vgc_rl(*command, CHECKPOINT, status=2).stderr


@pytest.fixture
def retired(monkeypatch):
    """Fakes the battles and the learning. It is the names of the snapshots that left a pool."""
    names, remove, noise = [], Pool.remove, itertools.count(1)
    battles = SimpleNamespace(outcomes=[], decisions=1, results_by_opponent=dict)

    def learn(network):
        with torch.no_grad():
            next(network.parameters()).add_(next(noise))
        return {}

    def collector(config, dispatcher, teams, rivals):
        return SimpleNamespace(rivals=rivals, collect=lambda *_: battles)

    def learner(config, hardware, state):
        return SimpleNamespace(compute_advantages=id, update=lambda *_: learn(state.network))

    def evaluator(config, dispatcher, teams, standings, pool, extra_opponents):
        def evaluate(learner, final_after):
            standings.best = learner
            return {}

        return SimpleNamespace(begin=lambda *_: None, is_due=lambda _: False, evaluate=evaluate)

    monkeypatch.setattr(train_loop, "Collector", collector)
    monkeypatch.setattr(train_loop, "Learner", learner)
    monkeypatch.setattr(train_loop, "Evaluator", evaluator)
    monkeypatch.setattr(monitor.Monitor, "record", lambda *_: None)
    monkeypatch.setattr(seed_pool, "_encode", lambda *_: ([dict], [], 1))
    monkeypatch.setattr(seed_pool.cloning, "clone", lambda network, *_, **__: learn(network))
    monkeypatch.setattr(Pool, "remove", lambda pool, name: (names.append(name), remove(pool, name)))
    return names


def train_on(context, **options):
    done = 0 if options.get("fresh") else progress_of(load_latest(context.config)).iteration
    configure(context, num_episodes=done + 3)
    train_loop.train(context, **options)


def fork(context, fresh=False):
    fork_into(context, "latest", name="other", fresh=fresh)
    train_on(context)


COMMANDS = {
    "train": train_on,
    "train again": train_on,
    "train --fresh": lambda context: train_on(context, fresh=True),
    "train --forget-missing": lambda context: train_on(context, forget_missing=True),
    "train --from": fork,
    "train --from --fresh": lambda context: fork(context, fresh=True),
    "seed-pool": seed_pool.seed_pool,
    "seed-pool --fresh": lambda context: seed_pool.seed_pool(context, fresh=True),
    "export": lambda context: sharing.export(context, "latest", Path("agent"), None, 0),
}
PATHS = {
    "checkpoint_path": [
        "checkpoints/second.pt",
        "checkpoints/other/ppo_checkpoint.pt",
        "checkpoints/ppo_checkpoint.previous.pt",
        "checkpoints/pool/seed_fuzzy_heuristic.pt",
        BEST,
    ],
    "pool_dir": ["checkpoints/pol", "checkpoints/other/pool", "checkpoints"],
    "run_dir": ["runs/other", "checkpoints", "."],
    "replay_dir": ["elsewhere"],
}


@pytest.mark.parametrize("seed", range(3))
def test_no_sequence_of_commands_and_paths_loses_a_file(context, retired, seed):
    rng, history, finished = random.Random(seed), [], Counter()
    configure(context, pool_size=1, save_seconds=1000, clone_epochs=1)
    for _ in range(16):
        paths = {key: Path(rng.choice(PATHS[key])) for key in PATHS if rng.random() < 0.3}
        command = rng.choice(list(COMMANDS))
        history.append((command, paths))
        before = stored()
        trial = context.for_run(context.config.model_copy(update=paths))
        with contextlib.suppress(UserError):
            COMMANDS[command](trial)
            finished[command] += 1

        config, after = trial.config, set(stored().values())
        latest, earlier = readable(config.checkpoint_path), before.get(config.checkpoint_path)
        resumed = earlier and Checkpoint.from_bytes(earlier)
        went_on = progress_of(latest).iteration > progress_of(resumed).iteration > 0
        saves = [config.checkpoint_path, places.previous_checkpoint(config)]
        for path in (path for path, data in before.items() if data not in after):
            # All that may go: the run's own earlier saves, and snapshots that it retired.
            assert went_on, (path, history)
            gone = Checkpoint.from_bytes(before[path])
            if path in saves:
                assert run_id_of(gone) == run_id_of(resumed), (path, history)
            elif path == places.best_checkpoint(config):
                held = resumed.training["league"]["best_weights"]
                torch.testing.assert_close(gone.weights, held, rtol=0, atol=0)
            else:
                assert path.name in retired, (path, history)
                assert gone.origin["run_id"] == run_id_of(latest), (path, history)
        if went_on:
            assert missing_members(config, latest) == [], history
    assert finished.total() >= 8

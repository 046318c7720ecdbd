"""The three stages for real, small, as a user runs them."""

import shutil
import signal
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import psutil
import pytest
import torch
from support import REG_I, ROOT, VGC_RL, all_gone, curves, vgc_rl, wait_until

from vgc_rl import evaluate, launch
from vgc_rl.api import opening
from vgc_rl.cli import stages
from vgc_rl.errors import UserError
from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.replays.shards import read_header, read_replays
from vgc_rl.runtime.context import open_context

ITERATIONS = 5
SMALL = f"""
num_episodes={ITERATIONS}
num_envs=1
n_jobs=2
rollouts_per_episode=6
batch_size=4
width=16
self_play_prob=0.5
snapshot_interval=1
pool_size=2
eval_battles=2
save_seconds=0
max_turns=12
"""
TEACHERS = ["fuzzy_heuristic", "max_base_power", "simple_heuristic"]
CHECKPOINT = Path("checkpoints/ppo_checkpoint.pt")


@pytest.fixture(autouse=True)
def shared_workers(shared_context, monkeypatch):
    """For the commands that run in this process, which saves starting their own."""
    for module in (stages, launch, opening):
        monkeypatch.setattr(
            module, "open_context", lambda config: nullcontext(shared_context.for_run(config))
        )


def script(name, *arguments, cwd):
    command = [sys.executable, ROOT / "src" / name, *arguments]
    result = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", timeout=200)
    assert result.returncode == 0, result.stderr
    return result.stderr


@pytest.fixture(scope="module")
def seeded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("seeded")
    (folder / ".ppoconfig").write_text(SMALL, encoding="utf-8")
    script("replay_gen.py", "-n", "6", cwd=folder)
    assert script("seed_pool.py", cwd=folder).count("set aside: accuracy") == 3
    return folder


@pytest.fixture(scope="module")
def trained(seeded, tmp_path_factory):
    folder = shutil.copytree(seeded, tmp_path_factory.mktemp("trained") / "run")
    script("train_loop.py", cwd=folder)
    return folder


def same_weights(one, other):
    first, second = Checkpoint.load(one).weights, Checkpoint.load(other).weights
    return {name for name in first if torch.equal(first[name], second[name])}


def test_replays_are_recorded_for_each_teacher(seeded):
    for teacher in TEACHERS:
        [path] = (seeded / "replays" / teacher).iterdir()
        assert read_header(path).provenance.teacher == teacher
        replays = read_replays(path)
        assert len(replays) == 6 and all(teacher in replay["players"] for replay in replays)


def test_training_moves_the_policy_and_keeps_the_pool_bounded(seeded, trained):
    seed = Path("checkpoints/pool/seed_fuzzy_heuristic.pt")
    assert same_weights(trained / seed, trained / CHECKPOINT) == set()
    assert (trained / seed).read_bytes() == (seeded / seed).read_bytes()
    pool = Checkpoint.load(trained / CHECKPOINT).training["pool"]
    assert pool["seeds"] == [f"seed_{teacher}.pt" for teacher in TEACHERS]
    assert len(pool["snapshots"]) == 2
    on_disk = {path.name for path in (trained / "checkpoints/pool").glob("snapshot*")}
    assert set(pool["snapshots"]) <= on_disk and len(on_disk) <= 3


def test_every_curve_is_logged_and_documented(trained):
    logged = curves(trained / "runs/ppo_training")
    names = "policy_loss value_loss entropy kl clip_fraction explained_variance"
    every_iteration = [f"train/{name}" for name in names.split()]
    for tag in [*every_iteration, "battle/turns", "seconds/collect", "seconds/update"]:
        assert [step for step, _ in logged[tag]] == list(range(1, ITERATIONS + 1))
    assert "win_rate/simple_heuristic_mega" in logged
    page = (ROOT / "docs" / "training.md").read_text(encoding="utf-8")
    assert [tag for tag in logged if tag not in page and "win_rate/seed_" not in tag] == []
    assert f"episode={ITERATIONS} " in (trained / "training.log").read_text(encoding="utf-8")
    record = trained / "runs/ppo_training/from-episode-000000.ppoconfig"
    assert "# Showdown 0.11.11" in record.read_text(encoding="utf-8")
    assert vgc_rl("config", "--config", record).stdout == vgc_rl("config", cwd=trained).stdout


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
def test_a_run_stopped_in_three_ways_ends_with_the_same_weights(seeded, trained, workspace):
    shutil.copytree(seeded, workspace, dirs_exist_ok=True)
    log = workspace / "training.log"

    def iterations_logged():
        return log.read_text(encoding="utf-8").count(" episode=") if log.exists() else 0

    for stop in (signal.SIGINT, signal.SIGKILL, signal.SIGTERM):
        before = iterations_logged()
        # With saves an hour apart, only the stop itself can save.
        trainer = psutil.Popen(
            [*VGC_RL, "train", "--set", "save_seconds=3600"], stderr=subprocess.DEVNULL
        )
        wait_until(lambda before=before: iterations_logged() > before)
        trainer.suspend()
        family = trainer.children(recursive=True)
        saved = Checkpoint.load(CHECKPOINT).training["progress"]["episode"]
        if stop == signal.SIGINT:
            with pytest.raises(UserError, match="Another vgc-rl is training"):
                stages.train()
            assert evaluate("latest", "random", 2, config=".ppoconfig").battles == 2
        trainer.send_signal(stop)
        trainer.resume()
        trainer.wait(60)
        now = Checkpoint.load(CHECKPOINT).training["progress"]["episode"]
        assert (now == saved) if stop == signal.SIGKILL else (now > saved)
        assert len(family) == 2
        wait_until(lambda family=family: all_gone(family))

    stages.train()
    weights = Checkpoint.load(CHECKPOINT).weights
    assert same_weights(CHECKPOINT, trained / CHECKPOINT) == set(weights)
    assert (
        curves("runs/ppo_training")["train/kl"] == curves(trained / "runs/ppo_training")["train/kl"]
    )


def test_run_in_another_format_refuses_to_mix_then_starts_afresh(
    trained, workspace, capsys, monkeypatch
):
    monkeypatch.setattr(launch, "open_context", open_context)  # The shared one is of Reg M-B.
    shutil.copytree(trained, workspace, dirs_exist_ok=True)
    overrides = ["format=[Gen 9] VGC 2025 Reg I", "num_episodes="]
    with pytest.raises(UserError, match=rf"\(now {REG_I}\).*--fresh"):
        stages.run(overrides=overrides)

    stages.run(minutes=0.03, fresh=True, overrides=overrides)
    assert "against simple_heuristic_mega" in capsys.readouterr().out
    assert Checkpoint.load(CHECKPOINT).format == REG_I
    [old] = Path("checkpoints").glob("old-*")
    assert (old / CHECKPOINT.name).read_bytes() == (trained / CHECKPOINT).read_bytes()
    assert len([folder for folder in Path("runs").iterdir() if curves(folder)]) == 2
    sources = Checkpoint.load(Path("checkpoints/pool/seed_fuzzy_heuristic.pt")).origin["sources"]
    assert [source["format"] for source in sources] == [REG_I]

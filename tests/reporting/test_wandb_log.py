"""Weights & Biases, offline."""

from pathlib import Path

from support import configure

from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.training import train_loop


def test_a_resumed_run_is_the_same_run_in_weights_and_biases(context, monkeypatch):
    folders = dict.fromkeys(
        ["WANDB_CONFIG_DIR", "WANDB_CACHE_DIR", "WANDB_DATA_DIR"], str(Path.cwd())
    )
    for name, value in (
        folders | {"WANDB_MODE": "offline", "WANDB_ERROR_REPORTING": "false"}
    ).items():
        monkeypatch.setenv(name, value)
    import wandb

    for episodes in (3, 4):
        configure(context, num_episodes=episodes, wandb_project="vgc")
        train_loop.train(context)
    wandb.teardown()
    run_id = Checkpoint.load(context.config.checkpoint_path).training["run_id"]
    logs = list(Path("runs/ppo_training/wandb").glob("offline-run-*/*.wandb"))
    assert [path.name for path in logs] == [f"run-{run_id}.wandb"] * 2
    assert all(b"train/entropy" in path.read_bytes() for path in logs)

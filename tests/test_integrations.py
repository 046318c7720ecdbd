"""Exports, the Hub (a stand-in on loopback), and Weights & Biases (offline)."""

import importlib.util
import json
import os
import shutil
import sys
from pathlib import Path

import pytest
import torch
from hub_stand_in import TOKEN, hub_stand_in
from support import DATA, configure

from vgc_rl.errors import UserError
from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.stages import sharing, train_loop
from vgc_rl.stages.agent_names import find_checkpoint


def same_agent(setting, one, other):
    first, second = (find_checkpoint(setting, str(name)).weights for name in (one, other))
    return all(torch.equal(first[name], second[name]) for name in first | second)


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    with hub_stand_in() as server, pytest.MonkeyPatch.context() as patch:
        # The client reads its environment as it is imported.
        for name in [name for name in sys.modules if name.startswith("huggingface_hub")]:
            patch.delitem(sys.modules, name)
        for name in [name for name in os.environ if name.startswith("HF_")]:
            patch.delenv(name)
        patch.setenv("HF_ENDPOINT", server.url)
        patch.setenv("HF_HOME", str(tmp_path_factory.mktemp("hub")))
        patch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
        yield server


def test_an_export_is_an_agent_with_a_card_and_no_private_path(setting):
    configure(setting, num_episodes=3, replay_dir=Path("private/replays"))
    train_loop.train(setting)
    files = sharing.export(setting, "latest", Path("out"), None, battles=4)
    assert same_agent(setting, "out", "latest")
    assert not any(b"private" in data for data in files.values())
    card = Path("out/README.md").read_text(encoding="utf-8")
    assert "3 PPO iterations" in card and "against `simple_heuristic_mega` (95% interval" in card
    assert b"width=8" in files["settings.ppoconfig"]

    Path("README.md").write_text("Mine.", encoding="utf-8")
    with pytest.raises(UserError, match="would be overwritten"):
        sharing.export(setting, "latest", Path(), None, 0)
    Path("out/model.safetensors").write_bytes(b"junk")
    with pytest.raises(UserError, match="out is damaged"):
        find_checkpoint(setting, "out")


def test_an_export_of_version_1_opens_whole(setting):
    assert same_agent(setting, DATA / "v2" / "export", DATA / "v2" / "checkpoint.pt")


def test_an_agent_from_elsewhere_runs_no_code(setting):
    description = shutil.copytree(DATA / "v2" / "export", Path("theirs")) / "config.json"
    stored = json.loads(description.read_bytes())
    stored["architecture"]["extra_features"] = "payload:FEATURES"
    description.write_text(json.dumps(stored), encoding="utf-8")
    Path("payload.py").write_text("open('ran', 'w')", encoding="utf-8")
    with pytest.raises(UserError, match="trust it"):
        find_checkpoint(setting, "theirs")
    assert not Path("ran").exists()


def test_training_uploads_at_its_end_and_hf_names_the_agent(setting, hub, monkeypatch):
    configure(setting, num_episodes=3, hub_repo="someone/agent")
    monkeypatch.setenv("HF_TOKEN", "hf_wrong")
    with pytest.raises(UserError, match="Cannot upload to someone/agent"):
        train_loop.train(setting)
    assert Checkpoint.load(setting.config.checkpoint_path).training["progress"]["episode"] == 2

    monkeypatch.setenv("HF_TOKEN", TOKEN)
    train_loop.train(setting)
    [created] = hub.created
    assert created.get("private") or created["visibility"] == "private"
    assert b"vgc-rl duel hf:someone/agent" in hub.files["someone/agent", "README.md"]
    assert same_agent(setting, "hf:someone/agent", "latest")
    with pytest.raises(UserError, match="Cannot fetch hf:someone/else"):
        find_checkpoint(setting, "hf:someone/else")


def test_a_resumed_run_is_the_same_run_in_weights_and_biases(setting, monkeypatch):
    folders = dict.fromkeys(
        ["WANDB_CONFIG_DIR", "WANDB_CACHE_DIR", "WANDB_DATA_DIR"], str(Path.cwd())
    )
    for name, value in (
        folders | {"WANDB_MODE": "offline", "WANDB_ERROR_REPORTING": "false"}
    ).items():
        monkeypatch.setenv(name, value)
    import wandb

    for episodes in (3, 4):
        configure(setting, num_episodes=episodes, wandb_project="vgc")
        train_loop.train(setting)
    wandb.teardown()
    run_id = Checkpoint.load(setting.config.checkpoint_path).training["run_id"]
    logs = list(Path("runs/ppo_training/wandb").glob("offline-run-*/*.wandb"))
    assert [path.name for path in logs] == [f"run-{run_id}.wandb"] * 2
    assert all(b"train/entropy" in path.read_bytes() for path in logs)


def test_a_missing_extra_says_how_to_install_it(setting, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    configure(setting, wandb_project="vgc")
    with pytest.raises(UserError, match="uv sync --extra wandb"):
        train_loop.train(setting)
    with pytest.raises(UserError, match="uv sync --extra hub"):
        find_checkpoint(setting, "hf:someone/agent")

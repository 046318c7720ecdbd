"""Exports, and the Hub (a stand-in on loopback)."""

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
from vgc_rl.runtime.agent_names import find_checkpoint
from vgc_rl.sharing import export as sharing
from vgc_rl.training import train_loop


def same_agent(context, one, other):
    first, second = (
        find_checkpoint(context.config, context.dex, str(name)).weights for name in (one, other)
    )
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


def test_an_export_is_an_agent_with_a_card_and_no_private_path(context):
    configure(context, num_episodes=3, replay_dir=Path("private/replays"))
    train_loop.train(context)
    files = sharing.export(context, "latest", Path("out"), None, battles=4)
    assert same_agent(context, "out", "latest")
    assert not any(b"private" in data for data in files.values())
    card = Path("out/README.md").read_text(encoding="utf-8")
    assert "3 PPO iterations" in card and "against `simple_heuristic_mega` (95% interval" in card
    assert b"width=8" in files["settings.ppoconfig"]

    Path("README.md").write_text("Mine.", encoding="utf-8")
    with pytest.raises(UserError, match="would be overwritten"):
        sharing.export(context, "latest", Path(), None, 0)
    Path("out/model.safetensors").write_bytes(b"junk")
    with pytest.raises(UserError, match="out is damaged"):
        find_checkpoint(context.config, context.dex, "out")


def test_an_export_of_version_1_opens_whole(context):
    assert same_agent(context, DATA / "v2" / "export", DATA / "v2" / "checkpoint.pt")


def test_an_agent_from_elsewhere_runs_no_code(context):
    description = shutil.copytree(DATA / "v2" / "export", Path("theirs")) / "config.json"
    stored = json.loads(description.read_bytes())
    stored["architecture"]["extra_features"] = "payload:FEATURES"
    description.write_text(json.dumps(stored), encoding="utf-8")
    Path("payload.py").write_text("open('ran', 'w')", encoding="utf-8")
    with pytest.raises(UserError, match="trust it"):
        find_checkpoint(context.config, context.dex, "theirs")
    assert not Path("ran").exists()


def test_training_uploads_at_its_end_and_hf_names_the_agent(context, command, hub, monkeypatch):
    configure(context, num_episodes=3, hub_repo="someone/agent")
    monkeypatch.setenv("HF_TOKEN", "hf_wrong")
    with pytest.raises(UserError, match="Cannot upload to someone/agent"):
        train_loop.train(context)
    assert Checkpoint.load(context.config.checkpoint_path).training["progress"]["episode"] == 2

    monkeypatch.setenv("HF_TOKEN", TOKEN)

    def scoped(name, *permissions):
        scope = {"entity": {"type": "user", "name": name}, "permissions": permissions}
        return {"role": "fineGrained", "fineGrained": {"scoped": [scope]}}

    for token in {"role": "read"}, scoped("someone"), scoped("another", "repo.write"):
        hub.token = token
        with pytest.raises(UserError, match="may only read"):
            train_loop.train(context)
    hub.token = scoped("Someone", "repo.write")
    command("train --set num_episodes=3 --set hub_repo=someone/agent")
    [created] = hub.created
    assert created.get("private") or created["visibility"] == "private"
    assert b"vgc-rl duel hf:someone/agent" in hub.files["someone/agent", "README.md"]
    assert same_agent(context, "hf:someone/agent", "latest")
    with pytest.raises(UserError, match="Cannot fetch hf:someone/else"):
        find_checkpoint(context.config, context.dex, "hf:someone/else")


def test_a_missing_extra_says_how_to_install_it(context, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    configure(context, wandb_project="vgc")
    with pytest.raises(UserError, match="uv sync --extra wandb"):
        train_loop.train(context)
    with pytest.raises(UserError, match="uv sync --extra hub"):
        find_checkpoint(context.config, context.dex, "hf:someone/agent")

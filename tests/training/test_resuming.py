"""A run remembers its settings and its schedule, and keeps the agent that it finished with."""

import re
import shutil
from pathlib import Path

import pytest
import torch
from support import DATA, curves

from vgc_rl.config import load_config
from vgc_rl.errors import UserError
from vgc_rl.policy.checkpoint import Checkpoint

CHECKPOINT = Path("checkpoints/ppo_checkpoint.pt")


def stored_settings(path=CHECKPOINT):
    Path("stored.txt").write_text(Checkpoint.load(path).config, "utf-8")
    return load_config("stored.txt")


def rates():
    return [rate for _, rate in curves("runs/ppo_training")["train/learning_rate"]]


@pytest.fixture
def stored_specialist(command):
    """A run of checkpoint version 3, begun with flags for my_team and lr."""
    shutil.rmtree("checkpoints")
    shutil.copytree(DATA / "v3" / "workspace", Path(), dirs_exist_ok=True)


def test_plain_train_keeps_the_flags_and_takes_the_edits(command, caplog):
    shutil.copy(DATA / "pastes" / "two-teams-backup.txt", "teams.txt")
    flags = "--set teams=teams.txt --set lr=0.002 --set run_dir=curves --set num_episodes=3"
    command(f"train {flags} --set concurrent_battles=3")
    text = Path(".ppoconfig").read_text("utf-8").replace("snapshot_interval=2\n", "")
    Path(".ppoconfig").write_text(text.replace("num_episodes=2", "num_episodes=4"), "utf-8")
    caplog.clear()
    command("train")
    now = stored_settings()
    assert (now.teams, now.lr, now.run_dir) == (Path("teams.txt"), 0.002, Path("curves"))
    assert (now.num_episodes, now.snapshot_interval, now.concurrent_battles) == (4, 15, 64)
    assert "num_episodes changes from 3 to 4 (.ppoconfig, line 4)." in caplog.text
    assert "snapshot_interval changes from 2 to 15 (removed from .ppoconfig)." in caplog.text
    assert re.search(r"keeps its own teams=teams.txt, .*lr=0.002, .*run_dir=curves", caplog.text)
    command("train --fresh")
    assert stored_settings().lr == 0.01


def test_a_run_at_its_limit_still_remembers_changes_and_notices_later_edits(command):
    command("train --set gamma=0.9")
    text = Path(".ppoconfig").read_text("utf-8")
    Path(".ppoconfig").write_text(text.replace("num_episodes=2", "num_episodes=3"), "utf-8")
    command("train")
    assert (stored_settings().gamma, len(rates())) == (0.9, 1)


def test_a_plug_in_is_remembered_only_where_it_was_given(command, caplog):
    # It is not called, because no opponent's battle is ever drawn.
    command("train --set opponent=builtins:print --set opponent_prob=0 --set num_episodes=3")
    command("train --set num_episodes=4")
    assert stored_settings().opponent == "builtins:print"
    shutil.rmtree("runs")
    with pytest.raises(UserError, match=r"opponent=builtins:print.*if you trust it"):
        command("train --set num_episodes=5")
    command("train --set num_episodes=5 --set opponent=")
    assert stored_settings().opponent is None


def test_a_run_of_version_3_resumes_with_its_own_settings_and_rate(stored_specialist, command):
    before = stored_settings()
    command("train --set num_episodes=3")
    after = stored_settings()
    changed = {key: value for key, value in after if value != getattr(before, key)}
    assert changed == {"num_episodes": 3, "realistic_teams": 0.9}
    assert (after.my_team, after.lr) == (Path("team.txt"), 0.002)
    assert rates()[2] == pytest.approx(rates()[1])


def test_continuing_a_finished_run_raises_the_rate_gradually_and_keeps_its_agent(command):
    command("train --fresh --set lr=1.5e-3 --set num_episodes=5")
    finished = Checkpoint.load(CHECKPOINT).weights
    command("train --set lr=1.5e-3 --set num_episodes=8")
    *_, last, first, second, third = rates()
    assert first < last and first < second < third < 1.5 * first
    kept = Checkpoint.load(Path("checkpoints/ppo_checkpoint.episode-5.pt"))
    torch.testing.assert_close(kept.weights, finished, rtol=0, atol=0)

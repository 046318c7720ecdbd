"""Workspaces that are old, damaged or on a full disk.

`data/v1` and `data/v2/workspace` are as releases wrote them. Never regenerate one: add another.
"""

import errno
import json
import os
import shutil
from pathlib import Path

import pytest
import torch
from support import DATA, configure, curves, released_observations, switch

from vgc_rl.checks.reproduce import reproduce
from vgc_rl.config import load_config
from vgc_rl.errors import RunError, UserError
from vgc_rl.learning import ppo
from vgc_rl.learning.hardware import CPU
from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.replays.shards import read_header, read_replays
from vgc_rl.runtime.agent_names import find_checkpoint
from vgc_rl.runtime.failures import load_failure
from vgc_rl.training import pipeline, replay_gen, seed_pool, train_loop
from vgc_rl.training.networks import require_fit
from vgc_rl.training.rivals import read_pool
from vgc_rl.training.run_state import resume_or_start
from vgc_rl.training.teachers import Teacher

CHECKPOINT = Path("checkpoints/ppo_checkpoint.pt")
PREVIOUS = Path("checkpoints/ppo_checkpoint.previous.pt")
SEED = Path("checkpoints/pool/seed_fuzzy_heuristic.pt")
SHARD = Path("replays/fuzzy_heuristic/000001.jsonl.gz")


@pytest.fixture
def context(context):
    """In the workspace that the first release left."""
    for folder in ("checkpoints", "replays"):
        shutil.rmtree(folder)
    shutil.copytree(DATA / "v1", Path(), dirs_exist_ok=True)
    return context


def iteration_saved():
    return Checkpoint.load(CHECKPOINT).training["progress"]["episode"]


def truncate(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def test_version_1_opens_whole_and_plays_the_same(context):
    assert read_header(SHARD).battles == len(read_replays(SHARD)) == 2
    assert reproduce(load_failure(Path("failed_battle.json")), context.config) > 0
    state = resume_or_start(context.config, context.dex, CPU.device)
    assert state.progress.iteration == 2
    assert len(state.optimizer.moments) == len(list(state.network.parameters()))
    assert list(read_pool(context.config, context.dex, state.pool)) == [
        SEED.name,
        "snapshot_000002.pt",
    ]

    expected = json.loads(Path("expected.json").read_text(encoding="utf-8"))
    examples = {n: a[: len(expected["top"])] for n, a in released_observations().items()}
    logits, values = state.network({n: torch.from_numpy(a) for n, a in examples.items()})
    assert values.tolist() == pytest.approx(expected["values"], abs=1e-3)
    assert logits.softmax(1).amax(1).tolist() == pytest.approx(expected["top"], abs=1e-3)


def test_a_version_2_workspace_resumes_whole(context):
    shutil.rmtree("checkpoints")
    shutil.copytree(DATA / "v2" / "workspace", Path(), dirs_exist_ok=True)
    switch(context, load_config("settings.ppoconfig"))
    stored = Checkpoint.load(CHECKPOINT)
    state = resume_or_start(context.config, context.dex, CPU.device)
    again = state.to_checkpoint(context.config, stored.origin["teams"])
    assert again.origin == stored.origin and stored.training["league"]["results"]
    torch.testing.assert_close(again.weights, stored.weights, rtol=0, atol=0)
    for held in (stored.training, again.training):
        held["adam"]["best"] = held["league"].pop("best_weights")
    torch.testing.assert_close(
        again.training.pop("adam"), stored.training.pop("adam"), rtol=0, atol=0
    )
    as_written = torch.load(CHECKPOINT)["training"]
    for key in as_written["league"].keys() - {"best_weights"}:
        assert again.training["league"][key] == as_written["league"][key]
    for key in as_written.keys() - {"adam", "league"}:
        assert again.training[key] == as_written[key]

    configure(context, num_episodes=3)
    train_loop.train(context)
    now = Checkpoint.load(CHECKPOINT).training
    assert now["pool"]["snapshots"] == ["snapshot_000002.pt"]
    assert {one for one, *_ in now["league"]["results"]} == {f"episode {n}" for n in (1, 2, 3)}
    assert [step for step, _ in curves("runs/ppo_training")["train/kl"]] == [1, 2, 3]


def test_a_finished_run_names_num_episodes_and_trains_on_when_it_is_raised(context, caplog):
    train_loop.train(context)
    assert "raise num_episodes, or unset it" in caplog.text and iteration_saved() == 2
    configure(context, num_episodes=3)
    train_loop.train(context)
    assert iteration_saved() == 3


def test_a_truncated_checkpoint_falls_back_aloud_and_is_kept(context, caplog):
    shutil.copy(CHECKPOINT, PREVIOUS)
    truncate(CHECKPOINT)
    damaged = CHECKPOINT.read_bytes()
    configure(context, num_episodes=3)
    train_loop.train(context)
    assert "Falling back" in caplog.text and iteration_saved() == 3
    assert [path.read_bytes() for path in CHECKPOINT.parent.glob("*.damaged-*")] == [damaged]


def test_with_no_good_checkpoint_training_does_not_restart(context):
    truncate(CHECKPOINT)
    with pytest.raises(UserError, match=r"damaged.*--fresh"):
        train_loop.train(context)


def test_a_bad_pool_file_is_named_and_skipped(context, caplog):
    truncate(Path("checkpoints/pool/snapshot_000002.pt"))
    configure(context, num_episodes=3, self_play_prob=0)
    train_loop.train(context)
    assert "snapshot_000002.pt is damaged" in caplog.text and iteration_saved() == 3


def test_a_non_finite_loss_stops_the_run_and_keeps_the_last_good_state(context, monkeypatch):
    before = Checkpoint.load(CHECKPOINT).weights
    monkeypatch.setattr(ppo.losses, "clipped_policy_loss", lambda x, *_: x.sum() * float("nan"))
    configure(context, num_episodes=3)
    with pytest.raises(RunError, match="diverged"):
        train_loop.train(context)
    after = Checkpoint.load(CHECKPOINT).weights
    assert iteration_saved() == 2 and all(torch.equal(before[name], after[name]) for name in before)


@pytest.mark.parametrize("writes_that_fit", [1, 2, 3, 4])
def test_a_full_disk_leaves_the_last_good_state_whole(context, monkeypatch, writes_that_fit):
    room = iter(range(writes_that_fit))

    def fsync(descriptor):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    configure(context, num_episodes=3)
    with monkeypatch.context() as patch, pytest.raises(RunError, match="No space left"):
        patch.setattr(os, "fsync", fsync)
        train_loop.train(context)
    assert iteration_saved() == 2 and not list(Path().rglob("*.partial"))
    assert Path("checkpoints/pool/snapshot_000002.pt").exists()


def test_another_network_size_is_refused_with_what_differs(context):
    configure(context, width=32)
    with pytest.raises(UserError, match=r"width=8 \(now 32\).*--fresh"):
        train_loop.train(context)
    with pytest.raises(UserError, match=r"seed_fuzzy_heuristic\.pt was made with width=8"):
        train_loop.train(context, fresh=True)
    assert iteration_saved() == 2


def test_with_no_clone_training_warns_and_starts_from_scratch(context, caplog):
    shutil.rmtree("checkpoints")
    configure(context, num_episodes=1)
    train_loop.train(context)
    assert "from scratch" in caplog.text and iteration_saved() == 1


def test_seed_pool_notices_new_replays_and_skips_bad_shards(context, caplog):
    seed_pool.seed_pool(context)
    assert "is up to date" in caplog.text
    replay_gen.record(context, Teacher("fuzzy_heuristic", "fuzzy_heuristic"), 2)
    assert read_replays(SHARD) != read_replays(SHARD.with_name("000002.jsonl.gz"))
    SHARD.with_name("not-gzip.jsonl.gz").write_bytes(b"junk")
    truncate(shutil.copy(SHARD.with_name("000002.jsonl.gz"), SHARD.with_name("half.jsonl.gz")))
    before = SEED.read_bytes()
    seed_pool.seed_pool(context)
    assert SEED.read_bytes() != before and "2 battles of an earlier fuzzy" in caplog.text
    assert (
        "not-gzip.jsonl.gz is damaged" in caplog.text and "half.jsonl.gz is damaged" in caplog.text
    )


def test_seed_pool_with_no_replays_names_the_command(context):
    shutil.rmtree("replays")
    with pytest.raises(UserError, match="vgc-rl replay-gen"):
        seed_pool.seed_pool(context)


def test_run_counts_a_stage_as_done_only_on_a_match(context, monkeypatch):
    monkeypatch.setattr(pipeline, "TEACHERS", ["fuzzy_heuristic"])

    def shards_after_run(**changes):
        configure(context, **changes)
        pipeline.run(context, started=0, minutes=0.01)
        return len(list(SHARD.parent.iterdir()))

    assert shards_after_run(open_team_sheets=0.5) == 2
    assert shards_after_run() == 2
    assert [s["open_team_sheets"] for s in Checkpoint.load(SEED).origin["sources"]] == [0.5]


@pytest.mark.parametrize("name", ["checkpoint.pt", "export"])
def test_a_version_3_agent_keeps_its_own_usage_statistics(context, name):
    agent = find_checkpoint(context.config, context.dex, str(DATA / "v3" / name))
    assert agent.architecture.beliefs == (DATA / "v3" / "usage.json").read_text("utf-8")
    require_fit(agent, context.config)


def test_a_shard_of_version_2_names_its_showdown():
    path = DATA / "v3" / "shard.jsonl.gz"
    assert read_header(path).provenance.showdown == "0.11.10+6df98001"
    assert len(read_replays(path)) == 1
    assert read_header(DATA / "v1" / SHARD).provenance.showdown == "0.11.11"

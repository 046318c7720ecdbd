"""Neural and searching agents as teachers."""

import logging
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from support import DATA, configure

from vgc_rl.agents.inference import predict
from vgc_rl.encoder.replies import OTHER
from vgc_rl.errors import UserError
from vgc_rl.learning import cloning
from vgc_rl.learning.batches import as_batch
from vgc_rl.policy.architecture import PLANNING, Architecture
from vgc_rl.policy.checkpoint import Checkpoint, build_network
from vgc_rl.replays.examples import examples_in
from vgc_rl.replays.shards import read_header, read_replays
from vgc_rl.runtime.agent_names import find_checkpoint
from vgc_rl.training import replay_gen
from vgc_rl.training.run_state import starting_teacher
from vgc_rl.training.seed_pool import seed_pool
from vgc_rl.training.teachers import Teacher, usable_shards


def recorded(context, name, battles=2):
    """The examples of that many battles, and what the teacher's network makes of them."""
    teacher = Teacher.named(context.config, context.dex, name)
    replay_gen.record(context, teacher, battles)
    replays = read_replays(usable_shards(context.config, teacher.name)[-1].path)
    stored = find_checkpoint(context.config, context.dex, name.removeprefix("search:"))
    network = stored.network(context.dex)
    examples = examples_in(replays, context.dex, network.architecture, is_search="search:" in name)
    return examples, predict(network, examples)


def test_a_networks_labels_are_its_own_chances_and_values(context):
    examples, own = recorded(context, "pretrained")
    assert examples["chances"] == pytest.approx(own.log_probs.exp().numpy(), abs=2e-3)
    assert examples["value"] == pytest.approx(own.values.numpy(), abs=1e-3)
    assert (examples["reply"] != OTHER).mean() > 0.4


def test_a_searchs_labels_are_legal_and_differ_from_its_policy(context):
    configure(context, search_outcomes=16, max_turns=3)
    examples, own = recorded(context, "search:pretrained", battles=1)
    chances = examples["chances"].astype(float)
    assert chances.sum(1) == pytest.approx(1, abs=0.02)
    assert not chances[~examples["legal"].reshape(len(chances), -1)].any()
    assert np.abs(chances - own.log_probs.exp().numpy()).max() > 0.1
    assert np.abs(examples["value"] - own.values.numpy()).max() > 0.02
    assert examples["value"][examples["turn"] == 0].sum() == pytest.approx(0, abs=1e-6)


def test_a_student_learns_the_chances_and_not_only_the_choices(context):
    examples, own = recorded(context, "pretrained", battles=1)
    examples["surprise"][:] = 0  # The turn head would learn one battle's luck by heart.
    torch.manual_seed(0)
    student = build_network(context.dex, Architecture(32, 1, PLANNING))
    config = context.config.model_copy(update={"clone_epochs": 150})
    size, rng = len(examples["value"]), np.random.default_rng(0)
    list(cloning.clone(student, [lambda: examples], size, config, rng))
    with torch.no_grad():
        logits, values = student(as_batch(examples))
    kl = (own.log_probs.exp() * (own.log_probs - logits.log_softmax(1))).sum(1)
    assert kl.mean() < 0.1 and values.numpy() == pytest.approx(examples["value"], abs=0.05)


def test_the_three_stages_grow_a_network(command, context, caplog):
    assert "replays/latest" in command("replay-gen --teacher latest -n 2").replace("\\", "/")
    shutil.rmtree("replays/fuzzy_heuristic")
    command("seed-pool --fresh --set width=16")
    clone = Checkpoint.load(Path("checkpoints/pool/seed_latest.pt"))
    assert (clone.architecture.width, clone.architecture.name) == (16, PLANNING)
    command("train --set width=16 --set num_episodes=1")
    assert f"Starting from {Path('checkpoints/pool/seed_latest.pt')}" in caplog.text


def test_a_student_can_begin_as_its_teacher(command, context, caplog):
    def distance(name):
        own, clone = (find_checkpoint(context.config, context.dex, n) for n in ("latest", name))
        return max((own.weights[k] - clone.weights[k]).abs().max() for k in own.weights)

    with pytest.raises(UserError, match="replays of a neural teacher"):
        seed_pool(context, start="latest")
    recorded_by = Teacher.named(context.config, context.dex, "latest")
    replay_gen.record(context, recorded_by, 2)
    with pytest.raises(UserError, match="pretrained was made with width"):
        seed_pool(context, start="pretrained")
    command("seed-pool --from latest")
    assert 0 < distance("checkpoints/pool/seed_latest.pt") < 0.02
    command("seed-pool --from latest")
    assert "seed_latest.pt is up to date" in caplog.text
    seed_pool(context)
    assert distance("checkpoints/pool/seed_latest.pt") > 0.1


def test_other_weights_under_one_name_are_a_new_version(context, caplog):
    caplog.set_level(logging.INFO)
    for source in ("ppo_checkpoint.pt", "ppo_checkpoint.pt", "pool/seed_fuzzy_heuristic.pt"):
        shutil.copy(Path("checkpoints", source), "My Agent.pt")
        replay_gen.record(context, Teacher.named(context.config, context.dex, "My Agent.pt"), 1)
    shards = sorted(Path("replays/my-agent").iterdir())
    assert [read_header(path).provenance.teacher_version for path in shards] == [1, 1, 2]
    assert [shard.path.name for shard in usable_shards(context.config, "my-agent")] == [
        shards[2].name
    ]


def test_a_teacher_cannot_take_another_ones_name(context):
    for name in ("human", "start", "fuzzy_heuristic"):
        shutil.copy("checkpoints/ppo_checkpoint.pt", f"{name}.pt")
        assert Teacher.named(context.config, context.dex, f"{name}.pt").name == f"agent-{name}"


def test_a_search_is_refused_on_a_server(context):
    teacher = Teacher.named(context.config, context.dex, "search:latest")
    with pytest.raises(UserError, match="through a server"):
        replay_gen.record(context, teacher, 1, server="127.0.0.1:1")


def test_a_version_3_shard_is_cloned_and_begins_a_run(command, context):
    shutil.copytree(DATA / "v4" / "replays", "replays", dirs_exist_ok=True)
    assert starting_teacher(context.config) == "fuzzy_heuristic"
    command("seed-pool")
    assert starting_teacher(context.config) == "pretrained"

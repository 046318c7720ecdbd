"""The agent that comes with the package."""

import json
from pathlib import Path

import pytest
import torch
from support import DATA, REG_I, configure, fork_into, released_observations, switch

from vgc_rl.agents.inference import predict
from vgc_rl.evaluation.matches import Pairing, play_pairings
from vgc_rl.policy.export import DESCRIPTION, PRETRAINED_FOLDER, read_export
from vgc_rl.replays.examples import examples_in
from vgc_rl.replays.shards import read_replays
from vgc_rl.runtime.agent_names import find_agent, find_checkpoint, find_stored, ready_agent
from vgc_rl.sharing import export as sharing
from vgc_rl.training import train_loop


def test_it_is_small_and_names_no_path(context):
    assert sum(path.stat().st_size for path in PRETRAINED_FOLDER.iterdir()) < 10_000_000
    assert "/" not in find_stored(context.config, "pretrained").config


def test_it_still_understands_the_encoder(context):
    """A feature that changed its meaning would leave it playing at random."""
    configure(context, max_turns=100)
    agent = find_agent(context.config, context.dex, "pretrained", greedy=True)
    [score] = play_pairings(
        context.config,
        context.dispatcher,
        [Pairing(agent, "max_base_power", context.teams.evaluation)],
        20,
    )
    assert score.wins >= 16


def test_a_released_ones_outputs_are_pinned(dex):
    """Through the tracker, the rules and the encoder. A change that is meant to move them must show
    that this earlier `pretrained` is no weaker, and then record them again."""
    network = read_export(DATA / "v3" / "pretrained", "earlier").network(dex)
    replays = read_replays(DATA / "v1/replays/fuzzy_heuristic/000001.jsonl.gz")
    examples = examples_in(replays, dex, network.architecture)
    log_probs, values, _ = predict(network, examples)
    pinned = json.loads((DATA / "pretrained_outputs.json").read_bytes())
    assert values.tolist() == pytest.approx(pinned["values"], abs=2e-3)
    assert log_probs.exp().amax(1).tolist() == pytest.approx(pinned["top"], abs=5e-3)
    taken = log_probs[range(len(values)), examples["action"]]
    assert taken.tolist() == pytest.approx(pinned["log_probs"], abs=2e-2)


def test_the_earlier_one_makes_the_choices_that_it_was_released_with(dex):
    network = read_export(DATA / "v2" / "pretrained", "earlier").network(dex)
    log_probs, values, _ = predict(network, released_observations())
    recorded = json.loads((DATA / "v2" / "pretrained.json").read_bytes())
    assert log_probs.argmax(1).tolist() == recorded["choices"]
    assert values.tolist() == pytest.approx(recorded["values"], abs=1e-3)


def test_it_can_be_fine_tuned(context):
    main, start = context.config, find_checkpoint(context.config, context.dex, "pretrained").weights
    configure(context, num_episodes=1, eval_battles=0)
    fork_into(context, "pretrained")
    train_loop.train(context)
    switch(context, main)
    tuned = find_checkpoint(context.config, context.dex, "from-pretrained/latest").weights
    assert 0 < max(torch.max(abs(tuned[name] - start[name])) for name in start) < 0.1


def test_only_an_agent_of_the_users_own_takes_its_name(context):
    def width():
        return find_stored(context.config, "pretrained").architecture.width

    shipped, own = width(), find_stored(context.config, "latest").architecture.width
    Path("pretrained").mkdir()
    assert width() == shipped != own
    sharing.export(context, "latest", Path("pretrained"), None, battles=0)
    assert Path("pretrained", DESCRIPTION).exists() and width() == own


def test_it_advises_in_another_format_until_that_has_an_agent(context):
    assert ready_agent(context.config) == "pretrained"
    configure(context, format=REG_I)
    assert ready_agent(context.config) == "latest"
    context.config.checkpoint_path.unlink()
    assert ready_agent(context.config) == "pretrained"

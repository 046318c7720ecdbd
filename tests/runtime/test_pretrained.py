"""The agent that comes with the package."""

import json
from pathlib import Path

import torch
from support import DATA, REG_I, configure, fork_into, switch

from vgc_rl.evaluation.matches import Pairing, play_pairings
from vgc_rl.policy.export import DESCRIPTION, PRETRAINED_FOLDER
from vgc_rl.rollout.arena import Match
from vgc_rl.rollout.jobs import PlayJob
from vgc_rl.runtime.agent_names import find_agent, find_checkpoint, find_stored, ready_agent
from vgc_rl.showdown.simulator import BattleSpec
from vgc_rl.training import sharing, train_loop


def test_it_is_small_and_names_no_path(context):
    assert sum(path.stat().st_size for path in PRETRAINED_FOLDER.iterdir()) < 5_000_000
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


def test_the_earlier_one_makes_the_choices_that_it_was_released_with(context):
    recorded = json.loads((DATA / "v2" / "pretrained_choices.json").read_bytes())
    agent = find_agent(context.config, context.dex, str(DATA / "v2" / "pretrained"), greedy=True)
    specs = [BattleSpec(**battle["spec"]) for battle in recorded]
    job = PlayJob([Match(spec, ("a", "a")) for spec in specs], {"a": agent}, 64, 100)
    [report] = context.dispatcher.play([job])
    assert [outcome.answers for outcome in report.outcomes] == [b["answers"] for b in recorded]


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

"""The agent that comes with the package."""

from pathlib import Path

import pytest
import torch
from support import REG_I, configure

from vgc_rl.errors import UserError
from vgc_rl.policy.export import DESCRIPTION, PRETRAINED_FOLDER
from vgc_rl.stages import sharing, train_loop
from vgc_rl.stages.agent_names import find_agent, find_checkpoint, find_stored, ready_agent
from vgc_rl.stages.evaluation import Pairing, play_pairings
from vgc_rl.stages.offshoots import Offshoot, open_offshoot


def test_it_is_small_and_names_no_path(setting):
    assert sum(path.stat().st_size for path in PRETRAINED_FOLDER.iterdir()) < 5_000_000
    assert "/" not in find_stored(setting, "pretrained").config


def test_it_still_understands_the_encoder(setting):
    """A feature that changed its meaning would leave it playing at random."""
    configure(setting, max_turns=100)
    agent = find_agent(setting, "pretrained", greedy=True)
    [score] = play_pairings(setting, [Pairing(agent, "max_base_power", setting.eval_teams)], 20)
    assert score.wins >= 16


def test_it_can_be_fine_tuned(setting):
    main, start = setting.config, find_checkpoint(setting, "pretrained").weights
    configure(setting, num_episodes=1, eval_battles=0)
    open_offshoot(setting, Offshoot("pretrained", None, None), fresh=False)
    train_loop.train(setting)
    setting.config = main
    tuned = find_checkpoint(setting, "from-pretrained/latest").weights
    assert 0 < max(torch.max(abs(tuned[name] - start[name])) for name in start) < 0.1


def test_only_an_agent_of_the_users_own_takes_its_name(setting):
    def width():
        return find_stored(setting, "pretrained").architecture.width

    shipped, own = width(), find_stored(setting, "latest").architecture.width
    Path("pretrained").mkdir()
    assert width() == shipped != own
    sharing.export(setting, "latest", Path("pretrained"), None, battles=0)
    assert Path("pretrained", DESCRIPTION).exists() and width() == own


def test_it_advises_only_in_its_own_format(setting):
    assert ready_agent(setting.config) == "pretrained"
    configure(setting, format=REG_I)
    assert ready_agent(setting.config) == "latest"
    with pytest.raises(UserError, match="pretrained was trained for gen9championsvgc2026regmb"):
        find_stored(setting, "pretrained")

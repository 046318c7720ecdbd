"""The start from people's clone, the pull towards it, and the cost of blunders."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from support import configure, curves

from vgc_rl.errors import UserError
from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.training import train_loop
from vgc_rl.training.run_state import ENOUGH_HUMAN_GAMES

PEOPLE = Path("checkpoints/pool/seed_human.pt")


def start_anew(context, games, **changes):
    """The curves of a new run, with a stand-in for the clone of that many games."""
    stand_in = Checkpoint.load(Path("checkpoints/pool/seed_fuzzy_heuristic.pt"))
    replace(stand_in, origin={"battles": games}).save(PEOPLE)
    shutil.rmtree("runs", ignore_errors=True)
    settings = {"warmup_episodes": 0, "target_kl": None, "min_lr": 1, "ppo_epochs": 8}
    configure(context, **settings | {"num_episodes": 2, "max_turns": 6} | changes)
    train_loop.train(context, fresh=True)
    return {tag: points[-1][1] for tag, points in curves("runs/ppo_training").items()}


def test_only_the_clone_of_many_games_is_started_from(context, caplog):
    assert "train/human_kl" not in start_anew(context, ENOUGH_HUMAN_GAMES - 1)
    assert f"Starting from {PEOPLE}" not in caplog.text
    assert "train/human_kl" in start_anew(context, ENOUGH_HUMAN_GAMES)
    assert f"Starting from {PEOPLE}" in caplog.text

    PEOPLE.unlink()
    configure(context, num_episodes=3)
    with pytest.raises(UserError, match=r"leans towards .* or set human_coef=0"):
        train_loop.train(context)
    configure(context, human_coef=0)
    train_loop.train(context)


@pytest.mark.parametrize(
    ("key", "curve"), [("human_coef", "train/human_kl"), ("blunder_coef", "train/blunders")]
)
def test_more_weight_on_a_penalty_leaves_less_of_it(context, key, curve):
    light, heavy = (
        start_anew(context, ENOUGH_HUMAN_GAMES, **{key: weight})[curve] for weight in (1e-6, 100)
    )
    assert 0 < heavy < light / 2

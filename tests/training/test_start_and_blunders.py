"""The start from people's clone, and the cost of blunders."""

import shutil
from dataclasses import replace
from pathlib import Path

from support import configure, curves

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
    for games in ENOUGH_HUMAN_GAMES - 1, ENOUGH_HUMAN_GAMES:
        start_anew(context, games, num_episodes=1, ppo_epochs=1)
        assert (f"Starting from {PEOPLE}" in caplog.text) == (games == ENOUGH_HUMAN_GAMES)


def test_more_weight_on_blunders_leaves_fewer(context):
    light, heavy = (start_anew(context, 0, blunder_coef=w)["train/blunders"] for w in (0, 100))
    assert 0 < heavy < light / 2

"""The start from people's clone."""

import shutil
from dataclasses import replace
from pathlib import Path

from support import configure

from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.training import train_loop
from vgc_rl.training.run_state import ENOUGH_HUMAN_GAMES

PEOPLE = Path("checkpoints/pool/seed_human.pt")


def start_anew(context, games):
    """With a stand-in for the clone of that many games."""
    stand_in = Checkpoint.load(Path("checkpoints/pool/seed_fuzzy_heuristic.pt"))
    replace(stand_in, origin={"battles": games}).save(PEOPLE)
    shutil.rmtree("runs", ignore_errors=True)
    configure(context, num_episodes=1, max_turns=6)
    train_loop.train(context, fresh=True)


def test_only_the_clone_of_many_games_is_started_from(context, caplog):
    for games in ENOUGH_HUMAN_GAMES - 1, ENOUGH_HUMAN_GAMES:
        start_anew(context, games)
        assert (f"Starting from {PEOPLE}" in caplog.text) == (games == ENOUGH_HUMAN_GAMES)

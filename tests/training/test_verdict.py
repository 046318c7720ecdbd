"""The choice of `best`, and what a run says of its learning."""

import json
from pathlib import Path

import pytest
import torch
from support import as_written, curves

from vgc_rl.errors import DivergedError
from vgc_rl.evaluation.score import MatchScore
from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.training import evaluator, train_loop

LATEST, BEST = Path("checkpoints/ppo_checkpoint.pt"), Path("checkpoints/ppo_checkpoint.best.pt")


def same(one, other):
    return all(torch.equal(one.weights[name], other.weights[name]) for name in one.weights)


@pytest.fixture
def train_winning(command, monkeypatch):
    """Trains up to an iteration, with a learner that wins that share of every match."""

    def train(percent, iteration):
        def results(config, dispatcher, pairings, battles, purpose):
            won = round(battles * percent / 100)
            return [MatchScore(won, battles - won) for _ in pairings]

        monkeypatch.setattr(evaluator, "play_pairings", results)
        flags = f"--set num_episodes={iteration} --set eval_battles=100 --set eval_interval=1"
        return command(f"train {flags}")

    return train


def test_best_is_replaced_only_after_a_clear_lead(train_winning):
    train_winning(70, 3)
    holder = Checkpoint.load(LATEST)
    assert same(Checkpoint.load(BEST), holder)
    train_winning(40, 4)
    train_winning(53, 6)
    assert same(Checkpoint.load(BEST), holder)
    train_winning(56, 7)
    assert same(Checkpoint.load(BEST), Checkpoint.load(LATEST))
    best = curves("runs/ppo_training")["rating/best_episode"]
    assert best == [(3, 3), (4, 3), (5, 3), (6, 3), (7, 7)]


def test_a_collapse_is_told_during_the_run_at_its_end_and_in_the_report(
    train_winning, command, caplog
):
    assert "still improving" in train_winning(72, 3)
    printed = train_winning(12, 5)
    assert "The run has got worse" in caplog.text and "The run has got worse" in printed
    assert "`best` is the agent of iteration 3." in printed
    assert "won 12% of 100 battles, which is -346 Elo" in printed
    command("report -n 2")
    page = as_written(Path("runs/ppo_training/report.html")).text
    assert page.index("The run has got worse") < page.index("Learning")

    result = json.loads(command("train --json"))
    low, high = result["elo_ci95"]
    assert result["verdict"] == "worse" and low < result["elo_over_start"] < high < 0
    elo = curves("runs/ppo_training/elo")["elo/over_start"]
    assert elo[-1] == (5, pytest.approx(result["elo_over_start"])) and len(elo) == 4
    command(result["next_command"].removeprefix("vgc-rl"), "--set", "num_episodes=1")
    assert same(
        Checkpoint.load(Path("checkpoints/main-retry-5/pool/seed_start.pt")), Checkpoint.load(BEST)
    )


def test_a_run_that_diverges_is_worse_and_the_retry_lowers_the_files_rate(command, capsys):
    text = Path(".ppoconfig").read_text("utf-8").replace("lr=0.01", "lr=1000\nwarmup_episodes=0")
    Path("mine.txt").write_text(text, "utf-8")
    with pytest.raises(DivergedError):
        command("train --json --config mine.txt --set checkpoint_path=x/y.pt --set seed=5")
    result = json.loads(capsys.readouterr().out)
    assert result["verdict"] == "worse"
    flags = "--config mine.txt --set checkpoint_path=x/y.pt --set seed=5 --set lr=0.0015"
    assert result["next_command"].endswith(flags)


def test_teams_that_were_once_trained_on_are_held_out_only_from_then(train_winning, teams):
    assert "on 24 training teams." in train_winning(70, 3)
    Path("judged.txt").write_text(teams[0], "utf-8")
    with Path(".ppoconfig").open("a", encoding="utf-8") as file:
        file.write("validation_teams=judged.txt")
    for iteration in (4, 5):
        assert "on 1 held-out team (since iteration 3)." in train_winning(70, iteration)


def test_a_plateau_is_told_once(train_winning, caplog):
    assert "The run is flat" in train_winning(50, 14)
    assert caplog.text.count("The run is flat") == 1


def test_ctrl_c_ends_with_the_verdict(train_winning, command, monkeypatch):
    train_winning(70, 3)

    def interrupt():
        raise KeyboardInterrupt

    monkeypatch.setattr(train_loop, "stop_if_asked", interrupt)
    assert json.loads(command("train --json --set num_episodes="))["verdict"] == "improving"

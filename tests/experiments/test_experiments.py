"""`repeat` and `sweep`, each stopped in mid-run and taken up again."""

import contextlib
from pathlib import Path

import pytest
from support import DATA, curves, switch

from vgc_rl.config import load_config
from vgc_rl.errors import UserError
from vgc_rl.evaluation.score import MatchScore
from vgc_rl.experiments import repeat, seeds, sweep, trial
from vgc_rl.experiments.space import parse_space
from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.runtime.agent_names import find_checkpoint
from vgc_rl.training.learner import Learner
from vgc_rl.training.ownership import has_weights

TERMS = trial.Terms(None, "latest", "simple_heuristic_mega", battles=2)


def configured(overrides=()):
    return load_config(DATA / "small.ppoconfig", overrides)


@pytest.fixture
def updates(context, monkeypatch):
    """The fourth is interrupted. The runs share the tests' workers, to save starting their own."""
    done, update = [], Learner.update

    def counted(self, *arguments):
        done.append((context.config.run_dir.as_posix(), context.config.lr))
        if len(done) == 4:
            raise KeyboardInterrupt
        return update(self, *arguments)

    def reused(config):
        switch(context, config)
        return contextlib.nullcontext(context)

    monkeypatch.setattr(Learner, "update", counted)
    monkeypatch.setattr(trial, "open_context", reused)
    return done


def test_intervals_by_hand():
    assert seeds.mean_of([0.4, 0.5, 0.6], 0) == pytest.approx((0.5, 0.2516, 0.7484), abs=1e-4)
    assert seeds.difference([1, 2, 3], [5, 6, 7], 0) == pytest.approx((4, 1.733, 6.267), abs=1e-3)


@pytest.mark.parametrize(
    ("first", "second", "verdict"),
    [
        ([50, 52, 48], [70, 74, 72], "They differ: b is +22.0 points from a"),
        ([40, 60, 50], [45, 65, 55], "No difference is shown"),
        ([50, 50, 50], [51, 51, 51], "No difference is shown"),
    ],
)
def test_whether_two_configs_differ(first, second, verdict):
    arms = [
        repeat.Arm(name, 100, {seed: MatchScore(n, 100 - n) for seed, n in enumerate(wins)}, [[]])
        for name, wins in (("a", first), ("b", second))
    ]
    summary = repeat.summarise(arms, trial.Terms(1, None, "them", 100))
    assert verdict in "\n".join(repeat.as_text(summary, 100))


def test_runs_that_agree_exactly_still_have_an_interval():
    arm = repeat.Arm("a", 100, dict.fromkeys(range(3), MatchScore(100, 0)), [[(5, 1.0)]] * 3)
    [summary] = repeat.summarise([arm], trial.Terms(1, None, "them", 100))["configs"]
    assert summary["ci95"] == summary["curve"][0]["ci95"] == pytest.approx([0.975, 1], abs=1e-3)


@pytest.mark.parametrize("against", ["pretrained", "latest"])
def test_a_neural_judge_is_frozen_as_it_was_at_the_start(updates, context, against):
    judge = find_checkpoint(context.config, context.dex, against)
    configs = [("mine", configured(["eval_battles=2", "num_episodes=1", "realistic_teams=0"]))]
    [arm] = repeat.repeat(Path("out"), configs, 2, trial.Terms(None, "latest", against, 2))
    assert len(arm.win_rates) == 2 and len(arm.mean_curve()) == 1
    assert has_weights(Checkpoint.load(Path("out/against.pt")), judge.weights)


def test_a_repeat_goes_on_where_it_stopped(updates):
    folder, configs = Path("out"), [("mine", configured(["eval_battles=2"]))]
    with pytest.raises(KeyboardInterrupt):
        repeat.repeat(folder, configs, 2, TERMS)
    arms = repeat.repeat(folder, configs, 2, TERMS)
    assert [home for home, _ in updates] == ["out/a/seed-0"] * 2 + ["out/a/seed-1"] * 3
    assert curves("out/a/seed-0")["train/kl"] != curves("out/a/seed-1")["train/kl"]
    [summary] = repeat.summarise(arms, TERMS)["configs"]
    assert [run["battles"] for run in summary["runs"]] == [2, 2] and len(summary["curve"]) == 2
    assert repeat.write_plot(folder / "curves.png", arms, TERMS)
    with pytest.raises(UserError, match=r"differs in lr\."):
        repeat.repeat(folder, [("mine", configured(["lr=0.5"]))], 2, TERMS)


def test_a_sweep_goes_on_where_it_stopped_and_writes_its_winner(updates):
    space = ["learning_rate=1e-5..1e-3:log", "ppo_epochs=1..2", "target_kl=off,0.1"]
    with pytest.raises(KeyboardInterrupt):
        sweep.sweep(Path("out"), configured, space, 3, TERMS)
    trials = sweep.sweep(Path("out"), configured, space, 3, TERMS)
    assert [home[-1] for home, _ in updates] == list("0011122")
    assert {lr for _, lr in updates} == {each.params["lr"] for each in trials}
    assert len({lr for _, lr in updates}) == 3
    winner = load_config(Path("out/best.ppoconfig"))
    assert winner == configured([f"{key}={value}" for key, value in trials[0].params.items()])
    assert trials[0].value == max(each.value for each in trials)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("lr=0.1", "nothing to choose"),
        ("gamma=0.5..2", "bad value '2' for gamma"),
        ("activation=relu..tanh", "two numbers"),
        ("entropy_coef=0..1:log", "entropy_coef=0..1:log"),
        ("run_dir=a,b", "cannot be swept"),
    ],
)
def test_a_bad_space_is_refused_before_any_run(text, message):
    with pytest.raises(UserError, match=message):
        parse_space([text], configured)

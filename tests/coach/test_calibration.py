"""From values to chances, and how sure a difference between two choices is."""

from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit
from support import DATA, REG_I, REG_MB, configure

from vgc_rl.coach import calibrating
from vgc_rl.coach.calibration import IN_ANOTHER_FORMAT, IN_ITS_FORMAT, Calibration, Curve
from vgc_rl.coach.judge import find_judge
from vgc_rl.coach.review.games import games_in
from vgc_rl.coach.trials import Trials
from vgc_rl.errors import DamagedFileError, UserError
from vgc_rl.runtime.agent_names import find_stored
from vgc_rl.showdown.dex import load_dex


def test_a_small_gap_counts_for_little_and_a_thrown_game_in_full():
    chance = Calibration(Curve(1, 0), Curve(1, 0), doubt=0.5).chance
    assert chance(0.2, 0.2) == pytest.approx(0.6)
    assert chance(0, np.tanh(-0.25)) == pytest.approx(expit(-0.25))  # Half of a gap of 0.5.
    assert chance(1, -1) < 0.01


def test_search_is_trusted_less_until_turn_6():
    calibration = Calibration(Curve(1, 0), Curve(1, 0), doubt=0.5, drift=0.1)
    chances = [calibration.at_turn(turn).chance(0, 0) for turn in (0, 1, 2, 6, 30)]
    assert chances == pytest.approx(expit([0, 0, -0.1, -0.5, -0.5]))


def test_the_fit_finds_the_calibration_that_made_the_results():
    true, rng = Calibration(Curve(0.7, 0.3), Curve(0.9, -0.1), 0.6, 0.1), np.random.default_rng(0)
    best, turns = rng.uniform(-0.7, 0.95, 20_000), rng.integers(1, 10, 20_000)
    chance = {turn: true.at_turn(turn).chance for turn in range(1, 10)}
    played = best - rng.exponential(0.3, len(best)) * (rng.random(len(best)) < 0.15)
    chances = np.array([chance[turn](*each) for turn, *each in np.c_[turns, best, played]])
    results, ends = (
        np.where(rng.random(len(best)) < each, 1, -1)
        for each in (chances, expit(true.value_head.log_odds(best)))
    )
    searched, scored = np.c_[best, played, turns, results].tolist(), np.c_[best, ends].tolist()
    fit = calibrating.fit(calibrating.Samples(searched, scored, 7))
    assert asdict(fit.value_head) == pytest.approx(asdict(true.value_head), abs=0.05)
    assert fit.search.confidence == pytest.approx(0.7, abs=0.05) and fit.games == 7
    assert 0.3 < fit.doubt < 1.2 and fit.drift == pytest.approx(0.1, abs=0.02)


def test_a_fit_is_stored_with_the_agent(context, showdown, monkeypatch):
    configure(context, review_outcomes=1)
    games = games_in(DATA / "replays" / "wording.log")
    with pytest.raises(UserError, match="needs 100 finished games, and there are 1"):
        calibrating.export_calibrated(context, "pretrained", games, Path("fitted"))
    monkeypatch.setattr(calibrating, "LEAST_GAMES", 1)
    monkeypatch.setattr(
        calibrating,
        "_logistic",
        lambda inputs, results, **_: ([len(results), *[0] * len(inputs)], 0),
    )
    fit = calibrating.export_calibrated(context, "pretrained", games, Path("fitted"))
    assert fit.games == 1 and fit.search.confidence == 10  # Five turns, from each side.
    assert find_judge(context.config, context.dex, "fitted").calibration == fit

    stored = find_stored(context.config, "latest")
    assert find_judge(context.config, context.dex, "latest").calibration == IN_ITS_FORMAT
    away = context.config.model_copy(update={"format": REG_I}), load_dex(showdown, REG_I)
    assert find_judge(*away, "latest").calibration == IN_ANOTHER_FORMAT
    replace(stored, calibrations={REG_MB: asdict(fit) | {"doubt": 0}}).save(Path("bad.pt"))
    with pytest.raises(DamagedFileError, match="calibration"):
        find_judge(context.config, context.dex, "bad.pt")


def test_choices_are_compared_in_the_scenarios_that_both_met():
    best, steady, lucky = (0, 0), (0, 1), (0, 2)
    trials, values = Trials([steady, best, lucky]), np.array([0.2, -0.2, 0.4, 0.0])
    trials.add(np.array([values - 0.2, values, values - [1.2, 0, 0, 0]]), [[]] * 12)
    trials.runners = [best, lucky]
    trials.add(np.ones((2, 4)), [[]] * 8)
    assert trials.gap(steady) == pytest.approx((0.2, 0, 4)) and trials.best_value == 0.55
    assert trials.gap(lucky).size == pytest.approx(0.15) and trials.gap(lucky).margin > 0.15
    assert trials.ranking() == [best, lucky, steady]

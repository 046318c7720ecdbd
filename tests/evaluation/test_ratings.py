import itertools

import numpy as np
import pytest

from vgc_rl.evaluation.ratings import Result, fit_ratings

TRUE = {"anchor": 1000, "weak": 700, "close": 1040, "strong": 1350}


def simulated(rng, games):
    for one, other in itertools.combinations(TRUE, 2):
        wins = rng.binomial(games, 1 / (1 + 10 ** ((TRUE[other] - TRUE[one]) / 400)))
        yield Result(one, other, wins, games - wins)


def test_known_strengths_are_recovered():
    ratings = fit_ratings(simulated(np.random.default_rng(0), 20_000), "anchor")
    assert {name: rating.value for name, rating in ratings.items()} == pytest.approx(TRUE, abs=8)


def test_the_intervals_hold_the_truth_95_times_in_100():
    rng = np.random.default_rng(1)
    fits = [fit_ratings(simulated(rng, 200), "anchor") for _ in range(400)]
    for name in ("weak", "close", "strong"):
        covered = np.mean([fit[name].low <= TRUE[name] <= fit[name].high for fit in fits])
        assert 0.92 <= covered <= 0.98


def test_odds_of_ten_to_one_are_400_points_even_through_a_third_player():
    results = [Result("a", "b", 10_000, 1000), Result("c", "a", 10_000, 1000)]
    values = [rating.value for rating in fit_ratings(results, "b").values()]
    assert values == pytest.approx([1000, 1400, 1800], abs=0.5)


def test_an_unbeaten_player_stays_finite_with_a_wide_interval():
    rating = fit_ratings([Result("a", "b", 50, 0)], "b")["a"]
    assert 1500 < rating.value < 2500 and rating.high - rating.low > 500

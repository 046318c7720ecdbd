"""The curve and the verdict, on simulated runs whose true strength is known."""

import math

import numpy as np
import pytest

from vgc_rl.evaluation.learning_curve import (
    MOST_POINTS,
    fit_curve,
    fit_curve_over_start,
    learner_at,
)
from vgc_rl.evaluation.ratings import Result
from vgc_rl.evaluation.verdict import Verdict


def simulate(strength, seed, last=80, battles=100):
    """Each evaluation meets the start and an earlier self, and the last one plays more."""
    rng, results = np.random.default_rng(seed), []
    for now in range(10, last + 1, 10):
        usual, final = {max(0, now - 20): 2, 0: 2}, {0: 6, last // 2: 8, last - 20: 5}
        for then, matches in (final if now == last else usual).items():
            count = battles * matches
            wins = rng.binomial(count, 1 / (1 + 10 ** ((strength(then) - strength(now)) / 400)))
            results.append(Result(learner_at(now), learner_at(then), wins, count - wins))
    return results


def trends(strength, best=0, **options):
    return [Verdict.of(simulate(strength, seed, **options), 0, best).trend for seed in range(40)]


def learning(iteration):
    return 150 * math.sqrt(iteration / 80)


def test_the_intervals_cover_the_truth():
    curves = [fit_curve_over_start(simulate(learning, seed), 0) for seed in range(100)]
    points = [point for curve in curves for point in curve.points().items()]
    covered = [point.low <= learning(n) <= point.high for n, point in points if n]
    assert 0.92 < np.mean(covered) < 0.995
    widths = [point.high - point.low for n, point in points if n == 40]
    alone = Result("a", "b", 130, 70).elo_difference()
    assert np.mean(widths) < 0.7 * (alone.high - alone.low)


def test_gains_over_earlier_selves_do_not_inflate_the_gain_over_the_start():
    results = [Result(learner_at(n), learner_at(0), 640, 360) for n in (10, 20, 30)]
    results += [Result(learner_at(n + 10), learner_at(n), 6000, 4000) for n in (10, 20)]
    verdict = Verdict.of(results, 0, 30)
    assert verdict.gain.value == pytest.approx(100, abs=3) and verdict.trend == "improving"


def test_a_run_that_learns_is_improving():
    assert trends(learning).count("improving") >= 37


def test_a_run_that_does_not_move_is_flat():
    found = trends(lambda _: 0)
    assert found.count("flat") >= 33 and found.count("improving") <= 1


def test_a_plateau_after_a_gain_is_flat():
    assert trends(lambda n: min(100, 2 * n), best=100, last=300).count("flat") >= 30


def test_a_collapse_is_worse_even_above_the_start():
    assert set(trends(lambda n: 4 * n if n < 70 else 60, best=60)) == {"worse"}
    assert set(trends(lambda n: -5 * n)) == {"worse"}


def test_a_few_battles_say_nothing():
    assert trends(lambda _: 0, battles=2).count("too_early") >= 38
    assert fit_curve([]) is None


def test_a_long_run_has_a_bounded_number_of_points():
    curve = fit_curve(simulate(lambda n: n / 100, seed=0, last=30_000))
    assert len(curve.iterations) <= MOST_POINTS + 2 and curve.iterations[-1] == 30_000
    assert curve.gain().value == pytest.approx(300, abs=25)


def test_the_elo_of_one_match():
    assert Result("a", "b", 640, 360).elo_difference() == pytest.approx((100, 77.6, 122.3), abs=0.1)
    assert Result("a", "b", 0, 50).elo_difference().value == pytest.approx(-798, abs=1)

"""The value benchmark."""

import json

import numpy as np
import pytest

from vgc_rl.errors import UserError
from vgc_rl.evaluation.value_error import PLAYS, ValueAccuracy


@pytest.mark.parametrize("error", [0.0, 0.1])
def test_the_dice_are_taken_out_of_the_error(error):
    rng = np.random.default_rng(0)
    chances = rng.uniform(0.2, 0.8, (40_000, 1, 1))
    results = np.where(rng.random((len(chances), PLAYS, 1)) < chances, 1.0, -1.0) * [1, -1]
    believed = chances + rng.normal(0, error, chances.shape)
    found = ValueAccuracy.of(results, np.broadcast_to((2 * believed - 1) * [1, -1], results.shape))
    assert found.ci95[0] <= error <= found.ci95[1] < error + 0.03
    assert found.spread == pytest.approx(chances.std(), abs=0.005)


def test_a_starts_plays_share_their_lineups_and_not_their_dice(command, context, monkeypatch):
    played, review = [], type(context.dispatcher.failures).review
    monkeypatch.setattr(
        type(context.dispatcher.failures),
        "review",
        lambda self, outcomes: (played.extend(outcomes), review(self, outcomes)),
    )
    assert json.loads(command("value-error latest -n 2 --json"))["starts"] == 2
    plays = played[2 : 2 + PLAYS]
    assert {tuple(each.answers[0]) for each in plays} == {tuple(played[0].answers[0])}
    assert len({each.match.spec.seed for each in plays}) == PLAYS
    assert len({str(each.answers[1]) for each in plays}) > 1


def test_only_a_network_has_a_value_head(command):
    with pytest.raises(UserError, match="fuzzy_heuristic is not a network"):
        command("value-error fuzzy_heuristic")

"""The estimates of a whole batch equal those made one at a time."""

import numpy as np
import pytest
from support import REG_I, REG_MB, matches

from vgc_rl.agents.seat import RandomAgent
from vgc_rl.battle.matchups import Matchups
from vgc_rl.encoder.estimates import Estimates
from vgc_rl.encoder.observations import Encoder
from vgc_rl.rollout.arena import Arena
from vgc_rl.showdown.dex import load_dex
from vgc_rl.teams.generation import generate_teams


class Comparer(RandomAgent):
    def __init__(self, dex):
        self.encoder, self.compared = Encoder(dex), 0

    def choose(self, seats):
        batch = [Matchups(seat.state) for seat in seats]
        estimates = Estimates(batch)
        estimates.finish()
        for matchups in batch:
            for ours in matchups.my_active:
                for foe in matchups.foes:
                    for user, target in ((ours, foe), (foe, ours)):
                        one, other = (np.array([estimates.places[f]]) for f in (user, target))
                        dealt, ko, attack = matchups.threat(user, target)
                        expected = [dealt, ko, attack.priority if attack else 0]
                        assert estimates.threats(one, other)[:, 0] == pytest.approx(expected)
                        first = matchups.outspeeds(user, target)
                        assert estimates.outspeeds(one, other)[0] == pytest.approx(first)
                        self.compared += 1
        together = self.encoder.encode((seat.state, seat.choices) for seat in seats)
        alone = self.encoder.encode([(seats[-1].state, seats[-1].choices)])
        assert all(np.array_equal(together[name][-1], alone[name][0]) for name in alone)
        return super().choose(seats)


@pytest.mark.parametrize("format", [REG_MB, REG_I])
def test_arrays_give_the_estimates_of_one_decision_at_a_time(showdown, format):
    dex, teams = load_dex(showdown, format), generate_teams(showdown, format, 16, seed=5)
    comparer = Comparer(dex)
    games = Arena(showdown, dex, {"a": comparer}, 8, 12).play(matches(teams, ("a", "a"), 8, format))
    assert [game.error for game in games if game.error] == []
    assert comparer.compared > 1000

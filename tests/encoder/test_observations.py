import numpy as np
import pytest
from support import REG_I, REG_MB, matches

from vgc_rl.agents.random_agent import RandomAgent
from vgc_rl.encoder.observations import Encoder
from vgc_rl.rollout.arena import Arena
from vgc_rl.showdown.dex import load_dex
from vgc_rl.teams.generation import generate_teams


class Comparer(RandomAgent):
    def __init__(self, dex):
        self.encoder, self.compared = Encoder(dex), 0

    def choose(self, seats):
        together = self.encoder.encode((seat.state, seat.choices) for seat in seats)
        for row, seat in enumerate(seats):
            alone = self.encoder.encode([(seat.state, seat.choices)])
            assert all(np.array_equal(together[name][row], alone[name][0]) for name in alone)
            pairs = map(seat.choices.pair_of, np.flatnonzero(alone["legal"]).tolist())
            assert sorted(pairs) == seat.choices.pairs()
            self.compared += 1
        return super().choose(seats)


@pytest.mark.parametrize("format", [REG_MB, REG_I])
def test_a_decision_has_its_legal_pairs_and_is_the_same_in_any_batch(showdown, format):
    dex, teams = load_dex(showdown, format), generate_teams(showdown, format, 16, seed=5)
    comparer = Comparer(dex)
    games = Arena(showdown, dex, {"a": comparer}, 8, 12).play(matches(teams, ("a", "a"), 8, format))
    assert [game.error for game in games if game.error] == []
    assert comparer.compared > 150

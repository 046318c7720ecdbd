"""Our own teacher: scores both slots together, and samples among its best few choices."""

import math
from collections.abc import Sequence

from vgc_rl.agents.fuzzy.lineup import score_previews, score_replacements
from vgc_rl.agents.fuzzy.turn import score_turn
from vgc_rl.agents.seat import JointAction, Seat
from vgc_rl.rules.matchups import Matchups

CANDIDATES = 3
TEMPERATURE = 0.04
"""In units of one Pokémon's full HP, like the scores."""


class FuzzyHeuristic:
    def choose(self, seats: Sequence[Seat]) -> list[JointAction]:
        return [self._choose(seat) for seat in seats]

    def _choose(self, seat: Seat) -> JointAction:
        state = seat.state
        if "teamPreview" in state.request:
            score = score_previews
        else:
            score = score_replacements if "forceSwitch" in state.request else score_turn
        scores = score(Matchups(state), seat.choices)
        best = sorted(scores, key=scores.__getitem__, reverse=True)[:CANDIDATES]
        weights = [math.exp((scores[pair] - scores[best[0]]) / TEMPERATURE) for pair in best]
        return JointAction(*seat.rng.choices(best, weights)[0])

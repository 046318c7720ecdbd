"""Our own teacher: scores both slots together, and samples among its best few choices."""

import math
from collections.abc import Sequence
from dataclasses import replace

from vgc_rl.agents.fuzzy.lineup import score_previews, score_replacements
from vgc_rl.agents.fuzzy.turn import score_turn
from vgc_rl.agents.seat import JointAction, Seat
from vgc_rl.battle.fighter import WEATHER_ABILITIES
from vgc_rl.battle.matchups import Matchups
from vgc_rl.battle.state import BattleState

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
        scores = score(after_evolving(state), seat.choices)
        best = sorted(scores, key=scores.__getitem__, reverse=True)[:CANDIDATES]
        weights = [math.exp((scores[pair] - scores[best[0]]) / TEMPERATURE) for pair in best]
        return JointAction(*seat.rng.choices(best, weights)[0])


def after_evolving(state: BattleState) -> Matchups:
    """In the weather that a Mega Evolution is about to bring. The slowest one's is what stays."""
    matchups = Matchups(state)
    bringers = [
        fighter
        for fighter in (*matchups.my_active, *matchups.foe_active)
        if fighter.species is not fighter.mon.species and fighter.ability in WEATHER_ABILITIES
    ]
    if not bringers:
        return matchups
    slowest = min(bringers, key=lambda fighter: fighter.speed)
    return Matchups(replace(state, weather=WEATHER_ABILITIES[slowest.ability]))

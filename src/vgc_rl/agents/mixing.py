"""Play against people: it varies among near-best choices, and it finishes a game that is won."""

from collections.abc import Sequence

from vgc_rl.agents.fuzzy.turn import score_turn
from vgc_rl.agents.seat import Chooser, JointAction, Seat
from vgc_rl.battle.choices import distinct
from vgc_rl.rules.matchups import Matchups

NEAR_BEST = 0.3
"""Times the chance of the likeliest choice."""
SURE = 0.9
"""A value. Above it all choices are worth much the same, so nothing has taught the agent haste."""
PLAUSIBLE = 0.01
"""As `NEAR_BEST`. Even in a won game, a choice that the agent rules out may lose it."""


class MixingAgent:
    def __init__(self, agent: Chooser) -> None:
        """`agent` must give its opinion with each action."""
        self._agent = agent

    def choose(self, seats: Sequence[Seat]) -> list[JointAction]:
        return list(map(_varied, seats, self._agent.choose(seats)))


def _varied(seat: Seat, action: JointAction) -> JointAction:
    assert action.opinion
    chances, value = action.opinion
    if action.search:  # It has judged only the first of the pairs that have the same effect.
        chances = {pair: chances[pair] for pair in distinct(seat.state, seat.choices, [*chances])}
    top = max(chances.values())
    near = {pair: chance for pair, chance in chances.items() if chance >= NEAR_BEST * top}
    [pair] = seat.rng.choices(list(near), list(near.values()))
    if value >= SURE and "active" in seat.state.request:
        scores = score_turn(Matchups(seat.state), seat.choices)
        plausible = (each for each in scores if chances.get(each, 0) >= PLAUSIBLE * top)
        pair = max(plausible, key=scores.__getitem__, default=pair)
    return JointAction(*pair, search=action.search)

"""Play against people: varies among near-best choices, and finishes a won game quickly."""

from collections.abc import Sequence

from vgc_rl.agents.fuzzy.turn import score_turn
from vgc_rl.agents.seat import Chooser, JointAction, Seat
from vgc_rl.battle.choices import distinct
from vgc_rl.rules.matchups import Matchups

NEAR_BEST = 0.75
"""The lowest probability of a choice that may be sampled, relative to the likeliest choice's."""
NEAR_BEST_OPENING = 0.3
"""The same at team preview and turn 1, where one change gives a whole new game for its cost."""
SURE = 0.9
"""The value at which a game counts as won. Above it all choices are worth much the same, so the
agent has not learnt to finish quickly and the heuristic chooses."""
PLAUSIBLE = 0.01
"""Like `NEAR_BEST`, for a won game, which a choice that the agent rules out may still lose."""


class MixingAgent:
    def __init__(self, agent: Chooser) -> None:
        """`agent` must give its opinion with each action."""
        self._agent = agent

    def choose(self, seats: Sequence[Seat]) -> list[JointAction]:
        return list(map(_varied, seats, self._agent.choose(seats)))


def _varied(seat: Seat, action: JointAction) -> JointAction:
    assert action.opinion
    chances, value = action.opinion
    if action.search:  # Search evaluates only the first of each group of equivalent pairs.
        chances = {pair: chances[pair] for pair in distinct(seat.state, seat.choices, [*chances])}
    top = max(chances.values())
    least = top * (NEAR_BEST_OPENING if seat.state.turn <= 1 else NEAR_BEST)
    near = {pair: chance for pair, chance in chances.items() if chance >= least}
    [pair] = seat.rng.choices(list(near), list(near.values()))
    if value >= SURE and "active" in seat.state.request:
        scores = score_turn(Matchups(seat.state), seat.choices)
        plausible = (each for each in scores if chances.get(each, 0) >= PLAUSIBLE * top)
        pair = max(plausible, key=scores.__getitem__, default=pair)
    return JointAction(*pair, search=action.search)

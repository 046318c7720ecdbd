"""Sequential halving: every candidate plays a few scenarios, and the better half play more."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from vgc_rl.agents.search.lookahead import Floats
from vgc_rl.agents.search.playouts import Playouts
from vgc_rl.agents.search.scenarios import Scenarios
from vgc_rl.agents.search.solver import solve
from vgc_rl.agents.search.thinking import Thinking

OUR_KL_COEF = 0.02
NOISE_KL_COEF = 0.2
"""Divided by the number of scenarios and added to `OUR_KL_COEF`, so that the policy is trusted more
when there are few."""
THEIR_KL_COEF = 1.0
"""Each coefficient is a penalty in value (-1 to 1) per nat of KL divergence from the prior."""
PLAYOUTS_AT_ONCE = 128
"""The batch size for each core, in simulated turns."""


class Race:
    def __init__(
        self, playouts: Playouts, scenarios: Scenarios, choices: Sequence[str], priors: Floats
    ) -> None:
        """`priors` are the policy's log-probabilities of the `choices`."""
        self._playouts, self._scenarios = playouts, scenarios
        self._choices, self._priors = choices, priors
        self.runners = np.arange(len(choices))
        self.payoffs = np.zeros((len(choices), 0))
        """[runners, scenarios]"""
        self.outcomes = 0
        self._chances = np.full(len(choices), 1 / len(choices))

    def run(
        self, outcomes: int, depth: Callable[[int], int], has_time: Callable[[], bool]
    ) -> Thinking[None]:
        """Simulates up to `outcomes` turns. `depth` maps scenarios played to playout length."""
        for rounds_left in range(max(1, math.ceil(math.log2(len(self.runners)))), 0, -1):
            turns, size = depth(self.payoffs.shape[1]), len(self.runners)
            count = (outcomes - self.outcomes) // (rounds_left * size * turns)
            yield from self.play(count if self.outcomes else max(1, count), turns, has_time)
            if not has_time():
                return
            if rounds_left > 1:
                self._chances = self.strategy()
                kept = np.sort(np.argsort(-self._chances[self.runners])[: math.ceil(size / 2)])
                self.runners, self.payoffs = self.runners[kept], self.payoffs[kept]

    def play(
        self, count: int, turns: int = 1, has_time: Callable[[], bool] = lambda: True
    ) -> Thinking[None]:
        """Plays each remaining candidate in `count` more scenarios."""
        choices = [self._choices[runner] for runner in self.runners.tolist()]
        at_once = max(1, PLAYOUTS_AT_ONCE // (len(choices) * turns)) * self._playouts.cores
        for done in range(0, count, at_once):
            scenarios = self._scenarios.draw(min(at_once, count - done))
            payoffs = yield from self._playouts.payoffs(choices, scenarios, turns)
            self.payoffs = np.hstack([self.payoffs, payoffs])
            self.outcomes += payoffs.size * turns
            if not has_time():
                return

    def strategy(self) -> Floats:
        """Returns our strategy over all the choices. An eliminated one keeps its last chance."""
        chances = self._chances.copy()
        chances[self.runners] = chances[self.runners].sum() * self.standing()[0]
        return chances

    def standing(self) -> tuple[Floats, Floats]:
        """Returns our strategy over `runners`, and the scenario weights of the foe's strategy."""
        averages, chances = self._scenarios.by_reply()
        ours, theirs = solve(
            self.payoffs @ averages,
            self._priors[self.runners],
            np.log(chances),
            OUR_KL_COEF + NOISE_KL_COEF / self.payoffs.shape[1],
            THEIR_KL_COEF,
        )
        return ours, averages @ theirs

"""Solves a turn's matrix game, with both players held near their policies."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

ROUNDS = 100


def solve(
    payoffs: Floats, ours: Floats, theirs: Floats, our_pull: float, their_pull: float
) -> Floats:
    """Our strategy [actions] at the equilibrium.

    `payoffs` are [worlds, our actions, their actions], and `ours` and `theirs` [worlds, actions]
    the policies' log-probabilities. The foe knows its world and we do not. Each player gives up
    its `pull` in payoff for each nat that it strays from its policy.
    """
    mine, foe = _softmax(ours), _softmax(theirs)
    for played in range(1, ROUNDS + 1):  # Fictitious play, with later rounds counting for more.
        step = 2 / (played + 1)
        worth = np.einsum("wab,wb->a", payoffs, foe) / len(payoffs)
        mine += step * (_softmax(ours + worth / our_pull) - mine)
        cost = np.einsum("wab,a->wb", payoffs, mine)
        foe += step * (_softmax(theirs - cost / their_pull) - foe)
    return mine


def _softmax(logits: Floats) -> Floats:
    weights: Floats = np.exp(logits - logits.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)  # type: ignore[no-any-return]

"""Solves a turn's matrix game, with both players held near what was expected of them."""

import numpy as np

from vgc_rl.agents.search.lookahead import Floats

ROUNDS = 50


def solve(
    payoffs: Floats, ours: Floats, theirs: Floats, our_kl_coef: float, their_kl_coef: float
) -> tuple[Floats, Floats]:
    """The two strategies at the equilibrium of `payoffs` [our actions, their actions].

    `ours` and `theirs` are log-probabilities. Each player gives up its `kl_coef` in payoff for each
    nat that it strays from them.
    """
    mine, foe = _softmax(ours), _softmax(theirs)
    for played in range(1, ROUNDS + 1):  # Fictitious play, with later rounds counting for more.
        step = 2 / (played + 1)
        mine += step * (_softmax(ours + payoffs @ foe / our_kl_coef) - mine)
        foe += step * (_softmax(theirs - mine @ payoffs / their_kl_coef) - foe)
    return mine, foe


def _softmax(logits: Floats) -> Floats:
    weights: Floats = np.exp(logits - logits.max())
    return weights / float(weights.sum())

"""Solves a turn's matrix game, with both players held near their policies."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

ROUNDS = 100


def solve(
    payoffs: Floats, ours: Floats, theirs: Floats, our_kl_coef: float, their_kl_coef: float
) -> tuple[Floats, Floats]:
    """The strategies at the equilibrium, shaped as `ours` and `theirs`.

    `payoffs` are [determinizations, our actions, their actions]. `ours` [actions] and `theirs`
    [determinizations, actions] are the policies' log-probabilities. The foe knows which
    determinization holds, and we do not. Each player gives up its `kl_coef` in payoff for each nat
    that it strays from its policy.
    """
    mine, foe = _softmax(ours), _softmax(theirs)
    for played in range(1, ROUNDS + 1):  # Fictitious play, with later rounds counting for more.
        step = 2 / (played + 1)
        gain = np.einsum("dab,db->a", payoffs, foe) / len(payoffs)
        mine += step * (_softmax(ours + gain / our_kl_coef) - mine)
        cost = np.einsum("dab,a->db", payoffs, mine)
        foe += step * (_softmax(theirs - cost / their_kl_coef) - foe)
    return mine, foe


def _softmax(logits: Floats) -> Floats:
    weights: Floats = np.exp(logits - logits.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)  # type: ignore[no-any-return]

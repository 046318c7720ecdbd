"""Solves a turn's matrix game, with a KL penalty that keeps each player near its prior."""

import math

import numpy as np

from vgc_rl.agents.search.lookahead import Floats
from vgc_rl.kernels import inlined, kernel

ROUNDS = 50


def solve(
    payoffs: Floats, ours: Floats, theirs: Floats, our_kl_coef: float, their_kl_coef: float
) -> tuple[Floats, Floats]:
    """The two strategies at the equilibrium of `payoffs` [our actions, their actions].

    `ours` and `theirs` are the priors, as log-probabilities. Each player loses its `kl_coef` in
    payoff per nat of KL divergence from its prior.
    """
    mine, foe = np.zeros(len(ours)), np.zeros(len(theirs))
    scratch = np.empty(len(ours) + len(theirs))
    ours_scaled = np.ascontiguousarray(payoffs / our_kl_coef)
    theirs_scaled = np.ascontiguousarray(payoffs.T / -their_kl_coef)
    _fictitious_play(mine, foe, ours_scaled, theirs_scaled, ours, theirs, scratch)
    return mine, foe


@kernel
def _fictitious_play(
    mine: Floats,
    foe: Floats,
    our_payoffs: Floats,
    their_payoffs: Floats,
    ours: Floats,
    theirs: Floats,
    scratch: Floats,
) -> None:
    """Fills in `mine` and `foe`, weighting later rounds more. The foe starts from its prior."""
    _respond(foe, 1.0, theirs, their_payoffs, mine, scratch)
    for played in range(1, ROUNDS + 1):
        _respond(mine, 2 / (played + 1), ours, our_payoffs, foe, scratch)
        _respond(foe, 2 / (played + 1), theirs, their_payoffs, mine, scratch)


@inlined
def _respond(
    strategy: Floats, step: float, priors: Floats, payoffs: Floats, other: Floats, logits: Floats
) -> None:
    """Move `strategy` a step towards the softmax of `priors + payoffs @ other`."""
    most, total = -math.inf, 0.0
    for action in range(len(strategy)):
        logits[action] = priors[action]
        for reply in range(len(other)):
            logits[action] += payoffs[action, reply] * other[reply]
        most = max(most, logits[action])
    for action in range(len(strategy)):
        total += math.exp(logits[action] - most)
    for action in range(len(strategy)):
        strategy[action] += step * (math.exp(logits[action] - most) / total - strategy[action])

"""Each side's likeliest pairs, and what each would gain it against the other side's."""

import math
from typing import NamedTuple, Self

import numpy as np

from vgc_rl.kernels import Floats, Indices, inlined, kernel
from vgc_rl.policy.rows import ILLEGAL, Pairs

SHORTLIST = 16


class Shortlist(NamedTuple):
    """Each is [batch, SHORTLIST], the likeliest first. Of equals, the earlier pair comes first."""

    pairs: Indices
    """Their rows, and then -1 for padding."""
    logits: Floats
    actions: Indices
    """The padding has 0, and gains nothing."""

    @classmethod
    def of(cls, pairs: Pairs, scores: Floats, batch_size: int) -> Self:
        shape = batch_size, SHORTLIST
        found = cls(
            np.full(shape, -1), np.full(shape, ILLEGAL, np.float32), np.zeros(shape, np.int64)
        )
        _keep_best(pairs.decisions, pairs.actions, scores, *found)
        return found


def gains(table: Floats, ours: Shortlist, theirs: Shortlist, trust: Floats) -> Floats:
    """[batch, side, SHORTLIST], from our advantages [batch, pairs, replies].

    The foe foresees our answer to its habits, and we answer that. Each gain is over the side's
    average, so that a pair which is not on the shortlist is taken to be an average one.
    """
    found = np.zeros((len(table), 2, SHORTLIST), np.float32)
    _gains(found, table, ours.logits, theirs.logits, trust, np.empty(SHORTLIST, np.float32))
    return found


@kernel
def _keep_best(
    decisions: Indices,
    every: Indices,
    scores: Floats,
    pairs: Indices,
    logits: Floats,
    actions: Indices,
) -> None:
    """`every` has each pair's action."""
    for pair in range(len(decisions)):
        row, place = decisions[pair], SHORTLIST
        while place and scores[pair, 0] > logits[row, place - 1]:
            place -= 1
            if place + 1 < SHORTLIST:
                pairs[row, place + 1] = pairs[row, place]
                logits[row, place + 1] = logits[row, place]
            pairs[row, place], logits[row, place] = pair, scores[pair, 0]
    for row in range(len(pairs)):
        for place in range(SHORTLIST):
            actions[row, place] = every[pairs[row, place]] if pairs[row, place] >= 0 else 0


@kernel
def _gains(
    found: Floats, table: Floats, priors: Floats, forecast: Floats, trust: Floats, chances: Floats
) -> None:
    for row in range(len(table)):
        for side in (0, 1, 0):
            other = 1 - side
            logits = priors[row] if other == 0 else forecast[row]
            _softmax(chances, logits, trust[other], found[row, other])
            for own in range(SHORTLIST):
                gain = 0.0
                for n in range(SHORTLIST):
                    gain += chances[n] * (-table[row, n, own] if side else table[row, own, n])
                found[row, side, own] = gain
        for side in range(2):
            _softmax(
                chances, forecast[row] if side else priors[row], np.float32(0), found[row, side]
            )
            average = 0.0
            for n in range(SHORTLIST):
                average += chances[n] * found[row, side, n]
            for n in range(SHORTLIST):
                is_listed = (forecast[row, n] if side else priors[row, n]) > ILLEGAL
                found[row, side, n] = found[row, side, n] - average if is_listed else 0.0


@inlined
def _softmax(chances: Floats, logits: Floats, trust: np.float32, gains: Floats) -> None:
    most, total = -math.inf, 0.0
    for n in range(SHORTLIST):
        most = max(most, logits[n] + trust * gains[n])
    for n in range(SHORTLIST):
        chances[n] = math.exp(logits[n] + trust * gains[n] - most)
        total += chances[n]
    for n in range(SHORTLIST):
        chances[n] /= total

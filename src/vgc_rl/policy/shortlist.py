"""Each side's likeliest pairs, and each pair's expected gain against the other side's pairs."""

import math
from typing import NamedTuple, Self

import numpy as np

from vgc_rl.actor_critic import ILLEGAL
from vgc_rl.kernels import Floats, Indices, inlined, kernel
from vgc_rl.kernels.lanes import LANES
from vgc_rl.policy.rows import Pairs

SHORTLIST, REPLY_SHORTLIST = 48, LANES
"""Shortlist lengths for a new turn head. Many of its best pairs rank low under the policy."""


class Shortlist(NamedTuple):
    """Each field is [batch, length], likeliest pair first. Ties go to the earlier pair."""

    pairs: Indices
    """The pairs' row indices, padded with -1."""
    logits: Floats
    actions: Indices
    """The pairs' action numbers. Padding has action 0 and a gain of 0."""

    @classmethod
    def of(cls, pairs: Pairs, scores: Floats, batch_size: int, length: int) -> Self:
        shape = batch_size, length
        found = cls(
            np.full(shape, -1), np.full(shape, ILLEGAL, np.float32), np.zeros(shape, np.int64)
        )
        _keep_best(pairs.decisions, pairs.actions, scores, *found)
        return found


class Answer(NamedTuple):
    gains: tuple[Floats, Floats]
    """For each side, [batch, length]: each pair's expected score minus the side's average. A pair
    that is not on the shortlist therefore counts as average."""
    expected: Floats
    """[batch]: our expected score when both sides' logits are shifted by their gains."""


def answer(table: Floats, ours: Shortlist, theirs: Shortlist, trust: Floats) -> Answer:
    """Runs three soft best responses: ours to the foe's prior, the foe's to that, and ours again.

    `table` has our scores, as [batch, pairs, replies].
    """
    gains = np.zeros_like(ours.logits), np.zeros_like(theirs.logits)
    found = Answer(gains, np.zeros(len(table), np.float32))
    chances = np.empty(max(table.shape[1:]), np.float32)
    _answer(*found, table, (ours.logits, theirs.logits), trust, chances)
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
    """Fills in each decision's highest-scoring pairs. `every` holds each pair's action."""
    length = pairs.shape[1]
    for pair in range(len(decisions)):
        row, place = decisions[pair], length
        while place and scores[pair, 0] > logits[row, place - 1]:
            place -= 1
            if place + 1 < length:
                pairs[row, place + 1] = pairs[row, place]
                logits[row, place + 1] = logits[row, place]
            pairs[row, place], logits[row, place] = pair, scores[pair, 0]
    for row in range(len(pairs)):
        for place in range(length):
            actions[row, place] = every[pairs[row, place]] if pairs[row, place] >= 0 else 0


@kernel
def _answer(
    found: tuple[Floats, Floats],
    expected: Floats,
    table: Floats,
    logits: tuple[Floats, Floats],
    trust: Floats,
    chances: Floats,
) -> None:
    for row in range(len(table)):
        for side in (0, 1, 0):
            other, gains = 1 - side, found[side][row]
            _softmax(chances, logits[other][row], trust[other], found[other][row])
            for own in range(len(gains)):
                gain = 0.0
                for n in range(found[other].shape[1]):
                    gain += chances[n] * (-table[row, n, own] if side else table[row, own, n])
                gains[own] = gain
        _softmax(chances, logits[0][row], trust[0], found[0][row])
        for own in range(table.shape[1]):
            expected[row] += chances[own] * found[0][row, own]
        for side in range(2):
            priors, gains, average = logits[side][row], found[side][row], 0.0
            _softmax(chances, priors, np.float32(0), gains)
            for n in range(len(gains)):
                average += chances[n] * gains[n]
            for n in range(len(gains)):
                gains[n] = gains[n] - average if priors[n] > ILLEGAL else 0.0


@inlined
def _softmax(chances: Floats, logits: Floats, trust: np.float32, gains: Floats) -> None:
    most, total = -math.inf, 0.0
    for n in range(len(logits)):
        most = max(most, logits[n] + trust * gains[n])
    for n in range(len(logits)):
        chances[n] = math.exp(logits[n] + trust * gains[n] - most)
        total += chances[n]
    for n in range(len(logits)):
        chances[n] /= total

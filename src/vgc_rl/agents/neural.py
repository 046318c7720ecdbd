"""Plays by a network, with one forward pass for all the seats that are waiting."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vgc_rl.agents.seat import Pick, Seat, Thought
from vgc_rl.policy.encoder import Arrays, Encoder, pair_of
from vgc_rl.stopwatch import Stopwatch


class Question(NamedTuple):
    observations: Arrays
    draws: NDArray[np.float64] | None
    """One in [0, 1) for each row, to sample with; none for the likeliest actions."""


class Answer(NamedTuple):
    actions: list[int]
    log_probs: list[float]
    values: list[float]


class NeuralAgent:
    """`ask` reaches the network, which may be in another process; then this one needs no torch."""

    def __init__(
        self, encoder: Encoder, ask: Callable[[Question], Answer], greedy: bool, watch: Stopwatch
    ) -> None:
        self._encoder, self._ask, self._greedy, self._stopwatch = encoder, ask, greedy, watch

    def choose(self, seats: Sequence[Seat]) -> list[Pick]:
        with self._stopwatch("track"):
            states = [seat.state for seat in seats]
        with self._stopwatch("encode"):
            observations = self._encoder.encode(
                zip(states, [seat.choices for seat in seats], strict=True)
            )
        with self._stopwatch("infer"):
            draws = None if self._greedy else np.array([seat.rng.random() for seat in seats])
            figures = zip(*self._ask(Question(observations, draws)), strict=True)
        thoughts = (Thought(observations, row, *each) for row, each in enumerate(figures))
        return [Pick(*pair_of(thought.action), thought=thought) for thought in thoughts]

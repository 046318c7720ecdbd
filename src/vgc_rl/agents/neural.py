"""Plays by a network, with one forward pass for all the seats that are waiting."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vgc_rl.agents.seat import LEAST_CHANCE, JointAction, Opinion, PolicyOutput, Seat
from vgc_rl.battle.choices import Choices
from vgc_rl.encoder.observations import Arrays, Encoder
from vgc_rl.stopwatch import Stopwatch


class InferenceRequest(NamedTuple):
    observations: Arrays
    draws: NDArray[np.float64] | None
    """A uniform draw in [0, 1) for each row, for sampling; `None` to play greedily."""
    wants_chances: bool = False


class InferenceResponse(NamedTuple):
    actions: list[int]
    log_probs: list[float]
    values: list[float]
    notes: Arrays
    """Extra arrays that a PPO update needs besides the observations."""
    chances: NDArray[np.float32] | None = None
    """Action probabilities [batch, 900], if `wants_chances` was set."""


class NeuralAgent:
    """Queries the network through `ask`. If that is in another process, this one needs no torch."""

    def __init__(
        self,
        encoder: Encoder,
        ask: Callable[[InferenceRequest], InferenceResponse],
        greedy: bool,
        watch: Stopwatch,
        teaches: bool = False,
    ) -> None:
        """With `teaches`, each action carries an `Opinion`."""
        self._teaches = teaches
        self._encoder, self._ask, self._greedy, self._stopwatch = encoder, ask, greedy, watch

    def choose(self, seats: Sequence[Seat]) -> list[JointAction]:
        with self._stopwatch("track"):
            states = [seat.state for seat in seats]
        with self._stopwatch("encode"):
            observations = self._encoder.encode(
                zip(states, [seat.choices for seat in seats], strict=True)
            )
        with self._stopwatch("infer"):
            draws = None if self._greedy else np.array([seat.rng.random() for seat in seats])
            response = self._ask(InferenceRequest(observations, draws, self._teaches))
        kept = observations | response.notes
        figures = zip(response.actions, response.log_probs, response.values, strict=True)
        outputs = (PolicyOutput(kept, row, *each) for row, each in enumerate(figures))
        return [
            JointAction(
                *seat.choices.pair_of(output.action),
                output=output,
                opinion=_opinion(response, output.row, seat.choices),
            )
            for seat, output in zip(seats, outputs, strict=True)
        ]


def _opinion(response: InferenceResponse, row: int, choices: Choices) -> Opinion | None:
    if response.chances is None:
        return None
    likely = np.flatnonzero(response.chances[row] >= LEAST_CHANCE)
    chances = zip(
        map(choices.pair_of, likely.tolist()), response.chances[row, likely].tolist(), strict=True
    )
    return Opinion(dict(chances), response.values[row])

"""Plays by a network, with one forward pass for all the seats that are waiting."""

from collections.abc import Sequence

import numpy as np
import torch

from vgc_rl.agents.seat import Pick, Seat, Thought
from vgc_rl.policy.encoder import Encoder, pair_of
from vgc_rl.policy.network import PolicyNetwork
from vgc_rl.stopwatch import Stopwatch


class NeuralAgent:
    def __init__(self, network: PolicyNetwork, greedy: bool, stopwatch: Stopwatch) -> None:
        self._network, self._greedy, self._stopwatch = network, greedy, stopwatch
        self._encoder = Encoder(network.dex)

    def choose(self, seats: Sequence[Seat]) -> list[Pick]:
        with self._stopwatch("track"):
            states = [seat.state for seat in seats]
        with self._stopwatch("encode"):
            observations = self._encoder.encode(
                zip(states, [seat.choices for seat in seats], strict=True)
            )
        with self._stopwatch("infer"), torch.inference_mode():
            batch = {name: torch.from_numpy(array) for name, array in observations.items()}
            logits, values = self._network(batch)
            log_probs = logits.log_softmax(1)
            if self._greedy:
                actions = log_probs.argmax(1)
            else:
                actions = sample(log_probs, np.array([seat.rng.random() for seat in seats]))
            chosen = log_probs.gather(1, actions[:, None])[:, 0]
        figures = zip(actions.tolist(), chosen.tolist(), values.tolist(), strict=True)
        thoughts = (Thought(observations, row, *each) for row, each in enumerate(figures))
        return [Pick(*pair_of(thought.action), thought=thought) for thought in thoughts]


def sample(log_probs: torch.Tensor, uniforms: np.ndarray) -> torch.Tensor:
    """One action a row, each from its own draw in [0, 1), so that batching changes nothing."""
    cumulative = log_probs.softmax(1).double().cumsum(1)
    thresholds = torch.from_numpy(uniforms)[:, None] * cumulative[:, -1:]
    return torch.searchsorted(cumulative, thresholds, right=True)[:, 0]

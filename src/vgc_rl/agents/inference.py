"""Runs a network on a batch of observations, on whichever device holds it."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from vgc_rl.agents.neural import InferenceRequest, InferenceResponse
from vgc_rl.encoder.observations import Arrays
from vgc_rl.encoder.tokens import NOBODY
from vgc_rl.policy.network import PolicyNetwork


class Prediction(NamedTuple):
    """A network's outputs for a batch, on the CPU."""

    log_probs: Tensor
    """[batch, 900]"""
    values: Tensor
    notes: Arrays

    def part(self, rows: slice) -> "Prediction":
        notes = {name: note[rows] for name, note in self.notes.items()}
        return Prediction(self.log_probs[rows], self.values[rows], notes)


@torch.inference_mode()
def predict(network: PolicyNetwork, observations: Arrays) -> Prediction:
    """Runs the network. Observations without options get values and one certain action."""
    if "options" not in observations:
        values = network.value(observations).cpu()
        return Prediction(torch.zeros(len(values), 1), values, {})
    policy, values = network.act_on_arrays(observations)
    return Prediction(policy.logits.log_softmax(1).cpu(), values.cpu(), policy.notes)


def predict_together(network: PolicyNetwork, parts: Sequence[Arrays]) -> list[Prediction]:
    """Returns a prediction for each batch, from a single forward pass."""
    if len(parts) == 1:
        return [predict(network, parts[0])]
    whole = predict(network, {name: np.concatenate([p[name] for p in parts]) for name in parts[0]})
    ends = itertools.accumulate((len(part["field"]) for part in parts), initial=0)
    return [whole.part(slice(*rows)) for rows in itertools.pairwise(ends)]


def made_ready(network: PolicyNetwork) -> PolicyNetwork:
    """Freezes the network and warms it up, so that its kernels load before any timer runs."""
    shapes = network.architecture.encoder(network.dex).encode([])
    empty = {name: np.zeros((1, *each.shape[1:]), each.dtype) for name, each in shapes.items()}
    empty["legal"][0, 0, 0], empty["active"][:], empty["option_ids"][..., :2] = 1, NOBODY, NOBODY
    predict(network.freeze(), empty)
    return network


def respond(network: PolicyNetwork, request: InferenceRequest) -> InferenceResponse:
    return select_actions(predict(network, request.observations), request)


def select_actions(prediction: Prediction, request: InferenceRequest) -> InferenceResponse:
    (log_probs, values, notes), draws = prediction, request.draws
    actions = log_probs.numpy().argmax(1) if draws is None else sample(log_probs, draws).numpy()
    chosen = log_probs.numpy()[np.arange(len(actions)), actions]
    chances = log_probs.softmax(1).numpy() if request.wants_chances else None
    return InferenceResponse(actions.tolist(), chosen.tolist(), values.tolist(), notes, chances)


def sample(log_probs: Tensor, uniforms: np.ndarray) -> Tensor:
    """Samples one action per row from its own draw in [0, 1), so batching changes nothing."""
    cumulative = log_probs.softmax(1).double().cumsum(1)
    thresholds = torch.from_numpy(uniforms)[:, None] * cumulative[:, -1:]
    return torch.searchsorted(cumulative, thresholds, right=True)[:, 0]

"""Runs a network on a batch of observations, on whichever device holds it."""

import numpy as np
import torch
from torch import Tensor

from vgc_rl.agents.neural import InferenceRequest, InferenceResponse
from vgc_rl.encoder.observations import Arrays
from vgc_rl.policy.network import PolicyNetwork


@torch.inference_mode()
def predict(network: PolicyNetwork, observations: Arrays) -> tuple[Tensor, Tensor]:
    """Log-probabilities [batch, 900] and values [batch], on the CPU.

    Observations without options have one action, a certain one.
    """
    device = network.moves.weight.device
    batch = {name: torch.from_numpy(array).to(device) for name, array in observations.items()}
    if "options" not in batch:
        return torch.zeros(len(batch["field"]), 1), network.value(batch).cpu()
    logits, values = network(batch)
    return logits.log_softmax(1).cpu(), values.cpu()


def respond(network: PolicyNetwork, request: InferenceRequest) -> InferenceResponse:
    return select_actions(*predict(network, request.observations), request.draws)


def select_actions(
    log_probs: Tensor, values: Tensor, draws: np.ndarray | None
) -> InferenceResponse:
    actions = log_probs.argmax(1) if draws is None else sample(log_probs, draws)
    chosen = log_probs.gather(1, actions[:, None])[:, 0]
    return InferenceResponse(actions.tolist(), chosen.tolist(), values.tolist())


def sample(log_probs: Tensor, uniforms: np.ndarray) -> Tensor:
    """One action a row, each from its own draw in [0, 1), so that batching changes nothing."""
    cumulative = log_probs.softmax(1).double().cumsum(1)
    thresholds = torch.from_numpy(uniforms)[:, None] * cumulative[:, -1:]
    return torch.searchsorted(cumulative, thresholds, right=True)[:, 0]

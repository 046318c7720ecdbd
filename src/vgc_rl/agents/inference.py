"""A network's answers to a batch of observations, on whichever device holds it."""

import numpy as np
import torch
from torch import Tensor

from vgc_rl.agents.neural import Answer, Question
from vgc_rl.policy.encoder import Arrays
from vgc_rl.policy.network import PolicyNetwork


@torch.inference_mode()
def think(network: PolicyNetwork, observations: Arrays) -> tuple[Tensor, Tensor]:
    """Log-probabilities [batch, 900] and values [batch], on the CPU."""
    device = network.moves.weight.device
    logits, values = network({n: torch.from_numpy(a).to(device) for n, a in observations.items()})
    return logits.log_softmax(1).cpu(), values.cpu()


def answer(network: PolicyNetwork, question: Question) -> Answer:
    return pick(*think(network, question.observations), question.draws)


def pick(log_probs: Tensor, values: Tensor, draws: np.ndarray | None) -> Answer:
    actions = log_probs.argmax(1) if draws is None else sample(log_probs, draws)
    chosen = log_probs.gather(1, actions[:, None])[:, 0]
    return Answer(actions.tolist(), chosen.tolist(), values.tolist())


def sample(log_probs: Tensor, uniforms: np.ndarray) -> Tensor:
    """One action a row, each from its own draw in [0, 1), so that batching changes nothing."""
    cumulative = log_probs.softmax(1).double().cumsum(1)
    thresholds = torch.from_numpy(uniforms)[:, None] * cumulative[:, -1:]
    return torch.searchsorted(cumulative, thresholds, right=True)[:, 0]

"""PPO's terms, as pure functions of tensors."""

import torch
from torch import Tensor


def clipped_policy_loss(log_ratio: Tensor, advantages: Tensor, clip_range: float) -> Tensor:
    """`log_ratio` and `advantages` are both [batch]."""
    ratio = log_ratio.exp()
    clipped = ratio.clamp(1 - clip_range, 1 + clip_range)
    return -torch.minimum(ratio * advantages, clipped * advantages).mean()


def exact_kl(old: Tensor, new: Tensor) -> Tensor:
    """KL(old, new) [batch] from log-probabilities [batch, actions]."""
    return (old.softmax(1) * (old - new)).sum(1)


def approximate_kl(log_ratio: Tensor, counts: Tensor) -> Tensor:
    """Returns an unbiased, non-negative estimate of KL(old, new). `counts` weights the rows."""
    return ((log_ratio.exp() - 1 - log_ratio) * counts).sum() / counts.sum().clamp(min=1)


def clip_fraction(log_ratio: Tensor, clip_range: float, weights: Tensor) -> Tensor:
    return (weights * ((log_ratio.exp() - 1).abs() > clip_range)).mean()

"""The one boundary around a network: all that collection and PPO know of it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Literal, NamedTuple, Self, TypeAlias

from torch import Tensor, nn

from vgc_rl.config import Config

Observations: TypeAlias = Mapping[str, Tensor]
"""On the CPU, wherever the network is."""


class Acting(NamedTuple):
    logits: Tensor
    """[batch, actions], with the illegal ones masked."""
    values: Tensor
    notes: dict[str, Tensor]
    """What the network wants back in an update, beside the observations."""


class Loss(NamedTuple):
    by_row: Tensor
    weight: float


class Evaluation(NamedTuple):
    """Each tensor but the first is [batch]."""

    logits: Tensor
    log_probs: Tensor
    entropy: Tensor
    values: Tensor
    losses: dict[str, Loss]
    """The network's own. PPO adds them to its loss, and logs each by its name."""

    @classmethod
    def of(cls, logits: Tensor, actions: Tensor, values: Tensor, losses: dict[str, Loss]) -> Self:
        log_probs = logits.log_softmax(1)
        # `exp` is far slower than `softmax` on the huge negatives of illegal actions.
        entropy = -(log_probs.softmax(1) * log_probs).sum(1)
        return cls(logits, log_probs.gather(1, actions[:, None])[:, 0], entropy, values, losses)


class ParameterGroup(NamedTuple):
    parameters: set[Tensor]
    role: Literal["shared", "policy", "value"]
    """`policy_lr` and `value_lr` apply to the last two. Warm-up trains only the last."""
    lr_factor: float = 1.0


class ActorCritic(nn.Module, ABC):
    @abstractmethod
    def act(self, observations: Observations) -> Acting: ...

    @abstractmethod
    def evaluate_actions(self, batch: Observations, config: Config) -> Evaluation:
        """`batch` has the observations, the notes, and each row's `action` and `surprise`.

        The surprise is the value's target minus the value, scaled to a variance of 1. When a
        teacher is cloned, there are no notes.
        """

    @abstractmethod
    def parameter_groups(self) -> list[ParameterGroup]:
        """Every parameter is in exactly one."""

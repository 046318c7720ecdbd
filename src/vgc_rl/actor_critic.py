"""The interface of a network. Rollout collection and PPO use a network only through it."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, NamedTuple, Self, TypeAlias

import torch
from torch import Tensor, nn

from vgc_rl.config import Config

Observations: TypeAlias = Mapping[str, Tensor]
"""A batch. Built-in networks get it on the CPU, whatever their device; a user's gets `Widened`."""

Role = Literal["shared", "policy", "value"]

ILLEGAL = -1e9
"""The logit of an illegal action. It is finite, so zero probability times it is zero, not NaN."""
_WIDER = {torch.float16: torch.float32, torch.int16: torch.int64}


class Acting(NamedTuple):
    logits: Tensor
    """Shape [batch, actions], with illegal actions masked."""
    values: Tensor
    notes: dict[str, Tensor]
    """Extra tensors that are stored with the observations and passed to `evaluate_actions`."""


class Loss(NamedTuple):
    by_row: Tensor
    weight: float


class Evaluation(NamedTuple):
    """The result of `evaluate_actions`. `logits` is [batch, actions]; other tensors are [batch]."""

    logits: Tensor
    log_probs: Tensor
    entropy: Tensor
    values: Tensor
    losses: dict[str, Loss]
    """The network's auxiliary losses. PPO adds them to its loss, and logs each by its name."""

    @classmethod
    def of(cls, logits: Tensor, actions: Tensor, values: Tensor, losses: dict[str, Loss]) -> Self:
        log_probs = logits.log_softmax(1)
        # `exp` is far slower than `softmax` on the huge negatives of illegal actions.
        entropy = -(log_probs.softmax(1) * log_probs).sum(1)
        return cls(logits, log_probs.gather(1, actions[:, None])[:, 0], entropy, values, losses)


class ParameterGroup(NamedTuple):
    parameters: Iterable[Tensor]
    role: Role
    """`policy_lr` applies to "policy" and `value_lr` to "value". Warm-up trains only "value"."""
    lr_factor: float = 1.0


class ActorCritic(nn.Module):
    """Base class for networks. A subclass must define `forward`; other overrides are optional."""

    def forward(self, observations: Observations) -> tuple[Tensor, Tensor]:
        """Returns logits [batch, actions] and values [batch]. The logits need not be masked."""
        raise NotImplementedError(f"{type(self).__name__} has no `forward` method")

    def act(self, observations: Observations) -> Acting:
        if isinstance(outputs := self(observations), Tensor) or len(outputs) != 2:
            raise TypeError("`forward` should return two tensors, the logits and the values")
        logits, values = outputs
        is_legal = observations["legal"].flatten(1).bool()
        logits, values = logits.float().flatten(1), values.float().flatten()
        if (logits.shape, values.shape) != (is_legal.shape, is_legal.shape[:1]):
            raise ValueError(
                f"its logits are {list(logits.shape)} and its values {list(values.shape)}, where "
                f"they should be {list(is_legal.shape)} and {[len(is_legal)]}"
            )
        return Acting(torch.where(is_legal, logits, ILLEGAL), values, {})

    def evaluate_actions(self, batch: Observations, config: Config) -> Evaluation:
        """Returns the log-probabilities, entropy, values and auxiliary losses for a training batch.

        `batch` has the observations, the `notes` from `act`, and each row's `action` and
        `surprise` (the value target minus the predicted value, scaled to a variance of 1).
        It has no notes when a teacher is being cloned.
        """
        logits, values, _ = self.act(batch)
        return Evaluation.of(logits, batch["action"], values, {})

    def parameter_groups(self) -> list[ParameterGroup]:
        """Returns the optimiser's parameter groups. Each parameter must be in exactly one."""
        return [ParameterGroup(set(self.parameters()), "shared")]


class Widened(Observations):
    """A batch for a user's code: on the network's device, and in torch's usual dtypes.

    Stored float16 and int16 tensors become float32 and int64, each on first access.
    """

    def __init__(self, batch: Observations, device: torch.device) -> None:
        self._batch, self._device, self._converted = batch, device, dict[str, Tensor]()

    def __getitem__(self, name: str) -> Tensor:
        if name not in self._batch:
            raise KeyError(f"The batch has no {name!r}. It has {', '.join(self._batch)}.")
        if name not in self._converted:
            tensor = self._batch[name].to(self._device)
            self._converted[name] = tensor.to(_WIDER.get(tensor.dtype, tensor.dtype))
        return self._converted[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._batch)

    def __len__(self) -> int:
        return len(self._batch)

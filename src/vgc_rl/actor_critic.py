"""The one boundary around a network: all that collection and PPO know of it."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, NamedTuple, Self, TypeAlias

import torch
from torch import Tensor, nn

from vgc_rl.config import Config

Observations: TypeAlias = Mapping[str, Tensor]
"""Our own networks get them on the CPU, wherever they are. A user's gets them `Widened`."""

Role = Literal["shared", "policy", "value"]

ILLEGAL = -1e9
"""A masked logit. It is finite, so that zero probability times this is still zero."""
_WIDER = {torch.float16: torch.float32, torch.int16: torch.int64}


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
    parameters: Iterable[Tensor]
    role: Role
    """`policy_lr` and `value_lr` apply to the last two. Warm-up trains only the last."""
    lr_factor: float = 1.0


class ActorCritic(nn.Module):
    """A subclass needs only `forward`. It may override the other three methods too."""

    def forward(self, observations: Observations) -> tuple[Tensor, Tensor]:
        """Logits [batch, actions] and values [batch]. The illegal actions need not be masked."""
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
        """`batch` has the observations, the notes, and each row's `action` and `surprise`.

        The surprise is the value's target minus the value, scaled to a variance of 1. When a
        teacher is cloned, there are no notes.
        """
        logits, values, _ = self.act(batch)
        return Evaluation.of(logits, batch["action"], values, {})

    def parameter_groups(self) -> list[ParameterGroup]:
        """Every parameter is in exactly one."""
        return [ParameterGroup(set(self.parameters()), "shared")]


class Widened(Observations):
    """A batch as a user's code gets it: in torch's usual types, and on the network's device.

    Batches are kept in narrower types. A tensor is converted only once it is asked for.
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

"""The interface that the pipeline needs from a network, built-in or user-defined."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, NamedTuple, Self, TypeAlias

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from vgc_rl.actor_critic import ActorCritic, Evaluation, Loss, Observations
from vgc_rl.config import Config
from vgc_rl.encoder.schema import Schema
from vgc_rl.policy.architecture import Architecture
from vgc_rl.showdown.dex import Dex

Inputs: TypeAlias = Mapping[str, NDArray[Any]]
"""The observations, and in an update the rest of the batch."""


class Policy(NamedTuple):
    logits: Tensor
    """[batch, 900], over the pairs."""
    notes: dict[str, NDArray[Any]]
    """Arrays computed while acting, which must be stored with the observations for the update."""
    losses: dict[str, Loss]
    """Auxiliary losses. Empty except in an update."""


class PolicyNetwork(ActorCritic):
    def __init__(self, dex: Dex, architecture: Architecture, schema: Schema) -> None:
        """`schema` names the columns and ids that its weights are laid out for."""
        super().__init__()
        self.dex, self.architecture, self.schema = dex, architecture, schema

    def forward(self, observations: Observations) -> tuple[Tensor, Tensor]:
        return self.act(observations)[:2]

    @abstractmethod
    def act_on_arrays(self, inputs: Inputs) -> tuple[Policy, Tensor]:
        """The policy and the values, as `act` gives them."""

    def value(self, inputs: Inputs) -> Tensor:
        """Returns the values alone. The built-in networks do not read the options for this."""
        return self.act_on_arrays(inputs)[1]

    def evaluate_actions(self, batch: Observations, config: Config) -> Evaluation:
        evaluation = self.evaluate(batch, config)
        # Where a battle is decided, every choice has the same advantage. Without this loss, the
        # entropy bonus would make play there random.
        counts = blunder_counts(batch["blunders"].to(self.device))
        blunders = Loss((evaluation.logits.softmax(1) * counts).sum(1), config.blunder_coef)
        return evaluation._replace(losses={"blunders": blunders} | evaluation.losses)

    @abstractmethod
    def evaluate(self, batch: Observations, config: Config) -> Evaluation:
        """Like `evaluate_actions`, but without the blunder loss that all networks share."""

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def freeze(self) -> Self:
        """Promise that the weights will not change or move, which may make each pass quicker."""
        return self.eval()

    def observe(self, batch: Observations) -> None:
        """Bring the features' running means and variances up to date, if they are kept."""

    @abstractmethod
    def compile_trunk(self) -> None: ...

    @abstractmethod
    def as_plain_module(self) -> nn.Module:
        """Returns a plain module for a user to inspect or change. It shares these weights."""


def blunder_counts(blunders: Tensor) -> Tensor:
    """How many of each pair's two options [batch, 900] are blunders."""
    always, if_exposed, is_exposed = blunders.float().unflatten(1, (2, -1)).unbind(3)
    one = torch.ones_like(always)
    first = torch.stack([always, one, if_exposed, is_exposed], dim=3)[:, 0]
    second = torch.stack([one, always, is_exposed, if_exposed], dim=2)[:, 1]
    return (first @ second).flatten(1)

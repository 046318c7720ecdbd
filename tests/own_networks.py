"""Networks and losses as a user might write them."""

import torch
from torch import nn

from vgc_rl.actor_critic import ActorCritic, Loss, ParameterGroup


class Tiny(ActorCritic):
    def __init__(self, space):
        super().__init__()
        self.species, self.unused = nn.Embedding(3000, 1), nn.Linear(1, 1)
        self.policy, self.value = nn.LazyLinear(900), nn.LazyLinear(1)
        self.species.requires_grad_(False)

    def forward(self, seen):
        inputs = torch.cat([seen["field"], self.species(seen["pokemon_ids"][..., 0])[..., 0]], 1)
        return self.policy(inputs), self.value(inputs)

    def evaluate_actions(self, batch, config):
        found = super().evaluate_actions(batch, config)
        return found._replace(losses={"size": Loss(found.values.square(), 0.1)})

    def parameter_groups(self):
        rest = [*self.species.parameters(), *self.unused.parameters(), *self.policy.parameters()]
        return [ParameterGroup(rest, "shared"), ParameterGroup(self.value.parameters(), "value")]


class Misshapen(Tiny):
    def forward(self, seen):
        return [each[:, :60] for each in super().forward(seen)]


class Ungrouped(Tiny):
    def parameter_groups(self):
        return [ParameterGroup(set(self.value.parameters()), "value")]


class Misnamed(Tiny):
    def parameter_groups(self):
        return [ParameterGroup(self.parameters(), "actor")]


class OnlyLogits(Tiny):
    def forward(self, seen):
        return super().forward(seen)[0]


class Detached(Tiny):
    def forward(self, seen):
        return [each.detach() for each in super().forward(seen)]


def towards_five(batch, evaluation):
    assert batch["options"].dtype == torch.float32
    return 1000 * (evaluation.values - 5).square()


def unfit(batch, evaluation):
    return evaluation.logits


def with_the_masked(batch, evaluation):
    return 1e-4 * evaluation.logits.square().mean()

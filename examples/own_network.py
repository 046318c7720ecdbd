"""A plain MLP in place of our network. From the folder above this one:

vgc-rl run --minutes 5 --set network_class=examples.own_network:MLP
vgc-rl eval latest random --set network_class=examples.own_network:MLP
"""

from collections.abc import Mapping

import torch
from gymnasium import spaces
from torch import Tensor, nn

import vgc_rl

KEYS = ("pokemon", "field", "options")


class MLP(vgc_rl.ActorCritic):
    def __init__(self, observation_space: spaces.Dict) -> None:
        super().__init__()
        inputs = sum(spaces.flatdim(observation_space[key]) for key in KEYS)
        self.body = nn.Sequential(nn.Linear(inputs, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU())
        self.policy = nn.Linear(64, 2 * 30)
        self.value = nn.Linear(64, 1)

    def forward(self, observations: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
        hidden = self.body(torch.cat([observations[key].flatten(1) for key in KEYS], dim=1))
        first, second = self.policy(hidden).chunk(2, dim=1)
        # A pair's logit is the sum of its two slots' logits.
        return (first[:, :, None] + second[:, None, :]).flatten(1), self.value(hidden)[:, 0]

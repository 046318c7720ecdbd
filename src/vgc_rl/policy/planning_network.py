"""The network that PPO trains: the relational one, with a turn head on its choices of moves."""

from torch import Tensor

from vgc_rl.actor_critic import ParameterGroup
from vgc_rl.policy.architecture import Architecture
from vgc_rl.policy.layers import ACTIVATIONS
from vgc_rl.policy.network import Inputs, Policy
from vgc_rl.policy.ops import Matrix, Ops
from vgc_rl.policy.relational_network import RelationalNetwork
from vgc_rl.policy.token_network import Trunk
from vgc_rl.policy.turn_head import TurnHead
from vgc_rl.showdown.dex import Dex

TURN_HEAD_RATE = 4.0
"""A multiple of `lr`. The head starts untrained, with far less noisy targets than the policy's."""


class PlanningNetwork(RelationalNetwork):
    def __init__(self, dex: Dex, architecture: Architecture) -> None:
        super().__init__(dex, architecture)
        activation = ACTIVATIONS[architecture.activation]
        self.turn_head = TurnHead(architecture.width, activation, architecture.shortlist)

    def policy(
        self, ops: Ops[Matrix], inputs: Inputs, trunk: Trunk[Matrix], is_update: bool
    ) -> Policy:
        options = self.options(ops, inputs, trunk)
        replies = self.turn_head.predict_replies(ops, inputs, trunk, self.move_vectors)
        respond = self.turn_head.evaluate if is_update else self.turn_head.look_ahead
        return respond(ops, inputs, trunk, options, replies)

    def parameter_groups(self) -> list[ParameterGroup]:
        own: set[Tensor] = set(self.turn_head.parameters())
        others = [
            g._replace(parameters=set(g.parameters) - own) for g in super().parameter_groups()
        ]
        return [*others, ParameterGroup(own, "shared", TURN_HEAD_RATE)]

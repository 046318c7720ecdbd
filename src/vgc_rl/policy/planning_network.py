"""The network that PPO trains: the relational one, with a turn head on its choices of moves."""

from torch import Tensor

from vgc_rl.actor_critic import Loss, Observations, ParameterGroup
from vgc_rl.encoder.replies import OTHER
from vgc_rl.policy.architecture import Architecture
from vgc_rl.policy.layers import ACTIVATIONS, padded, row_numbers
from vgc_rl.policy.network import Policy, masked, offered_rows
from vgc_rl.policy.relational_network import RelationalNetwork
from vgc_rl.policy.turn_head import TurnHead, TurnInputs
from vgc_rl.showdown.dex import Dex

TURN_HEAD_RATE = 4.0
"""Times `lr`. It starts from nothing, and its targets are far less noisy than the policy's."""

_IN_PLAY = ("plans", "replies", "reply_ids", "reply_plans")
_IN_UPDATE = (*_IN_PLAY, "shortlists", "gains", "reply", "action", "advantage")


class PlanningNetwork(RelationalNetwork):
    def __init__(self, dex: Dex, architecture: Architecture) -> None:
        super().__init__(dex, architecture)
        self.turn_head = TurnHead(architecture.width, ACTIVATIONS[architecture.activation])

    def policy(
        self, batch: Observations, tokens: Tensor, summary: Tensor, moves: Tensor, is_update: bool
    ) -> Policy:
        rows = offered_rows(batch["legal"])
        options = self.embed_options(batch, tokens, summary, moves, rows)
        logits = masked(self.score_embedded(batch, tokens, rows, options), batch)
        turns = batch["replies"][:, OTHER].any(1).nonzero()[:, 0]
        read = _IN_UPDATE if is_update else _IN_PLAY
        inputs = TurnInputs(
            {name: batch[name].index_select(0, turns) for name in read},
            tokens.index_select(0, turns),
            summary.index_select(0, turns),
            moves,
            options,
            row_numbers(rows, batch["options"].shape[:2]).index_select(0, turns),
            logits.index_select(0, turns),
        )
        improved, notes, losses = self.turn_head(inputs, is_update)
        shape = (len(logits),)
        return Policy(
            logits.index_copy(0, turns, improved),
            {name: padded(note, turns, shape) for name, note in notes.items()},
            {name: Loss(padded(rows, turns, shape), w) for name, (rows, w) in losses.items()},
        )

    def parameter_groups(self) -> list[ParameterGroup]:
        own: set[Tensor] = set(self.turn_head.parameters())
        others = [g._replace(parameters=g.parameters - own) for g in super().parameter_groups()]
        return [*others, ParameterGroup(own, "shared", TURN_HEAD_RATE)]

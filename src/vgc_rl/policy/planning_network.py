"""The network that PPO trains: the relational one, with a turn head on its choices of moves."""

import torch
from torch import Tensor

from vgc_rl.encoder.replies import OTHER
from vgc_rl.policy.architecture import Architecture
from vgc_rl.policy.layers import ACTIVATIONS, ILLEGAL
from vgc_rl.policy.network import Observations, offered_rows
from vgc_rl.policy.relational_network import RelationalNetwork
from vgc_rl.policy.turn_head import Situation, TurnHead, padded
from vgc_rl.showdown.dex import Dex

_READ = ("plans", "replies", "reply_ids", "reply_plans", "reply", "action", "advantage")


class PlanningNetwork(RelationalNetwork):
    def __init__(self, dex: Dex, architecture: Architecture) -> None:
        super().__init__(dex, architecture)
        self.turn_head = TurnHead(architecture.width, ACTIVATIONS[architecture.activation])

    def forward(self, batch: Observations) -> tuple[Tensor, Tensor]:
        logits, values, _ = self.with_own_losses(batch)
        return logits, values

    def with_own_losses(self, batch: Observations) -> tuple[Tensor, Tensor, dict[str, Tensor]]:
        """Each loss is [batch]. There are none but for a batch of PPO's, with its labels."""
        moves = self._move_vectors()
        tokens, summary = self.trunk(batch, moves)
        with torch.autocast(moves.device.type, enabled=False):
            tokens, summary, moves = tokens.float(), summary.float(), moves.float()
            rows = offered_rows(batch["legal"])
            options = self.embed_options(batch, tokens, summary, moves, rows)
            logits = self.score_embedded(batch, tokens, rows, options)
            logits = logits.masked_fill(~batch["legal"], ILLEGAL).flatten(1)
            values = self.value_head(summary)[:, 0]

            turns = batch["replies"][:, OTHER].any(1).nonzero()[:, 0]
            situation = Situation(
                {name: batch[name].index_select(0, turns) for name in _READ if name in batch},
                tokens.index_select(0, turns),
                summary.index_select(0, turns),
                moves,
                padded(options, rows, batch["options"].shape[:2]).index_select(0, turns),
                logits.index_select(0, turns),
            )
            improved, losses = self.turn_head(situation)
        zeros = torch.zeros_like(values)
        losses = {name: zeros.index_copy(0, turns, loss) for name, loss in losses.items()}
        return logits.index_copy(0, turns, improved), values, losses

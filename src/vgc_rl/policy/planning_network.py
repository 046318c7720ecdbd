"""The network that PPO trains: the relational one, with a turn head on its choices of moves."""

from torch import Tensor

from vgc_rl.encoder.replies import OTHER
from vgc_rl.policy.architecture import Architecture
from vgc_rl.policy.layers import ACTIVATIONS, padded
from vgc_rl.policy.network import Observations, Policy, masked, offered_rows
from vgc_rl.policy.relational_network import RelationalNetwork
from vgc_rl.policy.turn_head import Situation, TurnHead
from vgc_rl.showdown.dex import Dex

_IN_PLAY = ("plans", "replies", "reply_ids", "reply_plans")
_READ = (*_IN_PLAY, "shortlists", "gains", "reply", "action", "advantage")


class PlanningNetwork(RelationalNetwork):
    def __init__(self, dex: Dex, architecture: Architecture) -> None:
        super().__init__(dex, architecture)
        self.turn_head = TurnHead(architecture.width, ACTIVATIONS[architecture.activation])

    def policy(self, batch: Observations, tokens: Tensor, summary: Tensor, moves: Tensor) -> Policy:
        rows = offered_rows(batch["legal"])
        options = self.embed_options(batch, tokens, summary, moves, rows)
        logits = masked(self.score_embedded(batch, tokens, rows, options), batch)
        turns = batch["replies"][:, OTHER].any(1).nonzero()[:, 0]
        situation = Situation(
            {name: batch[name].index_select(0, turns) for name in _READ if name in batch},
            tokens.index_select(0, turns),
            summary.index_select(0, turns),
            moves,
            padded(options, rows, batch["options"].shape[:2]).index_select(0, turns),
            logits.index_select(0, turns),
        )
        improved, notes, losses = self.turn_head(situation)

        def of_all(by_turn: dict[str, Tensor]) -> dict[str, Tensor]:
            return {name: padded(each, turns, (len(logits),)) for name, each in by_turn.items()}

        return Policy(logits.index_copy(0, turns, improved), of_all(notes), of_all(losses))

"""The network of checkpoints before version 3, which still play and train on.

An option is scored from its own features, its user, its target, its move and the summary. A pair's
score is the sum of its two options' and a term for how they go together.
"""

from torch import Tensor, nn

from vgc_rl.actor_critic import Observations
from vgc_rl.battle.choices import MAX_OPTIONS
from vgc_rl.encoder.tokens import NOBODY, TEAM
from vgc_rl.policy.architecture import Architecture
from vgc_rl.policy.network import PolicyNetwork, absent_tokens, offered_rows
from vgc_rl.showdown.dex import Dex

POOLS = 7
PAIR_RANK = 8


class EntityNetwork(PolicyNetwork):
    def __init__(self, dex: Dex, architecture: Architecture) -> None:
        super().__init__(dex, architecture, POOLS, scores=1 + 2 * PAIR_RANK)
        self.as_situation = nn.Linear(4 * architecture.width, 2 * architecture.width, bias=False)

    def trunk(self, batch: Observations, moves: Tensor) -> tuple[Tensor, Tensor]:
        absent = absent_tokens(batch)
        tokens = self.attend(self.embed(batch, moves), absent)
        # One product picks out the four slots, the sum of each team, and the field.
        weights = tokens.new_zeros(len(tokens), POOLS, NOBODY + 1)
        weights[:, :4].scatter_(2, batch["active"].long()[..., None], 1.0)
        weights[:, 4, :TEAM] = ~absent[:, :TEAM] / 4
        weights[:, 5, TEAM:NOBODY] = ~absent[:, TEAM:NOBODY] / 4
        weights[:, 6, NOBODY] = 1
        return tokens, self.activation(self.summary_in((weights @ tokens).flatten(1)))

    def score_pairs(
        self, batch: Observations, tokens: Tensor, summary: Tensor, moves: Tensor
    ) -> Tensor:
        rows = offered_rows(batch["legal"])
        user, target, move = batch["option_ids"].flatten(0, 1)[rows].long().unbind(1)
        first_token = rows // (2 * MAX_OPTIONS) * (NOBODY + 1)
        situations = self.as_situation(summary).view(2 * len(tokens), -1)
        inputs = (
            self.option_in(batch["options"].flatten(0, 1).index_select(0, rows).float())
            + self.as_user(tokens).flatten(0, 1).index_select(0, first_token + user)
            + self.as_target(tokens).flatten(0, 1).index_select(0, first_token + target)
            + self.as_move(moves).index_select(0, move)
            + situations.index_select(0, rows // MAX_OPTIONS)
        )
        first, second = self.score_options(inputs, rows, len(tokens)).chunk(2, dim=1)
        # Each option offers a vector and seeks one, so the term is the same from either slot.
        together = first[..., 1:] @ second[..., 1:].roll(PAIR_RANK, -1).mT
        return first[:, :, None, 0] + second[:, None, :, 0] + together

"""The network in checkpoints before version 3, which can still play and be trained.

An option is scored from its own features, its user, its target, its move and the summary. A pair's
score is the sum of its two options' scores and an interaction term.
"""

import numpy as np
from torch import nn

from vgc_rl.battle.choices import MAX_OPTIONS
from vgc_rl.encoder.tokens import NOBODY, TEAM
from vgc_rl.policy.architecture import Architecture
from vgc_rl.policy.network import Inputs, Policy
from vgc_rl.policy.ops import Lookup, Matrix, Ops
from vgc_rl.policy.rows import Pairs, Rows, offered
from vgc_rl.policy.token_network import TokenNetwork, Trunk
from vgc_rl.showdown.dex import Dex

POOLS = 7
PAIR_RANK = 8


class EntityNetwork(TokenNetwork):
    def __init__(self, dex: Dex, architecture: Architecture) -> None:
        super().__init__(dex, architecture, POOLS, scores=1 + 2 * PAIR_RANK)
        self.as_situation = nn.Linear(4 * architecture.width, 2 * architecture.width, bias=False)

    def pools(self, inputs: Inputs, rows: Rows, tokens: Matrix) -> list[Lookup[Matrix]]:
        """Pools the tokens into the four slots, the sum of each team, and the field."""
        decisions, slots = np.indices(inputs["active"].shape).reshape(2, -1)
        in_slots = rows.find(decisions, inputs["active"].ravel())
        weights = np.where(rows.places == NOBODY, 1, 1 / 4).astype(np.float32)
        return [
            Lookup(tokens, in_slots, POOLS * decisions + slots),
            Lookup(tokens, None, POOLS * rows.decisions + 4 + rows.places // TEAM, weights),
        ]

    def policy(
        self, ops: Ops[Matrix], inputs: Inputs, trunk: Trunk[Matrix], is_update: bool
    ) -> Policy:
        options = offered(inputs["legal"])
        decisions, (user, target, move) = options.decisions, options.ids(inputs["option_ids"])
        moves, move = self.move_vectors(ops, move)
        situations = ops.linear(trunk.summary, self.as_situation)
        slots = 2 * decisions + options.places // MAX_OPTIONS
        vectors = ops.add(
            ops.linear(ops.constant(options.features(inputs["options"])), self.option_in),
            Lookup(ops.linear(trunk.tokens, self.as_user), trunk.rows.find(decisions, user)),
            Lookup(ops.linear(trunk.tokens, self.as_target), trunk.rows.find(decisions, target)),
            Lookup(ops.linear(moves, self.as_move), move),
            Lookup(ops.reshape(situations, self.architecture.width), slots),
            activate=True,
        )
        outputs, pairs = self.score_options(ops, vectors), Pairs(options, inputs["legal"])
        scores = ops.score_pairs(outputs, pairs, PAIR_RANK)
        return Policy(pairs.logits(ops.tensor(scores)), {}, {})

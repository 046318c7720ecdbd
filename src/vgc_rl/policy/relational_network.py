"""The network of a clone. Exchanging a side's two slots changes none of its outputs.

Before attention, each Pokémon reads its matchup with each opposing one. An option is scored from
its features, its user, its target, its move, the summary, and what it does to each foe. A pair's
score sums its two options' scores, an interaction term, and a term for knock-outs that need both.
"""

from typing import Generic, NamedTuple

import numpy as np
from torch import nn

from vgc_rl.encoder import columns
from vgc_rl.encoder.tokens import NOBODY, TEAM
from vgc_rl.kernels import Floats, Indices, kernel
from vgc_rl.policy.architecture import Architecture
from vgc_rl.policy.network import Inputs, Policy
from vgc_rl.policy.ops import Lookup, Matrix, Ops
from vgc_rl.policy.rows import Pairs, Rows, having_any, offered
from vgc_rl.policy.token_network import TokenNetwork, Trunk
from vgc_rl.rules.damage import ROLL_SPREAD
from vgc_rl.showdown.dex import Dex

POOLS = 5
PAIR_RANK = 8
SAME_FOE_RANK = 4

_BY_FOE = np.array(
    [columns.OPTION.index(f"{name}_{foe}") for name in ("deals", "ko", "at_foe") for foe in (0, 1)]
)
_BY_SLOT = np.append(_BY_FOE, [columns.OPTION.index(name) for name in ("second_slot", "at_empty")])
_RIVAL_WEIGHTS = np.array(
    [columns.MATCHUP.index(name) for name in ("chance", "theirs_active", "ours_active")]
)
_VICTIM_ROWS = np.array([[0], [2], [1], [3]])
"""Which of a decision's four victim vectors goes with each of the first four `_BY_FOE` columns."""
_PREVIEW = columns.FIELD.index("preview")
_POOL_OF = np.repeat([1, 3, 4], [TEAM, TEAM, 1])
"""Each token's pool, by its position. An active Pokémon goes in the preceding pool instead."""
_POOL_WEIGHTS = np.array([1 / 2] * 4 + [1], np.float32)


class Options(NamedTuple, Generic[Matrix]):
    """One side's options, with their vectors, their legal pairs and the pairs' scores."""

    rows: Rows
    vectors: Matrix
    pairs: Pairs
    scores: Matrix
    """[pairs, 1]"""


class RelationalNetwork(TokenNetwork):
    def __init__(self, dex: Dex, architecture: Architecture) -> None:
        super().__init__(dex, architecture, POOLS, scores=1 + 2 * (PAIR_RANK + SAME_FOE_RANK))
        width = architecture.width
        self.matchup_in = self.features_in(len(columns.MATCHUP))
        self.matchup_norm = nn.LayerNorm(width)
        self.matchup_ours = nn.Linear(width, width, bias=False)
        self.matchup_theirs = nn.Linear(width, width, bias=False)
        self.ours_in, self.theirs_in = nn.Linear(2 * width, width), nn.Linear(2 * width, width)
        self.as_situation = nn.Linear(4 * width, width, bias=False)
        self.as_victim = nn.Linear(width, 2 * width)
        self.option_stakes = nn.Linear(width, 1)
        nn.init.normal_(self.matchup_in.weight, std=0.5)

    def last_policy_layers(self) -> list[nn.Module]:
        return [self.option_out, self.option_stakes]

    def prepare(self, ops: Ops[Matrix], inputs: Inputs, rows: Rows, tokens: Matrix) -> Matrix:
        """Adds two sums of matchups to each token: over all its foes, and over the active ones."""
        matchups = having_any(inputs["matchups"], _RIVAL_WEIGHTS)
        features, width = matchups.features(inputs["matchups"]), self.architecture.width
        chance, *is_rival_active = features.T[_RIVAL_WEIGHTS] / 2
        teams = Rows(rows.mask[:, :TEAM]), Rows(rows.mask[:, TEAM:NOBODY])
        places = np.divmod(matchups.places, TEAM)
        members = [teams[side].find(matchups.decisions, places[side]) for side in (0, 1)]
        own = [rows.find(team.decisions, n * TEAM + team.places) for n, team in enumerate(teams)]

        normed = ops.normalise(tokens, self.matchup_norm)
        hidden = ops.add(
            ops.linear(ops.constant(features), self.matchup_in),
            Lookup(ops.linear(ops.take(normed, own[0]), self.matchup_ours), members[0]),
            Lookup(ops.linear(ops.take(normed, own[1]), self.matchup_theirs), members[1]),
            activate=True,
        )

        def learned(side: int, layer: nn.Linear) -> Lookup[Matrix]:
            sums = ops.add(
                ops.zeros(2 * len(teams[side]), width),
                Lookup(hidden, into=2 * members[side], weights=chance),
                Lookup(hidden, into=2 * members[side] + 1, weights=is_rival_active[side]),
            )
            return Lookup(ops.linear(ops.reshape(sums, 2 * width), layer), into=own[side])

        updates = learned(0, self.ours_in), learned(1, self.theirs_in)
        return ops.add(ops.zeros(len(rows), width), Lookup(tokens), *updates)

    def pools(self, inputs: Inputs, rows: Rows, tokens: Matrix) -> list[Lookup[Matrix]]:
        """Pools the tokens into each side's active Pokémon, each side's others, and the field."""
        is_out = np.zeros_like(rows.mask)
        is_out[np.arange(len(is_out))[:, None], inputs["active"]] = True
        is_out[:, NOBODY] = False
        pools = (_POOL_OF - is_out).take(rows.flat)
        return [Lookup(tokens, None, POOLS * rows.decisions + pools, _POOL_WEIGHTS.take(pools))]

    def policy(
        self, ops: Ops[Matrix], inputs: Inputs, trunk: Trunk[Matrix], is_update: bool
    ) -> Policy:
        options = self.options(ops, inputs, trunk)
        return Policy(options.pairs.logits(ops.tensor(options.scores)), {}, {})

    def options(self, ops: Ops[Matrix], inputs: Inputs, trunk: Trunk[Matrix]) -> Options[Matrix]:
        rows, active = offered(inputs["legal"]), inputs["active"]
        features = rows.features(inputs["options"])
        by_foe = features.T[_BY_FOE]
        features[:, _BY_SLOT] = 0
        in_slots = trunk.rows.find(np.arange(len(active))[:, None], active[:, 2:])
        foes = ops.take(trunk.tokens, in_slots.ravel())
        # Each foe has a vector for damage to it and one for its knock-out.
        victims = ops.reshape(ops.linear(foes, self.as_victim), self.architecture.width)
        effects = zip(4 * rows.decisions + _VICTIM_ROWS, by_foe, strict=False)
        vectors = ops.add(
            ops.linear(ops.constant(features), self.option_in),
            *self._roles(ops, inputs, trunk, rows),
            *(Lookup(victims, own, weights=amounts) for own, amounts in effects),
            activate=True,
        )

        pairs = Pairs(rows, inputs["legal"])
        shared_foes, *joint = together = np.zeros((3, len(pairs)), np.float32)
        _do_together(together, by_foe, pairs.first, pairs.second, ROLL_SPREAD)
        scores = ops.score_pairs(self.score_options(ops, vectors), pairs, PAIR_RANK, shared_foes)
        stakes = ops.linear(foes, self.option_stakes)
        knock_outs = (Lookup(stakes, 2 * pairs.decisions + n, weights=joint[n]) for n in (0, 1))
        return Options(rows, vectors, pairs, ops.add(scores, *knock_outs))

    def _roles(
        self, ops: Ops[Matrix], inputs: Inputs, trunk: Trunk[Matrix], rows: Rows
    ) -> list[Lookup[Matrix]]:
        """What each option's user, target, move and situation add to its vector."""
        ids, users = rows.ids(inputs["option_ids"]), ops.linear(trunk.tokens, self.as_user)
        user, target = trunk.rows.find(rows.decisions, ids[:2])
        moves, move = self.move_vectors(ops, ids[2])
        # At team preview, an option's two Pokémon are interchangeable, so both count as users.
        is_preview = inputs["field"][:, _PREVIEW].astype(np.float32).take(rows.decisions)
        return [
            Lookup(users, user),
            Lookup(users, target, weights=is_preview),
            Lookup(ops.linear(trunk.tokens, self.as_target), target, weights=1 - is_preview),
            Lookup(ops.linear(moves, self.as_move), move),
            Lookup(ops.linear(trunk.summary, self.as_situation), rows.decisions),
        ]


@kernel
def _do_together(
    together: Floats, by_foe: Floats, first: Indices, second: Indices, roll_spread: float
) -> None:
    """Fills `together` [3, pairs]: how many foes both options reach, then for each foe the chance
    of a knock-out that needs both. `by_foe` has the options' `_BY_FOE` columns."""
    for pair in range(len(first)):
        for foe in range(2):
            dealt, both_reach, both_spare = 0.0, 1.0, 1.0
            for option in (first[pair], second[pair]):
                deals, ko, is_aimed = (
                    by_foe[foe, option],
                    by_foe[2 + foe, option],
                    by_foe[4 + foe, option],
                )
                dealt += deals
                both_reach *= is_aimed > 0 or deals > 0
                both_spare *= (deals > 0) * (1 - ko)
            together[0, pair] += both_reach
            together[1 + foe, pair] = both_spare * min(max(0.5 + (dealt - 1) / roll_spread, 0), 1)

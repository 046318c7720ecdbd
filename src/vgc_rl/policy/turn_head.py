"""Refines the policy's likeliest pairs by scoring each against the foe's likeliest replies.

The reply predictor gives the foe's reply. The turn model computes the outcome of each pair and
reply, and the scorer predicts how much better that would turn out than the value head expects. Both
learn from what happened in real battles, which is far more informative than the reward.
"""

import math
from collections.abc import Callable
from typing import Any, Generic, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from vgc_rl.actor_critic import Loss
from vgc_rl.encoder import columns
from vgc_rl.encoder.replies import FIRST_SWITCH, OTHER, REPLIES
from vgc_rl.kernels import Floats, Indices
from vgc_rl.policy.compiled_ops import CompiledOps
from vgc_rl.policy.layers import Activation, perceptron
from vgc_rl.policy.network import Inputs, Policy
from vgc_rl.policy.ops import Lookup, Matrix, Ops
from vgc_rl.policy.outcome_scorer import OUTCOME_WIDTH, score_outcomes
from vgc_rl.policy.relational_network import Options
from vgc_rl.policy.rows import Pairs, distinct, having_any
from vgc_rl.policy.shortlist import REPLY_SHORTLIST, Shortlist, answer
from vgc_rl.policy.token_network import MOVE_SIZE, Trunk
from vgc_rl.policy.turn_model import play_turns

REPLY_RANK = 8
REPLY_WEIGHT, OUTCOME_WEIGHT = 0.2, 0.5
"""The weights of the reply predictor's loss and the scorer's loss."""
FIRST_TRUST = (15.0, 2.0)
"""Initial values of two learned scales: logits per unit of score, for us and for the foe."""

_NOTES = ("shortlist", "gains"), ("reply_shortlist", "reply_gains")
"""For each side, the keys of its shortlist and its gains in `Policy.notes`."""
_OCCUPANT = columns.PLAN_PLACES["occupant"]
_KINDS = np.array([columns.REPLY.index(kind) for kind in ("move", "switch", "other")])
_CAN_PAIR = ~np.diag(np.isin(np.arange(REPLIES), range(FIRST_SWITCH, OTHER)))
"""Two slots cannot switch to the same Pokémon."""


class _Picked(NamedTuple, Generic[Matrix]):
    """Some pairs of one side. `plans`, `vectors` and `stakes` have a row for each option used."""

    pairs: Indices
    """[batch, pairs, slot]: their options' rows, or -1 for padding."""
    plans: Floats
    vectors: Matrix
    """The option's terms in the scorer's input: always, if it lands, and if its user also lives."""
    stakes: Matrix
    """The terms for the Pokémon that ends up in the slot: for HP lost, and for fainting."""


class TurnHead(nn.Module):
    def __init__(self, width: int, activation: Activation, shortlist: int) -> None:
        super().__init__()
        self._lengths = shortlist, REPLY_SHORTLIST
        self.reply_in = nn.Linear(len(columns.REPLY), width)
        self.reply_roles = nn.Linear(width, 2 * width, bias=False)
        self.reply_move = nn.Linear(MOVE_SIZE, width, bias=False)
        self.reply_situation = nn.Linear(4 * width, width, bias=False)
        self.reply_out = perceptron([width, width], activation)
        self.reply_out.append(nn.Linear(width, 1 + 2 * REPLY_RANK))

        self.outcome_option = nn.Linear(width, 3 * OUTCOME_WIDTH)
        self.outcome_reply = nn.Linear(width, 3 * OUTCOME_WIDTH)
        self.outcome_stakes = perceptron([width, width], activation)
        self.outcome_stakes.append(nn.Linear(width, 2 * OUTCOME_WIDTH))
        self.outcome_situation = nn.Linear(4 * width, OUTCOME_WIDTH)
        self.outcome_hidden = nn.Linear(OUTCOME_WIDTH, OUTCOME_WIDTH)
        self.outcome_out = nn.Linear(OUTCOME_WIDTH, 1, bias=False)
        self.log_trust = nn.Parameter(torch.tensor([math.log(each) for each in FIRST_TRUST]))

        nn.init.normal_(self.reply_in.weight, std=0.5)
        nn.init.zeros_(self.outcome_out.weight)  # So that adding the head changes no choice.

    def predict_replies(
        self,
        ops: Ops[Matrix],
        inputs: Inputs,
        trunk: Trunk[Matrix],
        move_vectors: Callable[[Ops[Matrix], Indices], tuple[Matrix, Indices]],
    ) -> Options[Matrix]:
        """Scores the foe's options. There are none at team preview or for a replacement."""
        rows = having_any(inputs["replies"], _KINDS)
        ids = rows.ids(inputs["reply_ids"])
        user, target = 2 * trunk.rows.find(rows.decisions, ids[:2])
        moves, move = move_vectors(ops, ids[2])
        roles = ops.reshape(ops.linear(trunk.tokens, self.reply_roles), self.reply_in.out_features)
        vectors = ops.add(
            ops.linear(ops.constant(rows.features(inputs["replies"])), self.reply_in),
            Lookup(roles, user),
            Lookup(roles, target + 1),
            Lookup(ops.linear(moves, self.reply_move), move),
            Lookup(ops.linear(trunk.summary, self.reply_situation), rows.decisions),
            activate=True,
        )
        pairs = Pairs(rows, rows.mask[:, :REPLIES, None] & rows.mask[:, None, REPLIES:] & _CAN_PAIR)
        scores = ops.score_pairs(ops.through(vectors, self.reply_out), pairs, REPLY_RANK)
        return Options(rows, vectors, pairs, scores)

    def look_ahead(
        self,
        ops: Ops[Matrix],
        inputs: Inputs,
        trunk: Trunk[Matrix],
        ours: Options[Matrix],
        theirs: Options[Matrix],
    ) -> Policy:
        notes, rows = self._notes(ops, inputs, trunk, ours, theirs)
        if torch.is_grad_enabled():
            return Policy(self._tilted(ops, ours, 0, notes), notes, {})
        scores, trust = (
            ops.array(ours.scores)[:, 0].copy(),
            np.exp(self.log_trust.numpy(force=True)),
        )
        scores[rows[rows >= 0]] += trust[0] * notes["gains"][rows >= 0]
        return Policy(
            torch.from_numpy(ours.pairs.padded(scores)).to(self.log_trust.device), notes, {}
        )

    def _notes(
        self,
        ops: Ops[Matrix],
        inputs: Inputs,
        trunk: Trunk[Matrix],
        ours: Options[Matrix],
        theirs: Options[Matrix],
    ) -> tuple[dict[str, NDArray[Any]], Indices]:
        """Returns the notes (shortlists, gains, our expected score) and our shortlist's rows."""
        size, sides = len(trunk.rows.mask), (ours, theirs)
        lists = [
            Shortlist.of(side.pairs, ops.array(side.scores), size, length)
            for side, length in zip(sides, self._lengths, strict=True)
        ]
        lists[0].pairs[lists[1].pairs[:, 0] < 0] = -1  # With no reply, there is no turn to play.
        picked = self._pick(ops, inputs, trunk, sides, [each.pairs for each in lists])
        table = self._table(ops, trunk, *picked)
        found = answer(table, lists[0], lists[1], np.exp(self.log_trust.numpy(force=True)))
        notes: dict[str, NDArray[Any]] = {"foresight": found.expected}
        for side, (of_actions, of_gains) in enumerate(_NOTES):
            notes |= {of_actions: lists[side].actions, of_gains: found.gains[side]}
        return notes, lists[0].pairs

    def evaluate(
        self,
        ops: Ops[Matrix],
        batch: Inputs,
        trunk: Trunk[Matrix],
        ours: Options[Matrix],
        theirs: Options[Matrix],
    ) -> Policy:
        """Returns the logits and the head's losses, reusing the notes recorded during play.

        Recomputing the gains would put the scorer's updates into PPO's probability ratios, where
        they would dwarf the policy's own. A teacher's decisions have no notes, so theirs are
        computed here.
        """
        if "gains" not in batch:
            batch = {**batch, **self._notes(ops, batch, trunk, ours, theirs)[0]}
        reply, is_turn = batch["reply"] @ [REPLIES, 1], theirs.rows.mask[:, OTHER]
        played = [
            np.where(is_turn, side.pairs.find(actions), -1)[:, None]
            for side, actions in ((ours, batch["action"]), (theirs, reply))
        ]
        picked = self._pick(ops, batch, trunk, (ours, theirs), played)
        scored = ops.tensor(self._scores(ops, trunk, *picked))[:, 0]
        errors = (scored - _beside(scored, batch["surprise"][is_turn])).square()
        turns, forecast = _beside(scored, is_turn.nonzero()[0]), self._tilted(ops, theirs, 1, batch)
        reply_loss = functional.cross_entropy(forecast, _beside(scored, reply), reduction="none")
        outcome_loss = errors.new_zeros(len(reply)).index_copy(0, turns, errors)
        losses = {
            "reply_loss": Loss(reply_loss * _beside(scored, is_turn), REPLY_WEIGHT),
            "outcome_loss": Loss(outcome_loss, OUTCOME_WEIGHT),
        }
        return Policy(self._tilted(ops, ours, 0, batch), {}, losses)

    def _tilted(
        self, ops: Ops[Matrix], options: Options[Matrix], side: int, notes: Inputs
    ) -> Tensor:
        """Returns that side's logits, plus its shortlist's gains scaled by the learned trust."""
        logits = options.pairs.logits(ops.tensor(options.scores))
        places, amounts = (_beside(logits, notes[name]) for name in _NOTES[side])
        return logits.scatter_add(1, places, self.log_trust[side].exp() * amounts)

    def _pick(
        self,
        ops: Ops[Matrix],
        inputs: Inputs,
        trunk: Trunk[Matrix],
        sides: tuple[Options[Matrix], Options[Matrix]],
        picks: list[Indices],
    ) -> list[_Picked[Matrix]]:
        """Gathers the scorer's inputs. Each side's `picks` are [batch, count] pair rows, or -1."""
        picked, layers = [], {"plans": self.outcome_option, "reply_plans": self.outcome_reply}
        for side, rows, (name, layer) in zip(sides, picks, layers.items(), strict=True):
            is_real = rows >= 0
            options = np.array([side.pairs.first[rows[is_real]], side.pairs.second[rows[is_real]]])
            used, places = distinct(options, len(side.rows))
            pairs = np.full((*rows.shape, 2), -1)
            pairs[is_real] = places.T
            plans, decisions = side.rows.features(inputs[name], used), side.rows.decisions[used]
            tokens = trunk.rows.find(decisions, plans[:, _OCCUPANT].astype(np.int64))
            occupants, repeats = distinct(tokens, len(trunk.rows))
            stakes = ops.through(ops.take(trunk.tokens, occupants), self.outcome_stakes)
            vectors = ops.linear(ops.take(side.vectors, used), layer)
            picked.append(_Picked(pairs, plans, vectors, ops.take(stakes, repeats)))
        return picked

    def _scores(
        self, ops: Ops[Matrix], trunk: Trunk[Matrix], ours: _Picked[Matrix], theirs: _Picked[Matrix]
    ) -> Matrix:
        """Returns a score for every pair and reply of each decision, leaving out the padding."""
        decision, pair, reply = _exchanges(ours, theirs)
        outcomes = play_turns(ours.plans, ours.pairs, theirs.plans, theirs.pairs)
        by_slot = outcomes[decision, pair, :, :, reply].transpose(1, 2, 0).copy()
        options = np.concatenate([ours.pairs[decision, pair], theirs.pairs[decision, reply]], 1).T
        effects = []
        for side, rows, amounts in zip((ours, ours, theirs, theirs), options, by_slot, strict=True):
            vectors, stakes = (ops.reshape(each, OUTCOME_WIDTH) for each in side[2:])
            effects += [
                Lookup(vectors, 3 * rows),
                *(Lookup(vectors, 3 * rows + 1 + n, weights=amounts[n]) for n in (0, 1)),
                *(Lookup(stakes, 2 * rows + n, weights=amounts[2 + n]) for n in (0, 1)),
            ]
        context = ops.take(ops.linear(trunk.summary, self.outcome_situation), decision)
        hidden = ops.add(context, *effects, activate=True)
        return ops.linear(ops.linear(hidden, self.outcome_hidden, activate=True), self.outcome_out)

    def _table(
        self, ops: Ops[Any], trunk: Trunk[Any], ours: _Picked[Any], theirs: _Picked[Any]
    ) -> Floats:
        """The scores as [batch, pairs, replies]."""
        table = np.zeros((len(ours.pairs), *self._lengths), np.float32)
        if not isinstance(ops, CompiledOps):
            scores = ops.array(self._scores(ops, trunk, ours, theirs))
            table[_exchanges(ours, theirs)] = scores[:, 0]
            return table
        score_outcomes(
            table,
            play_turns(ours.plans, ours.pairs, theirs.plans, theirs.pairs),
            (ours.pairs, theirs.pairs),
            (ops.array(ours.vectors), ops.array(theirs.vectors)),
            (ops.array(ours.stakes), ops.array(theirs.stakes)),
            ops.array(ops.linear(trunk.summary, self.outcome_situation)),
            (*ops.for_loop(self.outcome_hidden), ops.for_loop(self.outcome_out)[0].ravel()),
            np.empty((REPLY_SHORTLIST, OUTCOME_WIDTH), np.float32),
        )
        return table


def _exchanges(ours: _Picked[Matrix], theirs: _Picked[Matrix]) -> tuple[Indices, ...]:
    """Returns the decision, pair and reply indices of every combination that is not padding."""
    are_real = (ours.pairs[:, :, None, 0] >= 0) & (theirs.pairs[:, None, :, 0] >= 0)
    return tuple(np.ascontiguousarray(are_real.nonzero()))


def _beside(tensor: Tensor, values: NDArray[Any]) -> Tensor:
    return torch.as_tensor(values, device=tensor.device)

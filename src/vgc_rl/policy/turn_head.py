"""Improves a policy's likeliest pairs, by setting each against the foe's likeliest replies.

One part predicts the foe's reply. The turn model works out what each pair and reply would come to,
and the other part scores that, as an advantage. Both learn from what happened in real battles,
which says far more than a reward does.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from vgc_rl.actor_critic import Loss, Observations
from vgc_rl.encoder import columns
from vgc_rl.encoder.replies import FIRST_SWITCH, OTHER, REPLIES
from vgc_rl.policy.layers import ILLEGAL, Activation, padded, perceptron, row_numbers
from vgc_rl.policy.network import MOVE_SIZE, Policy
from vgc_rl.policy.turn_model import play_turn

SHORTLIST = 16
"""Of our pairs, and of the foe's."""
OUTCOME_WIDTH = 32
REPLY_RANK = 8
REPLY_WEIGHT, OUTCOME_WEIGHT = 0.2, 0.5
"""Of the two parts' losses."""
FIRST_TRUST = (15.0, 2.0)
"""The logits that a unit of advantage adds to our choice, and to the foe's. Both are learned."""

_OCCUPANT = columns.PLAN_PLACES["occupant"]


class TurnInputs(NamedTuple):
    """What the rest of the network made of some choices of moves."""

    observations: Observations
    tokens: Tensor
    summary: Tensor
    moves: Tensor
    options: Tensor
    """[offered options, width]"""
    option_rows: Tensor
    """[batch, 60]: each option's row there."""
    logits: Tensor
    """[batch, 900]"""


class _Side(NamedTuple):
    """One side's options."""

    plans: Tensor
    """[batch, both slots' options, columns]"""
    rows: Tensor
    """The row of `vectors` for each of those. Most are padding, which has no row of its own."""
    vectors: Tensor
    """What each adds to the scorer's hidden layer: always, if it lands, if its user also lives."""


class _Chosen(NamedTuple):
    """Some pairs of one side's options: [batch, pairs, slot, ...]."""

    plans: Tensor
    vectors: Tensor


class TurnHead(nn.Module):
    same_switch: Tensor

    def __init__(self, width: int, activation: Activation) -> None:
        super().__init__()
        self.activation = activation()
        # The scorer's layers are so large that allocating them again costs more than filling them.
        self.in_place = nn.ReLU(inplace=True) if activation is nn.ReLU else self.activation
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
        clashes = torch.zeros(REPLIES).index_fill(0, torch.arange(FIRST_SWITCH, OTHER), ILLEGAL)
        self.register_buffer("same_switch", clashes.diag(), persistent=False)

    def forward(self, inputs: TurnInputs, is_update: bool) -> Policy:
        """A batch of PPO's brings back the notes that were made in play, with what happened.

        Working the gains out anew would count the scorer's learning in PPO's ratios, where it
        dwarfs the policy's own steps.
        """
        seen, act = inputs.observations, self.activation
        reply_logits, theirs = self._predict_reply(inputs)
        ours = _Side(seen["plans"], inputs.option_rows, self.outcome_option(act(inputs.options)))
        stakes = self.outcome_stakes(inputs.tokens)
        context = self.outcome_situation(inputs.summary)
        trust = self.log_trust.exp()

        def score(pairs: Tensor, replies: Tensor) -> Tensor:
            chosen = _chosen(ours, pairs, stakes), _chosen(theirs, replies, stakes)
            return self._advantages(*chosen, context)

        def tilted(logits: Tensor, side: int, notes: Observations) -> Tensor:
            places, gains = notes["shortlists"][:, side], notes["gains"][:, side]
            return logits.scatter_add(1, places, trust[side] * gains)

        if not is_update:
            notes = _look_ahead(inputs.logits, reply_logits, score, trust)
            return Policy(tilted(inputs.logits, 0, notes), notes, {})
        reply = seen["reply"][:, 0] * REPLIES + seen["reply"][:, 1]
        reply_loss = functional.cross_entropy(
            tilted(reply_logits, 1, seen), reply, reduction="none"
        )
        scored = score(seen["action"][:, None], reply[:, None]).flatten()
        losses = {
            "reply_loss": Loss(reply_loss, REPLY_WEIGHT),
            "outcome_loss": Loss((scored - seen["advantage"]).square(), OUTCOME_WEIGHT),
        }
        return Policy(tilted(inputs.logits, 0, seen), {}, losses)

    def _predict_reply(self, inputs: TurnInputs) -> tuple[Tensor, _Side]:
        """Logits [batch, 225] over the foe's pairs, and its replies."""
        features, tokens = inputs.observations["replies"], inputs.tokens
        is_listed = features.any(2)
        rows = is_listed.flatten().nonzero()[:, 0]
        decision = rows // (2 * REPLIES)
        user, target, move = inputs.observations["reply_ids"].flatten(0, 1)[rows].long().unbind(1)
        roles = self.reply_roles(tokens).view(-1, tokens.shape[2])
        first_token = decision * tokens.shape[1]
        hidden = self.activation(
            self.reply_in(features.flatten(0, 1).index_select(0, rows).float())
            + roles.index_select(0, 2 * (first_token + user))
            + roles.index_select(0, 2 * (first_token + target) + 1)
            + self.reply_move(inputs.moves).index_select(0, move)
            + self.reply_situation(inputs.summary).index_select(0, decision)
        )
        scores = padded(self.reply_out(hidden), rows, is_listed.shape)
        own = scores[..., 0].masked_fill(~is_listed, ILLEGAL)
        first, second = scores[..., 1:].unflatten(2, (2, -1)).chunk(2, dim=1)
        sums = own[:, :REPLIES, None] + own[:, None, REPLIES:] + self.same_switch
        logits = torch.baddbmm(sums, first.flatten(2), second.flip(2).flatten(2).mT)
        plans, numbers = inputs.observations["reply_plans"], row_numbers(rows, is_listed.shape)
        return logits.flatten(1), _Side(plans, numbers, self.outcome_reply(hidden))

    def _advantages(self, ours: _Chosen, theirs: _Chosen, context: Tensor) -> Tensor:
        """[batch, pairs, replies]"""
        outcomes = play_turn(ours.plans, theirs.plans)
        hidden = _effects(ours.vectors, outcomes[0].transpose(2, 3))
        hidden += _effects(theirs.vectors, outcomes[1]).transpose(1, 2)
        hidden += context[:, None, None]
        hidden = self.in_place(self.outcome_hidden(self.in_place(hidden)))
        advantages: Tensor = self.outcome_out(hidden)
        return advantages[..., 0]


@torch.no_grad()
def _look_ahead(
    logits: Tensor, reply_logits: Tensor, score: Callable[[Tensor, Tensor], Tensor], trust: Tensor
) -> dict[str, Tensor]:
    """Each side's likeliest pairs, and what each gains it: both [batch, side, SHORTLIST]."""
    priors, pairs = logits.topk(SHORTLIST)
    forecast, replies = reply_logits.topk(SHORTLIST)
    table = score(pairs, replies)
    # The foe foresees our answer to its habits, and we answer that.
    answer = (priors + trust[0] * _expected(table, forecast)).softmax(1)
    their_gains = -(answer[:, None] @ table)[:, 0]
    our_gains = _expected(table, forecast + trust[1] * their_gains)
    gains = _over_average(our_gains, priors), _over_average(their_gains, forecast)
    return {"shortlists": torch.stack([pairs, replies], 1), "gains": torch.stack(gains, 1)}


def _chosen(side: _Side, pairs: Tensor, stakes: Tensor) -> _Chosen:
    """The vectors gain two, from whoever then stands in the slot: for its HP, and for its life."""
    each = side.plans.shape[1] // 2
    places = torch.stack([pairs // each, each + pairs % each], dim=2)
    plans = _select(side.plans, places).float()
    own = functional.embedding(_select(side.rows, places), side.vectors)
    vectors = torch.cat([own, _select(stakes, plans[..., _OCCUPANT].long())], dim=3)
    return _Chosen(plans, vectors.unflatten(3, (-1, OUTCOME_WIDTH)))


def _select(table: Tensor, places: Tensor) -> Tensor:
    starts = torch.arange(len(table), device=table.device)[:, None, None] * table.shape[1]
    rows = table.flatten(0, 1).index_select(0, (starts + places).flatten())
    return torch.unflatten(rows, 0, places.shape)


def _effects(vectors: Tensor, outcomes: Tensor) -> Tensor:
    """[batch, own, other, OUTCOME_WIDTH], from outcomes [slot, kind, other, own, batch]."""
    always = vectors[:, :, :, 0].sum(2)
    weights = outcomes.flatten(0, 1).permute(3, 2, 1, 0).contiguous()
    return (weights @ vectors[:, :, :, 1:].flatten(2, 3)).add_(always[:, :, None])


def _expected(table: Tensor, reply_logits: Tensor) -> Tensor:
    return (table @ reply_logits.softmax(1)[..., None])[..., 0]


def _over_average(gains: Tensor, logits: Tensor) -> Tensor:
    """So that a pair which is not on the shortlist is taken to be an average one."""
    return gains - (logits.softmax(1) * gains).sum(1, keepdim=True)

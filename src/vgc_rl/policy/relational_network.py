"""The network of a clone. Exchanging a side's two slots changes none of its outputs.

Before attention, each Pokémon reads its matchup with each opposing one. An option is scored from
its features, its user, its target, its move, the summary, and what it does to each foe. A pair's
score adds to its two options' how they go together, and any knock-out that takes both.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from vgc_rl.actor_critic import Observations
from vgc_rl.battle.choices import MAX_OPTIONS
from vgc_rl.encoder import columns
from vgc_rl.encoder.tokens import NOBODY, TEAM
from vgc_rl.policy.architecture import Architecture
from vgc_rl.policy.network import PolicyNetwork, absent_tokens, offered_rows
from vgc_rl.rules.damage import ROLL_SPREAD
from vgc_rl.showdown.dex import Dex

POOLS = 5
PAIR_RANK = 8
SAME_FOE_RANK = 4

_BY_FOE = [
    columns.OPTION.index(f"{name}_{foe}") for name in ("deals", "ko", "at_foe") for foe in (0, 1)
]
_BY_SLOT = [*_BY_FOE, columns.OPTION.index("second_slot"), columns.OPTION.index("at_empty")]
_RIVAL_WEIGHTS = [
    columns.MATCHUP.index(name) for name in ("chance", "theirs_active", "chance", "ours_active")
]
_PREVIEW = columns.FIELD.index("preview")


class RelationalNetwork(PolicyNetwork):
    involves: Tensor
    is_slotless: Tensor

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

        one_each = torch.eye(TEAM)
        involves = torch.stack([one_each.repeat_interleave(TEAM, 1), one_each.repeat(1, TEAM)])
        self.register_buffer("involves", involves, persistent=False)  # [side, member, matchup]
        is_slotless = torch.ones(len(columns.OPTION)).index_fill(0, torch.tensor(_BY_SLOT), 0)
        self.register_buffer("is_slotless", is_slotless, persistent=False)

    def last_policy_layers(self) -> list[nn.Module]:
        return [self.option_out, self.option_stakes]

    def trunk(self, batch: Observations, moves: Tensor) -> tuple[Tensor, Tensor]:
        absent, tokens = absent_tokens(batch), self.embed(batch, moves)
        tokens = self.attend(tokens + self._read_matchups(batch, tokens), absent)
        # One product sums each side's Pokémon on the field and off it, and picks out the field.
        on_field = torch.zeros_like(absent).scatter(1, batch["active"].long(), True)
        groups = torch.stack([on_field, ~(on_field | absent)], dim=1) / 2
        weights = tokens.new_zeros(len(tokens), POOLS, NOBODY + 1)
        weights[:, 0:2, :TEAM] = groups[..., :TEAM]
        weights[:, 2:4, TEAM:NOBODY] = groups[..., TEAM:NOBODY]
        weights[:, 4, NOBODY] = 1
        return tokens, self.activation(self.summary_in((weights @ tokens).flatten(1)))

    def _read_matchups(self, batch: Observations, tokens: Tensor) -> Tensor:
        """What each token learns from all its rivals, and from those on the field."""
        size, features = len(tokens), batch["matchups"].float()
        ours, theirs, field = self.matchup_norm(tokens).split(TEAM, dim=1)
        matchups = self.activation(
            self.matchup_in(features)
            + self.matchup_ours(ours)[:, :, None]
            + self.matchup_theirs(theirs)[:, None]
        )
        weights = features.flatten(1, 2)[..., _RIVAL_WEIGHTS].mT.reshape(size, 2, 1, 2, -1) / 2
        sums = (weights * self.involves[:, :, None]).flatten(1, 3) @ matchups.flatten(1, 2)
        ours, theirs = sums.view(size, 2, TEAM, -1).unbind(1)
        return torch.cat([self.ours_in(ours), self.theirs_in(theirs), torch.zeros_like(field)], 1)

    def score_pairs(
        self, batch: Observations, tokens: Tensor, summary: Tensor, moves: Tensor
    ) -> Tensor:
        rows = offered_rows(batch["legal"])
        return self.score_embedded(
            batch, tokens, rows, self.embed_options(batch, tokens, summary, moves, rows)
        )

    def embed_options(
        self, batch: Observations, tokens: Tensor, summary: Tensor, moves: Tensor, rows: Tensor
    ) -> Tensor:
        """[rows, width], for the offered options."""
        width, decision = tokens.shape[2], rows // (2 * MAX_OPTIONS)
        user, target, move = batch["option_ids"].flatten(0, 1)[rows].long().unbind(1)
        features = batch["options"].flatten(0, 1).index_select(0, rows).float()
        roles = torch.stack([self.as_user(tokens), self.as_target(tokens)], dim=2).view(-1, width)
        # At a preview the two Pokémon of an option are alike, so both are its users.
        is_target = batch["field"][:, _PREVIEW].eq(0).index_select(0, decision)
        first_token = decision * (NOBODY + 1)
        # Vectors for damage to each foe and for its knock-out, weighted by what the option does.
        victims = torch.cat(self.as_victim(_foes(batch, tokens)).chunk(2, dim=2), dim=1)
        own_victims = 4 * decision[:, None] + torch.arange(4, device=rows.device)
        effects = functional.embedding_bag(
            own_victims,
            victims.flatten(0, 1),
            mode="sum",
            per_sample_weights=features[:, _BY_FOE[:4]].contiguous(),
        )
        embedded: Tensor = (
            self.option_in(features * self.is_slotless)
            + roles.index_select(0, 2 * (first_token + user))
            + roles.index_select(0, 2 * (first_token + target) + is_target)
            + self.as_move(moves).index_select(0, move)
            + self.as_situation(summary).index_select(0, decision)
            + effects
        )
        return embedded

    def score_embedded(
        self, batch: Observations, tokens: Tensor, rows: Tensor, options: Tensor
    ) -> Tensor:
        deals, kos, targets = batch["options"][..., _BY_FOE].float().chunk(3, dim=2)
        scores = self.score_options(options, rows, len(tokens))
        logits = _pair_up(scores, aims=torch.maximum(targets, deals.sign()))
        joint: Tensor = self.option_stakes(_foes(batch, tokens)).mT @ _joint_knock_outs(deals, kos)
        return logits + joint.view_as(logits)


def _foes(batch: Observations, tokens: Tensor) -> Tensor:
    """Their tokens [batch, slot, width]."""
    return tokens.gather(1, batch["active"][:, 2:, None].long().expand(-1, -1, tokens.shape[2]))


def _pair_up(scores: Tensor, aims: Tensor) -> Tensor:
    """Logits [batch, 30, 30]. `aims` [batch, 60, 2] says which foes each option reaches.

    Each option offers a vector and seeks one, so the term is the same from either slot. A part of
    both vectors counts only where the two options reach the same foe.
    """
    own, vectors = scores[..., 0], scores[..., 1:].unflatten(2, (2, -1))
    always, same_foe = vectors.split([PAIR_RANK, SAME_FOE_RANK], dim=3)
    by_foe = (same_foe * aims[..., foe, None, None] for foe in (0, 1))
    first, second = torch.cat([always, *by_foe], dim=3).chunk(2, dim=1)
    sums = own[:, :MAX_OPTIONS, None] + own[:, None, MAX_OPTIONS:]
    return torch.baddbmm(sums, first.flatten(2), second.flip(2).flatten(2).mT)


def _joint_knock_outs(deals: Tensor, kos: Tensor) -> Tensor:
    """The chance [batch, 2, 900] that a pair knocks out each foe, where neither option would.

    The arguments [batch, 60, 2] are the share of its HP that an option takes, and its own chance.
    """
    first, second = (deals.mT.contiguous() / ROLL_SPREAD).chunk(2, dim=2)
    enough = (first[..., None] + (second[:, :, None] + (0.5 - 1 / ROLL_SPREAD))).clamp_(0, 1)
    first, second = (deals.sign() * (1 - kos)).mT.contiguous().chunk(2, dim=2)
    return enough.mul_(first[..., None]).mul_(second[:, :, None]).flatten(2)

"""The policy and value network.

Each Pokémon and the field become a token, and attention mixes them. An option is scored from its
own features, its user, its target, its move and a summary of the battle. A pair's score is the sum
of its two options' and a term for how they go together; the policy is a softmax over legal pairs.
"""

import functools
from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

from vgc_rl.battle.choices import MAX_OPTIONS
from vgc_rl.encoder.observations import Encoder
from vgc_rl.encoder.schema import schema_for
from vgc_rl.encoder.tokens import NOBODY, TEAM
from vgc_rl.policy.architecture import Architecture
from vgc_rl.policy.layers import (
    ACTIVATIONS,
    ILLEGAL,
    AttentionLayer,
    StandardisedLinear,
    perceptron,
    residual_branch,
)
from vgc_rl.showdown.dex import Dex

MOVE_SIZE = 32
PAIR_RANK = 8

NAMED_AXES = {
    "pokemon_in.weight": (1, "pokemon_columns"),
    "field_in.weight": (1, "field_columns"),
    "option_in.weight": (1, "option_columns"),
    "move_in.weight": (1, "move_columns"),
    **{
        f"{kind}_in.{moment}": (0, f"{kind}_columns")
        for kind in ("pokemon", "field", "option")
        for moment in ("mean", "variance")
    },
    "species.weight": (0, "species"),
    "items.weight": (0, "items"),
    "abilities.weight": (0, "abilities"),
    "moves.weight": (0, "moves"),
}
"""The weights that have an axis of the schema: which dimension, and which axis."""


class PolicyNetwork(nn.Module):
    policy_head = ("option_", "as_")
    """How the names of its weights begin. Those of the value head begin with `value_head`."""

    def __init__(self, dex: Dex, architecture: Architecture) -> None:
        super().__init__()
        self.dex, self.architecture = dex, architecture
        size = {axis: len(names) for axis, names in schema_for(dex).items()}
        width = architecture.width
        summary, activation = 4 * width, ACTIVATIONS[architecture.activation]
        first_layer, *deeper_layers = architecture.policy_layers or (width,)
        features_in = StandardisedLinear if architecture.standardise_observations else nn.Linear
        self.activation = activation()

        self.species = _blank_embedding(size["species"], width)
        self.items = _blank_embedding(size["items"], width)
        self.abilities = _blank_embedding(size["abilities"], width)
        self.moves = _blank_embedding(size["moves"], MOVE_SIZE)
        self.move_in = nn.Linear(size["move_columns"], MOVE_SIZE, bias=False)
        self.moveset_in = nn.Linear(MOVE_SIZE, width, bias=False)
        self.pokemon_in = features_in(size["pokemon_columns"], width)
        self.field_in = features_in(size["field_columns"], width)
        self.token_block = residual_branch(width, width, activation)
        self.attention = nn.ModuleList(
            AttentionLayer(width, activation) for _ in range(architecture.attention_layers)
        )
        self.token_norm = nn.LayerNorm(width)
        self.summary_in = nn.Linear(7 * width, summary)

        self.option_in = features_in(size["option_columns"], width)
        self.as_user = nn.Linear(width, width, bias=False)
        self.as_target = nn.Linear(width, width, bias=False)
        self.as_move = nn.Linear(MOVE_SIZE, width, bias=False)
        self.as_situation = nn.Linear(summary, 2 * width, bias=False)
        self.option_hidden = nn.Linear(width, first_layer)
        self.option_deeper = perceptron([first_layer, *deeper_layers], activation)
        self.option_out = nn.Linear([first_layer, *deeper_layers][-1], 1 + 2 * PAIR_RANK)
        value_layers = architecture.value_layers or (width,)
        self.value_head = perceptron([summary, *value_layers], activation)
        self.value_head.append(nn.Linear(value_layers[-1], 1))
        if architecture.extra_columns:
            self.extra_in = features_in(len(architecture.extra_columns), width)
        # The features say most of what matters, so they start louder than the tokens.
        nn.init.normal_(self.option_in.weight, std=0.5)

    def forward(self, batch: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
        """Logits [batch, 900] over the pairs, and values [batch]."""
        moves = self._move_vectors()
        tokens, summary = self.trunk(batch, moves)
        # Whatever the trunk's precision, PPO's probability ratios need the heads' in full.
        with torch.autocast(moves.device.type, enabled=False):
            tokens, summary, moves = tokens.float(), summary.float(), moves.float()
            return self._score_pairs(batch, tokens, summary, moves), self.value_head(summary)[:, 0]

    def value(self, batch: Mapping[str, Tensor]) -> Tensor:
        values: Tensor = self.value_head(self.trunk(batch, self._move_vectors())[1])
        return values[:, 0]

    def compile_trunk(self) -> None:
        """The policy head is left out: its shapes depend on the data."""
        self.trunk = torch.compile(self.trunk, dynamic=True)  # type: ignore[method-assign]

    @torch.no_grad()
    def rescale(self, hidden: float, policy: float, value: float) -> None:
        scales = {self.option_out: policy, self.value_head[-1]: value}
        for layer in self.modules():
            if isinstance(layer, nn.Linear):
                for parameter in layer.parameters():
                    parameter.mul_(scales.get(layer, hidden))

    def observe(self, batch: Mapping[str, Tensor]) -> None:
        """Bring the features' running means and variances up to date, if they are kept."""
        if not self.architecture.standardise_observations:
            return
        legal = batch["legal"]
        rows = {
            "pokemon_in": batch["pokemon"][batch["pokemon_ids"][..., 0] != 0],
            "field_in": batch["field"],
            "option_in": batch["options"][torch.cat([legal.any(2), legal.any(1)], dim=1)],
            "extra_in": batch.get("extra"),
        }
        for name, layer in self.named_children():
            if isinstance(layer, StandardisedLinear) and (seen := rows[name]) is not None:
                layer.observe(seen)

    def trunk(self, batch: Mapping[str, Tensor], moves: Tensor) -> tuple[Tensor, Tensor]:
        """What the heads share: tokens [batch, 13, width], and a summary [batch, 4 * width]."""
        ids = batch["pokemon_ids"].long()
        movesets = functional.embedding_bag(ids[..., 3:].flatten(0, 1), moves, mode="sum")
        pokemon = (
            self.pokemon_in(batch["pokemon"].float())
            + self.species(ids[..., 0])
            + self.items(ids[..., 1])
            + self.abilities(ids[..., 2])
            + self.moveset_in(movesets).view(len(ids), NOBODY, -1)
        )
        # The field's token sits at NOBODY, where it also fills empty slots and absent targets.
        field = self.field_in(batch["field"].float())
        if self.architecture.extra_columns:
            field = field + self.extra_in(batch["extra"])
        tokens = torch.cat([pokemon, field[:, None]], dim=1)
        tokens = tokens + self.token_block(tokens)
        absent = functional.pad(ids[..., 0] == 0, (0, 1))
        for layer in self.attention:
            tokens = layer(tokens, absent)
        tokens = self.token_norm(tokens)

        # One product picks out the four slots, the sum of each team, and the field.
        weights = tokens.new_zeros(len(ids), 7, NOBODY + 1)
        weights[:, :4].scatter_(2, batch["active"].long()[..., None], 1.0)
        weights[:, 4, :TEAM] = ~absent[:, :TEAM] / 4
        weights[:, 5, TEAM:NOBODY] = ~absent[:, TEAM:NOBODY] / 4
        weights[:, 6, NOBODY] = 1
        return tokens, self.activation(self.summary_in((weights @ tokens).flatten(1)))

    def _move_vectors(self) -> Tensor:
        described: Tensor = self.move_in(_move_table(self.dex, self.moves.weight.device))
        return self.moves.weight + described

    def _score_pairs(
        self, batch: Mapping[str, Tensor], tokens: Tensor, summary: Tensor, moves: Tensor
    ) -> Tensor:
        legal = batch["legal"]
        # Most of the 60 rows are padding, so only the offered ones go through the layers.
        pairs = legal.view(torch.uint8)  # Far quicker to reduce than booleans.
        rows = torch.cat([pairs.amax(2), pairs.amax(1)], dim=1).flatten().nonzero()[:, 0]
        user, target, move = batch["option_ids"].flatten(0, 1)[rows].long().unbind(1)
        first_token = rows // (2 * MAX_OPTIONS) * (NOBODY + 1)
        situations = self.as_situation(summary).view(2 * len(legal), -1)
        hidden = self.activation(
            self.option_in(batch["options"].flatten(0, 1).index_select(0, rows).float())
            + self.as_user(tokens).flatten(0, 1).index_select(0, first_token + user)
            + self.as_target(tokens).flatten(0, 1).index_select(0, first_token + target)
            + self.as_move(moves).index_select(0, move)
            + situations.index_select(0, rows // MAX_OPTIONS)
        )
        scored = self.option_out(self.option_deeper(self.activation(self.option_hidden(hidden))))
        padded = scored.new_zeros(len(legal) * 2 * MAX_OPTIONS, scored.shape[1])
        first, second = (
            padded.index_copy(0, rows, scored).view(len(legal), 2, MAX_OPTIONS, -1).unbind(1)
        )
        # Each option offers a vector and seeks one, so the term is the same from either slot.
        together = first[..., 1:] @ second[..., 1:].roll(PAIR_RANK, -1).transpose(1, 2)
        logits: Tensor = first[:, :, None, 0] + second[:, None, :, 0] + together
        return logits.masked_fill(~legal, ILLEGAL).flatten(1)


@functools.cache
def _move_table(dex: Dex, device: torch.device) -> Tensor:
    with torch.inference_mode(False):
        return torch.from_numpy(Encoder(dex).move_table()).float().to(device)


def _blank_embedding(rows: int, size: int) -> nn.Embedding:
    """Starts at zero, so that an id never trained on leaves its properties to speak for it."""
    return nn.Embedding.from_pretrained(torch.zeros(rows, size), freeze=False)  # type: ignore[no-any-return]

"""What all policy and value networks share.

Each Pokémon and the field become a token. A subclass mixes the tokens into a summary of the
battle, from which the value follows, and scores each pair of options. The policy is a softmax over
the legal pairs.
"""

import functools
from abc import abstractmethod
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from vgc_rl.actor_critic import Acting, ActorCritic, Evaluation, Loss, Observations, ParameterGroup
from vgc_rl.battle.choices import MAX_OPTIONS
from vgc_rl.config import Config
from vgc_rl.encoder.observations import Encoder
from vgc_rl.encoder.schema import schema_for
from vgc_rl.encoder.tokens import NOBODY
from vgc_rl.policy.architecture import Architecture
from vgc_rl.policy.layers import (
    ACTIVATIONS,
    ILLEGAL,
    AttentionLayer,
    StandardisedLinear,
    padded,
    perceptron,
    residual_branch,
)
from vgc_rl.showdown.dex import Dex

MOVE_SIZE = 32

NAMED_AXES = {
    "pokemon_in.weight": (1, "pokemon_columns"),
    "field_in.weight": (1, "field_columns"),
    "option_in.weight": (1, "option_columns"),
    "matchup_in.weight": (1, "matchup_columns"),
    "turn_head.reply_in.weight": (1, "reply_columns"),
    "move_in.weight": (1, "move_columns"),
    **{
        f"{kind}_in.{moment}": (0, f"{kind}_columns")
        for kind in ("pokemon", "field", "option", "matchup")
        for moment in ("mean", "variance")
    },
    "species.weight": (0, "species"),
    "items.weight": (0, "items"),
    "abilities.weight": (0, "abilities"),
    "moves.weight": (0, "moves"),
}
"""The weights that have an axis of the schema: which dimension, and which axis."""


class Policy(NamedTuple):
    logits: Tensor
    """[batch, 900], over the pairs."""
    notes: dict[str, Tensor]
    """What was worked out in play, and must be kept with the observations for an update."""
    losses: dict[str, Loss]
    """Only in an update."""


class PolicyNetwork(ActorCritic):
    def __init__(self, dex: Dex, architecture: Architecture, pools: int, scores: int) -> None:
        """The summary is made of `pools` sums of tokens, and an option gets `scores` numbers."""
        super().__init__()
        self.dex, self.architecture = dex, architecture
        size = {axis: len(names) for axis, names in schema_for(dex).items()}
        width = architecture.width
        summary, activation = 4 * width, ACTIVATIONS[architecture.activation]
        first_layer, *deeper_layers = architecture.policy_layers or (width,)
        self.activation = activation()

        self.species = _blank_embedding(size["species"], width)
        self.items = _blank_embedding(size["items"], width)
        self.abilities = _blank_embedding(size["abilities"], width)
        self.moves = _blank_embedding(size["moves"], MOVE_SIZE)
        self.move_in = nn.Linear(size["move_columns"], MOVE_SIZE, bias=False)
        self.moveset_in = nn.Linear(MOVE_SIZE, width, bias=False)
        self.pokemon_in = self.features_in(size["pokemon_columns"])
        self.field_in = self.features_in(size["field_columns"])
        self.token_block = residual_branch(width, width, activation)
        self.attention = nn.ModuleList(
            AttentionLayer(width, activation) for _ in range(architecture.attention_layers)
        )
        self.token_norm = nn.LayerNorm(width)
        self.summary_in = nn.Linear(pools * width, summary)

        self.option_in = self.features_in(size["option_columns"])
        self.as_user = nn.Linear(width, width, bias=False)
        self.as_target = nn.Linear(width, width, bias=False)
        self.as_move = nn.Linear(MOVE_SIZE, width, bias=False)
        self.option_hidden = nn.Linear(width, first_layer)
        self.option_deeper = perceptron([first_layer, *deeper_layers], activation)
        self.option_out = nn.Linear([first_layer, *deeper_layers][-1], scores)
        value_layers = architecture.value_layers or (width,)
        self.value_head = perceptron([summary, *value_layers], activation)
        self.value_head.append(nn.Linear(value_layers[-1], 1))
        if architecture.extra_columns:
            self.extra_in = self.features_in(len(architecture.extra_columns))
        # The features say most of what matters, so they start louder than the tokens.
        nn.init.normal_(self.option_in.weight, std=0.5)

    def forward(self, batch: Observations) -> tuple[Tensor, Tensor]:
        """Logits [batch, 900] over the pairs, and values [batch]."""
        return self.act(batch)[:2]

    def act(self, observations: Observations) -> Acting:
        policy, values = self._policy_and_values(observations, is_update=False)
        return Acting(policy.logits, values, policy.notes)

    def evaluate_actions(self, batch: Observations, config: Config) -> Evaluation:
        policy, values = self._policy_and_values(batch, is_update=True)
        # Where a battle is decided, every choice has the same advantage. Without this loss, the
        # entropy bonus would make play there random.
        expected = (policy.logits.softmax(1) * blunder_counts(batch)).sum(1)
        losses = {"blunders": Loss(expected, config.blunder_coef)} | policy.losses
        return Evaluation.of(policy.logits, batch["action"], values, losses)

    def parameter_groups(self) -> list[ParameterGroup]:
        policy: set[Tensor] = {
            weight
            for name, weight in self.named_parameters()
            if name.startswith(("option_", "as_"))
        }
        everything: set[Tensor] = set(self.parameters())
        value: set[Tensor] = set(self.value_head.parameters())
        return [
            ParameterGroup(everything - policy - value, "shared"),
            ParameterGroup(policy, "policy"),
            ParameterGroup(value, "value"),
        ]

    def _policy_and_values(self, batch: Observations, is_update: bool) -> tuple[Policy, Tensor]:
        moves = self._move_vectors()
        tokens, summary = self.trunk(batch, moves)
        # Whatever the trunk's precision, PPO's probability ratios need the heads' in full.
        with torch.autocast(moves.device.type, enabled=False):
            tokens, summary, moves = tokens.float(), summary.float(), moves.float()
            policy = self.policy(batch, tokens, summary, moves, is_update)
            return policy, self.value_head(summary)[:, 0]

    def policy(
        self, batch: Observations, tokens: Tensor, summary: Tensor, moves: Tensor, is_update: bool
    ) -> Policy:
        return Policy(masked(self.score_pairs(batch, tokens, summary, moves), batch), {}, {})

    def value(self, batch: Observations) -> Tensor:
        values: Tensor = self.value_head(self.trunk(batch, self._move_vectors())[1])
        return values[:, 0]

    @abstractmethod
    def trunk(self, batch: Observations, moves: Tensor) -> tuple[Tensor, Tensor]:
        """What the heads share: tokens [batch, 13, width], and a summary [batch, 4 * width]."""

    @abstractmethod
    def score_pairs(
        self, batch: Observations, tokens: Tensor, summary: Tensor, moves: Tensor
    ) -> Tensor:
        """Logits [batch, 30, 30], legal or not."""

    def compile_trunk(self) -> None:
        """The policy head is left out: its shapes depend on the data."""
        self.trunk = torch.compile(self.trunk, dynamic=True)  # type: ignore[method-assign]

    @torch.no_grad()
    def rescale(self, hidden: float, policy: float, value: float) -> None:
        scales = dict.fromkeys(self.last_policy_layers(), policy) | {self.value_head[-1]: value}
        for layer in self.modules():
            if isinstance(layer, nn.Linear):
                for parameter in layer.parameters():
                    parameter.mul_(scales.get(layer, hidden))

    def last_policy_layers(self) -> list[nn.Module]:
        return [self.option_out]

    def observe(self, batch: Observations) -> None:
        """Bring the features' running means and variances up to date, if they are kept."""
        if not self.architecture.standardise_observations:
            return
        rows = {
            "pokemon_in": batch["pokemon"][batch["pokemon_ids"][..., 0] != 0],
            "field_in": batch["field"],
            "option_in": batch["options"].flatten(0, 1)[offered_rows(batch["legal"])],
            "matchup_in": batch["matchups"][batch["matchups"].any(-1)],
            "extra_in": batch.get("extra"),
        }
        for name, layer in self.named_children():
            if isinstance(layer, StandardisedLinear) and (seen := rows[name]) is not None:
                layer.observe(seen)

    def features_in(self, columns: int) -> nn.Linear:
        layer = StandardisedLinear if self.architecture.standardise_observations else nn.Linear
        return layer(columns, self.architecture.width)

    def embed(self, batch: Observations, moves: Tensor) -> Tensor:
        """Tokens [batch, 13, width], each from its own features alone."""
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
        return tokens + self.token_block(tokens)  # type: ignore[no-any-return]

    def attend(self, tokens: Tensor, absent: Tensor) -> Tensor:
        for layer in self.attention:
            tokens = layer(tokens, absent)
        return self.token_norm(tokens)  # type: ignore[no-any-return]

    def score_options(self, inputs: Tensor, rows: Tensor, batch_size: int) -> Tensor:
        """Scores [batch, 60, scores], from the inputs [rows, width] of the offered options."""
        hidden = self.activation(self.option_hidden(self.activation(inputs)))
        scored: Tensor = self.option_out(self.option_deeper(hidden))
        return padded(scored, rows, (batch_size, 2 * MAX_OPTIONS))

    def _move_vectors(self) -> Tensor:
        described: Tensor = self.move_in(_move_table(self.dex, self.moves.weight.device))
        return self.moves.weight + described


def masked(scores: Tensor, batch: Observations) -> Tensor:
    """Logits [batch, 900], from the scores [batch, 30, 30] of all pairs."""
    return scores.masked_fill(~batch["legal"], ILLEGAL).flatten(1)


def blunder_counts(batch: Observations) -> Tensor:
    """How many of each pair's two options [batch, 900] are blunders."""
    always, if_exposed, is_exposed = batch["blunders"].float().unflatten(1, (2, -1)).unbind(3)
    # [batch, slot, that slot's option, its ally's option]
    counts: Tensor = always[..., None] + if_exposed[..., None] * is_exposed.flip(1)[:, :, None]
    return (counts[:, 0] + counts[:, 1].mT).flatten(1)


def absent_tokens(batch: Observations) -> Tensor:
    """A mask [batch, 13]."""
    return functional.pad(batch["pokemon_ids"][..., 0] == 0, (0, 1))


def offered_rows(legal: Tensor) -> Tensor:
    """Places among the batch's options, flattened. Most of a decision's 60 are padding."""
    pairs = legal.view(torch.uint8)  # Far quicker to reduce than booleans.
    return torch.cat([pairs.amax(2), pairs.amax(1)], dim=1).flatten().nonzero()[:, 0]


@functools.cache
def _move_table(dex: Dex, device: torch.device) -> Tensor:
    with torch.inference_mode(False):
        return torch.from_numpy(Encoder(dex).move_table()).float().to(device)


def _blank_embedding(rows: int, size: int) -> nn.Embedding:
    """Zero-initialised, so an unseen species or move is represented by its features alone."""
    return nn.Embedding.from_pretrained(torch.zeros(rows, size), freeze=False)  # type: ignore[no-any-return]

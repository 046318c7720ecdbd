"""The base class of the built-in networks.

Each Pokémon and the field become a token. A subclass mixes the tokens into a summary of the
battle, from which the value follows, and scores each pair of options. The policy is a softmax over
the legal pairs.
"""

import functools
from abc import abstractmethod
from typing import Any, Generic, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

from vgc_rl.actor_critic import Acting, Evaluation, Observations, ParameterGroup
from vgc_rl.config import Config
from vgc_rl.encoder.observations import Encoder
from vgc_rl.encoder.schema import schema_for
from vgc_rl.encoder.tokens import MOVES, NOBODY
from vgc_rl.kernels import Floats, Indices
from vgc_rl.policy.architecture import Architecture
from vgc_rl.policy.compiled_ops import CompiledOps, Layer, Weights
from vgc_rl.policy.layers import (
    ACTIVATIONS,
    AttentionLayer,
    StandardisedLinear,
    perceptron,
    residual_branch,
)
from vgc_rl.policy.network import Inputs, Policy, PolicyNetwork
from vgc_rl.policy.ops import Lookup, Matrix, Ops
from vgc_rl.policy.rows import Rows, distinct, offered
from vgc_rl.policy.torch_ops import TorchOps
from vgc_rl.showdown.dex import Dex

MOVE_SIZE = 32
WIDE, MANY_THREADS = 128, 4
"""From this width and thread count up, torch's parallel products replace the one-thread kernels."""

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
"""For each weight that is indexed by a schema axis: the tensor's dimension and the axis's name."""


class Trunk(NamedTuple, Generic[Matrix]):
    """The output of the shared layers, which the heads read."""

    rows: Rows
    """The tokens' rows: for each decision, the Pokémon that are present and then the field."""
    tokens: Matrix
    summary: Matrix
    """[batch, 4 * width]"""


class TokenNetwork(PolicyNetwork):
    def __init__(self, dex: Dex, architecture: Architecture, pools: int, scores: int) -> None:
        """The summary is made of `pools` sums of tokens, and an option gets `scores` numbers."""
        super().__init__(dex, architecture, schema_for(dex))
        size = {axis: len(names) for axis, names in self.schema.items()}
        width = architecture.width
        summary, activation = 4 * width, ACTIVATIONS[architecture.activation]
        first_layer, *deeper_layers = architecture.policy_layers or (width,)
        self.activation = activation()
        self._frozen: Weights | None = None
        self.uses_kernels = activation is nn.ReLU
        """Whether to use the compiled kernels on a CPU. Otherwise every operation uses torch."""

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
        # The features carry most of the signal, so they start with larger weights than the tokens.
        nn.init.normal_(self.option_in.weight, std=0.5)

    def act(self, observations: Observations) -> Acting:
        policy, values = self.act_on_arrays(_arrays(observations))
        notes = {name: torch.as_tensor(a, device=values.device) for name, a in policy.notes.items()}
        return Acting(policy.logits, values, notes)

    def act_on_arrays(self, inputs: Inputs) -> tuple[Policy, Tensor]:
        return self._policy_and_values(inputs, is_update=False)

    def evaluate(self, batch: Observations, config: Config) -> Evaluation:
        policy, values = self._policy_and_values(_arrays(batch), is_update=True)
        return Evaluation.of(policy.logits, batch["action"].to(self.device), values, policy.losses)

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

    def _policy_and_values(self, inputs: Inputs, is_update: bool) -> tuple[Policy, Tensor]:
        ops = self.ops()
        trunk = self._trunk(ops, inputs)
        # PPO's probability ratios need the heads in full precision, whatever the trunk uses.
        with ops.full_precision():
            return self.policy(ops, inputs, trunk, is_update), self._values(ops, trunk)

    def value(self, inputs: Inputs) -> Tensor:
        ops = self.ops()
        return self._values(ops, self._trunk(ops, inputs))

    @property
    def device(self) -> torch.device:
        return self.moves.weight.device

    def ops(self) -> Ops[Any]:
        """Returns the operations for one pass: compiled where possible, and otherwise torch's."""
        device = self.device
        is_shared_out = self.architecture.width >= WIDE and torch.get_num_threads() >= MANY_THREADS
        can_compile = self.uses_kernels and device.type == "cpu" and not is_shared_out
        if not can_compile or torch.is_autocast_enabled("cpu"):
            return TorchOps(self.activation, device)
        frozen = None if torch.is_grad_enabled() else self._frozen
        return CompiledOps(frozen or Weights(self._layers))

    @functools.cached_property
    def _layers(self) -> list[Layer]:
        return [layer for layer in self.modules() if isinstance(layer, Layer)]

    def freeze(self) -> Self:
        self._frozen = Weights(self._layers) if self.device.type == "cpu" else None
        return self

    def prepare(self, ops: Ops[Matrix], inputs: Inputs, rows: Rows, tokens: Matrix) -> Matrix:
        """A hook for subclasses to transform the tokens before attention."""
        return tokens

    @abstractmethod
    def pools(self, inputs: Inputs, rows: Rows, tokens: Matrix) -> list[Lookup[Matrix]]:
        """Returns lookups that sum the tokens into the summary's pools, decision by decision."""

    @abstractmethod
    def policy(
        self, ops: Ops[Matrix], inputs: Inputs, trunk: Trunk[Matrix], is_update: bool
    ) -> Policy: ...

    def compile_trunk(self) -> None:
        """Compiles only the attention layers, since the rest uses data-dependent indexing."""
        self.uses_kernels = False
        for layer in self.attention:
            layer.compile(dynamic=True)

    def as_plain_module(self) -> nn.Module:
        self.uses_kernels = False  # Kernels bypass the layers, so a user's hooks would never run.
        return self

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
        if not self.architecture.standardise_observations:
            return
        rows = {
            "pokemon_in": batch["pokemon"][batch["pokemon_ids"][..., 0] != 0],
            "field_in": batch["field"],
            "option_in": batch["options"][torch.from_numpy(offered(batch["legal"].numpy()).mask)],
            "matchup_in": batch["matchups"][batch["matchups"].any(-1)],
            "extra_in": batch.get("extra"),
        }
        for name, layer in self.named_children():
            if isinstance(layer, StandardisedLinear) and (seen := rows[name]) is not None:
                layer.observe(seen)

    def features_in(self, columns: int) -> nn.Linear:
        layer = StandardisedLinear if self.architecture.standardise_observations else nn.Linear
        return layer(columns, self.architecture.width)

    def score_options(self, ops: Ops[Matrix], vectors: Matrix) -> Matrix:
        """[options, scores]"""
        hidden = ops.linear(vectors, self.option_hidden, activate=True)
        return ops.linear(ops.through(hidden, self.option_deeper), self.option_out)

    def move_vectors(self, ops: Ops[Matrix], moves: Indices) -> tuple[Matrix, Indices]:
        """Returns the vectors of the distinct moves, and each move's row among them."""
        table = _move_table(self.dex)
        used, rows = distinct(moves, len(table))
        described = ops.linear(ops.constant(table.take(used, axis=0)), self.move_in)
        return ops.add(described, Lookup(ops.table(self.moves), used)), rows

    def _values(self, ops: Ops[Matrix], trunk: Trunk[Matrix]) -> Tensor:
        return ops.tensor(ops.through(trunk.summary, self.value_head)).view(-1)

    def _trunk(self, ops: Ops[Matrix], inputs: Inputs) -> Trunk[Matrix]:
        # The field's token sits at NOBODY, where it also fills empty slots and absent targets.
        is_present = np.ones((len(inputs["field"]), NOBODY + 1), np.bool_)
        is_present[:, :NOBODY] = inputs["pokemon_ids"][..., 0]
        rows = Rows(is_present)
        tokens = self.prepare(ops, inputs, rows, self._embed(ops, inputs, rows))
        for layer in self.attention:
            tokens = layer(ops, tokens, rows)
        tokens = ops.normalise(tokens, self.token_norm)
        width, pooled_width = self.architecture.width, self.summary_in.in_features
        empty = ops.zeros(len(is_present) * pooled_width // width, width)
        pooled = ops.reshape(ops.add(empty, *self.pools(inputs, rows, tokens)), pooled_width)
        return Trunk(rows, tokens, ops.linear(pooled, self.summary_in, activate=True))

    def _embed(self, ops: Ops[Matrix], inputs: Inputs, rows: Rows) -> Matrix:
        """Returns the initial tokens, each computed from its own features alone."""
        present = Rows(rows.mask[:, :NOBODY])
        ids, into = present.ids(inputs["pokemon_ids"]), rows.find(present.decisions, present.places)
        moves, known = self.move_vectors(ops, ids[-MOVES:])
        movesets = ops.add(ops.zeros(len(present), MOVE_SIZE), *(Lookup(moves, n) for n in known))
        own_features = [
            ops.linear(ops.constant(present.features(inputs["pokemon"])), self.pokemon_in),
            ops.linear(movesets, self.moveset_in),
        ]
        field = [ops.linear(ops.constant(inputs["field"].astype(np.float32)), self.field_in)]
        if self.architecture.extra_columns:
            field.append(ops.linear(ops.constant(inputs["extra"]), self.extra_in))
        tokens = ops.add(
            ops.zeros(len(rows), self.architecture.width),
            Lookup(ops.table(self.species), ids[0], into),
            Lookup(ops.table(self.items), ids[1], into),
            Lookup(ops.table(self.abilities), ids[2], into),
            *(Lookup(each, into=into) for each in own_features),
            *(Lookup(each, into=rows.numbers[:, NOBODY].copy()) for each in field),
        )
        return ops.add(ops.through(tokens, self.token_block), Lookup(tokens))


def _arrays(batch: Observations) -> Inputs:
    """Converts the tensors to arrays, and drops the text that a data set's batch also holds."""
    return {name: t.numpy(force=True) for name, t in batch.items() if isinstance(t, Tensor)}


@functools.cache
def _move_table(dex: Dex) -> Floats:
    return Encoder(dex).move_table().astype(np.float32)


def _blank_embedding(rows: int, size: int) -> nn.Embedding:
    """Zero-initialised, so an unseen species or move is represented by its features alone."""
    return nn.Embedding.from_pretrained(torch.zeros(rows, size), freeze=False)  # type: ignore[no-any-return]

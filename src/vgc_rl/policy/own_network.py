"""Fits a user's own `ActorCritic` into the pipeline."""

import functools
from typing import Any, get_args

import torch
from gymnasium.vector.utils import create_empty_array
from torch import Tensor, nn

from vgc_rl import plug_ins
from vgc_rl.actor_critic import (
    Acting,
    ActorCritic,
    Evaluation,
    Observations,
    ParameterGroup,
    Role,
    Widened,
)
from vgc_rl.config import Config
from vgc_rl.encoder.observations import IDS
from vgc_rl.encoder.schema import Schema, schema_for
from vgc_rl.errors import UserError
from vgc_rl.policy.architecture import Architecture
from vgc_rl.policy.network import Inputs, Policy, PolicyNetwork
from vgc_rl.showdown.dex import Dex
from vgc_rl.spaces import observation_space

_COLUMN_AXES = {
    "pokemon": "pokemon_columns",
    "field": "field_columns",
    "options": "option_columns",
    "matchups": "matchup_columns",
    "plans": "plan_columns",
    "replies": "reply_columns",
    "reply_plans": "plan_columns",
}
_ID_AXES = {
    "pokemon_ids": dict(enumerate(["species", "items", "abilities", *["moves"] * (IDS - 3)])),
    "option_ids": {2: "moves"},
    "reply_ids": {2: "moves"},
}


class OwnNetwork(PolicyNetwork):
    """Wraps a user's network. Unlike ours, its weights cannot be remapped to a later release's
    columns and ids, so it keeps its original schema and observations are translated to that."""

    def __init__(self, dex: Dex, architecture: Architecture, schema: Schema) -> None:
        super().__init__(dex, architecture, schema)
        assert architecture.network_class
        self._name, kind = architecture.network_class, plug_ins.load(architecture.network_class)
        if not (isinstance(kind, type) and issubclass(kind, ActorCritic)):
            raise UserError(f"{self._name} should be a subclass of vgc_rl.ActorCritic.")
        self._space = observation_space(schema, architecture.extra_columns)
        try:
            self.module: ActorCritic = kind(self._space)
            self._try_out()
        except Exception as error:  # The user's code may raise anything.
            raise UserError(f"{self._name} failed: {type(error).__name__}: {error}") from error

    def act(self, observations: Observations) -> Acting:
        return self.module.act(self._translated(observations))

    def act_on_arrays(self, inputs: Inputs) -> tuple[Policy, Tensor]:
        observations = {name: torch.from_numpy(inputs[name]) for name in self._space}
        logits, values, notes = self.act(observations)
        return Policy(logits, {name: n.numpy(force=True) for name, n in notes.items()}, {}), values

    def evaluate(self, batch: Observations, config: Config) -> Evaluation:
        evaluation: object = self.module.evaluate_actions(self._translated(batch), config)
        if not isinstance(evaluation, Evaluation):
            raise UserError(f"{self._name}.evaluate_actions should return an Evaluation.")
        return evaluation

    def parameter_groups(self) -> list[ParameterGroup]:
        return self.module.parameter_groups()

    def compile_trunk(self) -> None:
        self.module.compile(dynamic=True)

    def as_plain_module(self) -> nn.Module:
        return self.module

    @torch.inference_mode(False)
    @torch.enable_grad()
    def _try_out(self) -> None:
        """Runs a dummy batch, so a fault shows once, not in every battle. Sizes lazy layers too."""
        blank: Any = create_empty_array(self._space, 2)
        batch = {name: torch.from_numpy(array) for name, array in blank.items()}
        batch["legal"] = torch.ones_like(batch["legal"], dtype=torch.bool)
        if not self.module.eval().act(batch).logits.requires_grad:
            raise ValueError("its logits have no gradient, so it could not learn")
        groups = self.module.parameter_groups()
        grouped = [p for group in groups for p in group.parameters]
        if sorted(map(id, grouped)) != sorted(map(id, self.module.parameters())) or not grouped:
            raise ValueError("it needs parameters, each in exactly one of its parameter_groups")
        if not {group.role for group in groups} <= set(get_args(Role)):
            raise ValueError(f"the role of a parameter group is one of {', '.join(get_args(Role))}")
        self.module.train()

    def _translated(self, batch: Observations) -> Observations:
        translated = dict(batch)
        for name, axis in _COLUMN_AXES.items():
            if axis in self._places:
                translated[name] = batch[name][..., self._places[axis]]
        for name, axes in _ID_AXES.items():
            if changed := [(n, self._places[a]) for n, a in axes.items() if a in self._places]:
                ids = translated[name] = batch[name].to(torch.int64, copy=True)
                for column, places in changed:
                    ids[..., column] = places[ids[..., column]]
        return Widened(translated, self.device)

    @functools.cached_property
    def _places(self) -> dict[str, Tensor]:
        """An index map for each schema axis that has changed. Unknown names map to 0.

        For columns, it gives the current index of each stored column. For ids, it gives the stored
        id of each current id.
        """
        places, today = {}, schema_for(self.dex)
        for axis in (axis for axis, names in self.schema.items() if names != today[axis]):
            wanted, known = self.schema[axis], today[axis]
            if not axis.endswith("columns"):
                wanted, known = known, wanted
            place = {name: number for number, name in enumerate(known)}
            places[axis] = torch.tensor([place.get(name, 0) for name in wanted])
        return places

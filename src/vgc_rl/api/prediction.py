"""A network's actions for the observations of an environment."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from vgc_rl.agents.inference import respond
from vgc_rl.agents.neural import InferenceRequest
from vgc_rl.battle.choices import MAX_OPTIONS
from vgc_rl.encoder.observations import Arrays
from vgc_rl.encoder.schema import schema_for
from vgc_rl.errors import UserError
from vgc_rl.policy.network import PolicyNetwork
from vgc_rl.spaces import observation_space


def actions_for(
    network: PolicyNetwork, observation: Mapping[str, Any], rng: np.random.Generator | None
) -> NDArray[np.int64]:
    """Returns actions of shape [2] or [batch, 2]: sampled with `rng`, or greedy if it is None."""
    if not isinstance(observation, Mapping):
        raise UserError(
            "An observation is a dict of arrays, as `reset` and `step` give it. A batch is one "
            "such dict, whose arrays are stacked."
        )
    if "p1" in observation or "p2" in observation:
        raise UserError('Give one side\'s observation, such as observations["p1"].')
    given = observation.get("observation", observation)  # PettingZoo's are nested.
    leading = np.shape(given.get("field", ()))[:-1]
    space = observation_space(schema_for(network.dex), network.architecture.extra_columns)
    batch = _checked(space, given, leading)
    if not len(batch["legal"]):
        return np.zeros((*leading, 2), np.int64)
    if not all(weights.isfinite().all() for weights in network.parameters()):
        raise UserError("The network has weights that are not finite.")
    draws = rng.random(len(batch["legal"])) if rng else None
    actions = respond(network, InferenceRequest(batch, draws)).actions
    return np.stack(np.divmod(actions, MAX_OPTIONS), axis=-1).reshape(*leading, 2)


def _checked(space: spaces.Dict, given: Mapping[str, Any], leading: tuple[int, ...]) -> Arrays:
    batch: Arrays = {}
    for name, part in space.items():
        if name not in given:
            remedy = "with the same extra_features" if name == "extra" else "without `keys`"
            raise UserError(f"The observation has no {name!r}. Make the environment {remedy}.")
        array, shape = np.asarray(given[name]), part.shape or ()
        if array.shape != (*leading, *shape):
            raise UserError(f"{name!r} has the shape {array.shape}, not {(*leading, *shape)}.")
        if isinstance(part, spaces.Box) and not np.all((part.low <= array) & (array <= part.high)):
            raise UserError(f"{name!r} holds values outside the observation space.")
        batch[name] = array.reshape(math.prod(leading), *shape).astype(
            bool if name == "legal" else part.dtype
        )
    if not batch["legal"].any((1, 2)).all():
        raise UserError("An observation has no legal action, so no environment gave it.")
    return batch

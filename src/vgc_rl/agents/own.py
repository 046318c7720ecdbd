"""An agent that is a user's own code."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vgc_rl.agents.arrays import Observation, Observer, read_action, row_of, slot_masks
from vgc_rl.agents.seat import Chooser, JointAction, Seat
from vgc_rl.battle.view import view_of
from vgc_rl.config import Config, without_rules
from vgc_rl.errors import UserError
from vgc_rl.plug_ins import load, load_function, takes
from vgc_rl.showdown.dex import Dex


@dataclass(frozen=True, slots=True)
class Choice:
    """One legal answer to a request."""

    text: str
    """As Showdown reads it, such as `move 1 2 mega, switch 3` or `team 1234`."""
    moves: tuple[str, ...]
    """The id of each slot's move; empty where it uses none."""


@dataclass(frozen=True)
class EnvPolicy:
    """Wraps a function that plays `VGC-v0`, such as a model trained elsewhere, as an agent."""

    function: Callable[[Observation, NDArray[np.bool_]], Any]
    """Maps one observation and its `action_masks()` to an action."""
    config: Config | None = None
    """The environment's config. Needed only if it set `extra_features` or `usage`."""


def own_agent(name: str, dex: Dex) -> Chooser:
    """`name` is the `module:attribute` of a function, an `EnvPolicy`, or a poke-env `Player`."""
    if isinstance(found := load(name), EnvPolicy):
        return _EnvAgent(found, dex)
    if hasattr(found, "choose_move"):
        from vgc_rl.agents.poke_env_players import users_player

        return users_player(found, name, without_rules(dex.format))
    return _FunctionAgent(name)


class _EnvAgent:
    def __init__(self, policy: EnvPolicy, dex: Dex) -> None:
        self._decide, self._observer = policy.function, Observer(policy.config or Config(), dex)

    def choose(self, seats: Sequence[Seat]) -> list[JointAction]:
        batch, actions = self._observer.observe(seats), []
        for row, seat in enumerate(seats):
            action = self._decide(row_of(batch, row), slot_masks(seat.choices))
            actions.append(read_action(seat.choices, action).joint_action)
        return actions


class _FunctionAgent:
    def __init__(self, name: str) -> None:
        self._name, self._decide = name, load_function(name)
        if not takes(self._decide, "view", "choices", "rng"):
            raise UserError(
                f"{name} should take a view, the choices and an rng. If it takes an observation "
                "and a mask, wrap it in vgc_rl.envs.EnvPolicy."
            )

    def choose(self, seats: Sequence[Seat]) -> list[JointAction]:
        return [self._choose(seat) for seat in seats]

    def _choose(self, seat: Seat) -> JointAction:
        first, second = seat.choices.slots
        offered = {
            Choice(seat.choices.text(i, j), (first[i].move, second[j].move)): JointAction(i, j)
            for i, j in seat.choices.pairs()
        }
        chosen = self._decide(view_of(seat.state), list(offered), seat.rng)
        if not isinstance(chosen, Choice) or chosen not in offered:
            raise ValueError(f"{self._name} gave {chosen!r}, which is not among its choices")
        return offered[chosen]

"""Adapts a seat for external code that works with arrays: encodes observations, decodes actions."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vgc_rl.agents.seat import JointAction, Seat
from vgc_rl.battle.choices import GIMMICK_NUMBER, MAX_OPTIONS, PASS_NUMBER, SWITCH_NUMBER, Choices
from vgc_rl.config import Config
from vgc_rl.encoder.observations import Arrays
from vgc_rl.policy.architecture import PLANNING, RELATIONAL, Architecture
from vgc_rl.showdown.dex import Dex
from vgc_rl.teams.usage_files import usage_text

Observation: TypeAlias = dict[str, NDArray[Any]]

_PLAN_KEYS = {"plans", "replies", "reply_ids", "reply_plans"}
"""Only the turn model reads these, so they are encoded only when they are asked for."""
_WIDER = {"f": np.float32, "i": np.int64, "b": np.int8}


class Observer:
    """Produces the observations that a network trained with `config` would read."""

    def __init__(self, config: Config, dex: Dex, keys: Sequence[str] | None = None) -> None:
        """With `keys`, observations contain only those arrays."""
        shape = Architecture.of(config, usage_text(dex, config.usage))
        needs_plans = keys is None or not _PLAN_KEYS.isdisjoint(keys)
        self.architecture = replace(shape, name=PLANNING if needs_plans else RELATIONAL)
        self._keys = keys
        self._encoder = self.architecture.encoder(dex)

    def observe(self, seats: Sequence[Seat]) -> Observation:
        """Returns a batch. A seat with no pending request, as at the end, repeats its last one."""
        arrays = self._encoder.encode([(seat.state, seat.choices) for seat in seats])
        sides = [int(seat.role == "p2") for seat in seats]
        arrays["seat"] = np.eye(2)[sides]
        return widened({key: arrays[key] for key in self._keys or arrays})


def widened(arrays: Arrays) -> Observation:
    """Casts to the observation space's dtypes, and drops `blunders`, which only our loss reads."""
    kept = (name for name in arrays if name != "blunders")
    return {name: arrays[name].astype(_WIDER[arrays[name].dtype.kind]) for name in kept}


def row_of(batch: Observation, row: int) -> Observation:
    """Returns a copy of one row, so that keeping it does not keep the whole batch in memory."""
    return {name: array[row].copy() for name, array in batch.items()}


def slot_masks(choices: Choices | None) -> NDArray[np.bool_]:
    """Returns the two slots' action masks, concatenated. With no `choices`, only pass is legal."""
    mask = np.zeros((2, MAX_OPTIONS), np.bool_)
    for slot, row in enumerate(mask):
        row[[option.number for option in choices.slots[slot]] if choices else PASS_NUMBER] = True
    return mask.ravel()


class Reading(NamedTuple):
    """An action, as it will be played."""

    joint_action: JointAction
    played: NDArray[np.int64]
    illegal: Literal["", "masked", "jointly"]

    @property
    def info(self) -> dict[str, Any]:
        return {"played": self.played, "illegal": self.illegal}


def read_action(choices: Choices, action: Any) -> Reading:
    """Returns the legal pair nearest to `action`, matching the first slot before the second."""
    if isinstance(action, tuple) and len(action) == 2 and action[1] is None:
        raise ValueError("`predict` returns an action and a state. Give only the action, its [0].")
    given = np.asarray(action)
    wishes = given.tolist() if given.shape == (2,) and given.dtype.kind in "iu" else [-1]
    if not all(0 <= wish < MAX_OPTIONS for wish in wishes):
        raise ValueError(f"An action is two whole numbers below {MAX_OPTIONS}, not {action!r}.")
    first, second = ([option.number for option in options] for options in choices.slots)
    one, other = wishes
    is_offered = one in first and other in second
    if is_offered and choices.allows(first.index(one), second.index(other)):
        return Reading(JointAction(first.index(one), second.index(other)), np.array(wishes), "")
    pair = min(
        choices.pairs(),
        key=lambda pair: (_distance(first[pair[0]], one), _distance(second[pair[1]], other)),
    )
    played = np.array(divmod(choices.action_of(*pair), MAX_OPTIONS))
    return Reading(JointAction(*pair, is_offered), played, "jointly" if is_offered else "masked")


def _distance(number: int, wish: int) -> int:
    """Returns 0 if equal, 1 for the move without its gimmick, 2 for the same kind, else 3."""
    if number == wish:
        return 0
    if GIMMICK_NUMBER + number == wish < SWITCH_NUMBER:
        return 1
    return 2 if (number < SWITCH_NUMBER) == (wish < SWITCH_NUMBER) else 3

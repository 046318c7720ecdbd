"""Observations and actions as arrays. An action's number means the same in every turn."""

from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from vgc_rl.agents.seat import JointAction, Seat
from vgc_rl.battle.choices import MAX_OPTIONS, Kind, Option
from vgc_rl.encoder import columns
from vgc_rl.encoder.observations import IDS, Encoder
from vgc_rl.encoder.replies import REPLIES
from vgc_rl.encoder.schema import schema_for
from vgc_rl.encoder.tokens import NOBODY, TEAM
from vgc_rl.showdown.dex import Dex

COLUMNS = {
    "pokemon": columns.POKEMON,
    "field": columns.FIELD,
    "options": columns.OPTION,
    "matchups": columns.MATCHUP,
    "plans": columns.PLAN,
    "replies": columns.REPLY,
    "reply_plans": columns.PLAN,
}
"""The names along the last axis of those observations."""

GIMMICK, SWITCH, PASS = 12, 24, 28
_FEATURE_LIMIT = 1000.0

Observation = dict[str, NDArray[Any]]
Mask = tuple[NDArray[np.int8], NDArray[np.int8]]


class Reading(NamedTuple):
    """An action, as it will be played."""

    joint_action: JointAction
    info: dict[str, Any]


def action_space() -> spaces.MultiDiscrete:
    return spaces.MultiDiscrete([MAX_OPTIONS, MAX_OPTIONS])


def observation_space(dex: Dex) -> spaces.Dict:
    def features(*shape: int) -> spaces.Box:
        return spaces.Box(-_FEATURE_LIMIT, _FEATURE_LIMIT, shape, np.float32)

    def ids(*shape: int) -> spaces.Box:
        return spaces.Box(0, max(map(len, schema_for(dex).values())), shape, np.int64)

    return spaces.Dict(
        pokemon=features(NOBODY, len(columns.POKEMON)),
        pokemon_ids=ids(NOBODY, IDS),
        field=features(len(columns.FIELD)),
        active=ids(4),
        options=features(2 * MAX_OPTIONS, len(columns.OPTION)),
        option_ids=ids(2 * MAX_OPTIONS, 3),
        matchups=features(TEAM, TEAM, len(columns.MATCHUP)),
        plans=features(2 * MAX_OPTIONS, len(columns.PLAN)),
        replies=features(2 * REPLIES, len(columns.REPLY)),
        reply_ids=ids(2 * REPLIES, 3),
        reply_plans=features(2 * REPLIES, len(columns.PLAN)),
        seat=spaces.Box(0, 1, (2,), np.float32),
    )


class Translator:
    """Between one seat's requests and the spaces."""

    def __init__(self, dex: Dex) -> None:
        self._encoder = Encoder(dex)
        self._latest: Observation = {}

    def observe(self, seat: Seat) -> Observation:
        """While a seat has no request, as at the end, it sees its latest one again."""
        if seat.steps[-1].request:
            arrays = self._encoder.encode([(seat.state, seat.choices)])
            seen: Observation = {
                name: array[0]
                for name, array in arrays.items()
                if name not in ("legal", "blunders")
            }
            places = [
                (slot * MAX_OPTIONS + index, slot * MAX_OPTIONS + number)
                for slot, numbers in enumerate(_numbers(seat))
                for index, number in enumerate(numbers)
            ]
            source, destination = np.transpose(places)
            for name in ("options", "option_ids", "plans"):
                listed, seen[name] = seen[name], np.zeros_like(seen[name])
                seen[name][destination] = listed[source]
            self._latest = seen | {"seat": np.eye(2)[int(seat.role == "p2")]}
        return {
            name: array.astype(np.float32 if array.dtype.kind == "f" else np.int64)
            for name, array in self._latest.items()
        }


def mask_of(seat: Seat, is_asked: bool) -> Mask:
    mask = np.zeros((2, MAX_OPTIONS), np.int8)
    for slot, numbers in enumerate(_numbers(seat) if is_asked else ([PASS], [PASS])):
        mask[slot, numbers] = 1
    return mask[0], mask[1]


def read_action(seat: Seat, action: Any) -> Reading:
    """The nearest legal pair, which keeps the first slot's wish before the second's."""
    if np.shape(action) != (2,) or not action_space().contains(np.asarray(action)):
        raise ValueError(f"An action is two whole numbers below {MAX_OPTIONS}, not {action!r}.")
    wishes, numbers = [int(number) for number in action], _numbers(seat)

    def distance(pair: tuple[int, int]) -> list[int]:
        return [_distance(numbers[slot][index], wishes[slot]) for slot, index in enumerate(pair)]

    pair = min(seat.choices.pairs(), key=distance)
    played = [numbers[slot][index] for slot, index in enumerate(pair)]
    is_masked = any(wish not in offered for wish, offered in zip(wishes, numbers, strict=True))
    illegal = "masked" if is_masked else "jointly" if played != wishes else ""
    return Reading(JointAction(*pair), {"played": np.array(played), "illegal": illegal})


def _distance(number: int, wish: int) -> int:
    """The same action; the same move without the gimmick; the same kind of action; any other."""
    likenesses = (
        number == wish,
        GIMMICK + number == wish < SWITCH,
        (number < SWITCH) == (wish < SWITCH),
    )
    return [*likenesses, True].index(True)


def _numbers(seat: Seat) -> list[list[int]]:
    return [
        [_number(option, slot, index) for index, option in enumerate(options)]
        for slot, options in enumerate(seat.choices.slots)
    ]


def _number(option: Option, slot: int, index: int) -> int:
    if option.kind is Kind.MOVE:
        # A move that may be aimed at its user, or at nobody, is never aimed at the first foe.
        move, aim = int(option.text.split()[1]) - 1, {2: 1, slot - 2: 2}.get(option.target, 0)
        return GIMMICK * option.gimmick + 3 * move + aim
    if option.kind is Kind.SWITCH:
        return SWITCH + option.members[0]
    return PASS if option.kind is Kind.PASS else index

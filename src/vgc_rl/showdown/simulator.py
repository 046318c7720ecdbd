"""Typed messages to and from the battles that a Showdown subprocess holds."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NotRequired, Self, TypedDict

from vgc_rl.showdown.process import Showdown

Request = dict[str, Any]
"""Showdown's `|request|` JSON."""


@dataclass(frozen=True, slots=True)
class BattleSpec:
    """A battle's setup. Together with both sides' choices, it determines the whole battle."""

    format: str
    teams: tuple[str, str]
    seed: int
    open_sheets: bool

    def reversed(self) -> Self:
        return replace(self, teams=(self.teams[1], self.teams[0]))


class View(TypedDict):
    """What one side is told."""

    lines: list[str]
    request: Request | None


class Update(TypedDict):
    id: int
    views: list[View]
    ended: bool
    winner: int | None
    error: NotRequired[str]
    """The stack trace, if the simulator threw. The battle is then gone and only `id` is set."""


def prng_seed(seed: int) -> str:
    """Returns a Showdown seed, hashed because its fast PRNG plays similar seeds alike."""
    return f"gen5,{hashlib.sha256(str(seed).encode()).hexdigest()[:16]}"


def start_message(spec: BattleSpec) -> dict[str, object]:
    seed = prng_seed(spec.seed)
    return {
        "format": spec.format,
        "teams": spec.teams,
        "seed": seed,
        "openSheets": spec.open_sheets,
    }


def advance(
    showdown: Showdown,
    start: Mapping[int, BattleSpec],
    choices: Mapping[int, Sequence[str | None]],
    drop: Sequence[int] = (),
    positions: Mapping[int, object] | None = None,
) -> list[Update]:
    """Start some battles, answer others' requests and drop yet others, in one round trip.

    A battle with a determinization in `positions` starts from that position.
    """
    message = advance_message(start, choices, drop, positions)
    updates: list[Update] = showdown.call("advance", **message)
    return updates


def advance_message(
    start: Mapping[int, BattleSpec],
    choices: Mapping[int, Sequence[str | None]],
    drop: Sequence[int] = (),
    positions: Mapping[int, object] | None = None,
) -> dict[str, object]:
    starts = [
        start_message(spec) | {"id": battle_id, "position": (positions or {}).get(battle_id)}
        for battle_id, spec in start.items()
    ]
    return {"start": starts, "choices": list(choices.items()), "drop": drop}

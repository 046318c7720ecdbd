"""Typed messages about determinizations: battles built from a description, to play one turn."""

from collections.abc import Sequence
from typing import Any, TypedDict

from vgc_rl.showdown.process import Showdown
from vgc_rl.showdown.simulator import Request, prng_seed

Determinization = dict[str, Any]
"""A battle with every hidden fact filled in, as `js/rebuild.js` reads it."""


class DeterminizationError(Exception):
    """Showdown could not build a determinization, or play a choice in it."""


class Trial(TypedDict):
    determinization: int
    seed: str
    choices: Sequence[str | None]


class Result(TypedDict):
    lines: list[str]
    request: Request | None
    """None once the battle has ended."""
    winner: int | None


def requests_in(
    showdown: Showdown, determinizations: Sequence[Determinization], show_hidden: bool = False
) -> list[list[Request]]:
    """What each side would be asked in each determinization.

    `show_hidden` adds what only a refusal would tell of, such as Shadow Tag and Imprison.
    """
    answers = showdown.call(
        "requestsIn", determinizations=determinizations, seed=prng_seed(0), showHidden=show_hidden
    )
    return [answer["requests"] for answer in _checked(answers)]


def play_turns(
    showdown: Showdown,
    determinizations: Sequence[Determinization],
    trials: Sequence[Trial],
    viewer: int,
) -> list[Result]:
    """What `viewer` sees of each trial, up to its next real decision between turns."""
    return _checked(
        showdown.call("playTurns", determinizations=determinizations, trials=trials, viewer=viewer)
    )


def _checked(answers: list[Any]) -> list[Any]:
    for answer in answers:
        if "error" in answer:
            raise DeterminizationError(answer["error"])
    return answers

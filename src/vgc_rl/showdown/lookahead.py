"""Typed messages that try out a turn: in a battle built from a description, or in a true one."""

from collections.abc import Iterator, Sequence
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


class Question(TypedDict):
    """What would each of `viewer`'s choices lead to, in the battle in play with that id?"""

    id: int
    viewer: int
    ours: list[str]
    theirs: str | None
    seed: str


class Result(TypedDict):
    lines: list[str]
    request: Request | None
    """None once the battle has ended."""
    winner: int | None


def requests_in(
    showdown: Showdown, determinizations: Sequence[Determinization], show_traps: bool = False
) -> list[list[Request]]:
    """What each side would be asked in each determinization.

    `show_traps` adds those, such as Shadow Tag's, that only a refused switch would tell of.
    """
    answers = showdown.call(
        "requestsIn", determinizations=determinizations, seed=prng_seed(0), showTraps=show_traps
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


def try_alternatives(
    showdown: Showdown, questions: Sequence[Question]
) -> list[Iterator[Result | None]]:
    """What each viewer sees up to its next real decision, or None if a hidden trap refuses it.

    A question's fault is raised as its own results are read, so that the others stand.
    """
    return [
        (None if answer.get("refused") else _checked([answer])[0] for answer in answers)
        for answers in showdown.call("tryAlternatives", questions=questions)
    ]


def _checked(answers: list[Any]) -> list[Any]:
    for answer in answers:
        if "error" in answer:
            raise DeterminizationError(answer["error"])
    return answers

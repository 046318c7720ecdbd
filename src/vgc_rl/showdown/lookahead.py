"""Typed messages about determinizations: battles built from a description, to try choices in."""

from collections.abc import Sequence
from typing import Any, TypedDict

import orjson

from vgc_rl.showdown.process import Showdown
from vgc_rl.showdown.simulator import Request, Update, prng_seed

Determinization = dict[str, Any]
"""A battle with every hidden fact filled in, as `js/rebuild.js` reads it."""


class DeterminizationError(Exception):
    """Showdown could not build a determinization, or play a choice in it."""


class Trial(TypedDict):
    id: int
    """A negative battle id, so that it cannot clash with that of a real battle."""
    determinization: int
    dice: tuple[int, int] | None
    """A seed and a sample number, as `js/dice.js` reads them."""
    choices: Sequence[str | None]


def requests_in(
    showdown: Showdown, determinizations: Sequence[Determinization], show_hidden: bool = False
) -> list[list[Request]]:
    """Returns each side's request in each determinization.

    `show_hidden` adds restrictions that only a rejected choice reveals (Shadow Tag, Imprison).
    """
    texts = _as_texts(determinizations)
    answers = showdown.call(
        "requestsIn", determinizations=texts, seed=prng_seed(0), showHidden=show_hidden
    )
    return [answer["requests"] for answer in checked(answers)]


def start_trials(
    showdown: Showdown,
    determinizations: Sequence[Determinization],
    trials: Sequence[Trial],
    seed: str = prng_seed(0),
) -> list[Update]:
    """Starts the trials and plays their first choices. Continue them with `advance`.

    `seed` is used by trials that have no `dice`.
    """
    texts = _as_texts(determinizations)
    return checked(showdown.call("startTrials", determinizations=texts, trials=trials, seed=seed))


def _as_texts(determinizations: Sequence[Determinization]) -> list[str]:
    """Serialises each as JSON, which the Node worker uses as the key to its cache of battles."""
    return [orjson.dumps(each).decode() for each in determinizations]


def checked(answers: list[Any]) -> list[Any]:
    for answer in answers:
        if "error" in answer:
            raise DeterminizationError(answer["error"].partition("\n")[0])
    return answers

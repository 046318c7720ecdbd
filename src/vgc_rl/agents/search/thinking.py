"""Batches several searches' forward passes, since much of the cost of a pass is fixed overhead.

A search is a generator. It yields whenever it needs a prediction, and is resumed with it.
"""

from collections import defaultdict
from collections.abc import Generator, Sequence
from typing import NamedTuple, TypeAlias, TypeVar

from vgc_rl.agents.inference import Prediction, predict_together
from vgc_rl.encoder.observations import Arrays
from vgc_rl.policy.network import PolicyNetwork

Result = TypeVar("Result")


class Question(NamedTuple):
    network: PolicyNetwork
    observations: Arrays


Thinking: TypeAlias = Generator[Question, Prediction, Result]


def finish(thinking: Thinking[Result]) -> Result:
    return finish_together([thinking])[0]


def finish_together(searches: Sequence[Thinking[Result]]) -> list[Result]:
    results: dict[int, Result] = {}
    answers: dict[int, Prediction | Exception | None] = dict.fromkeys(range(len(searches)))
    while answers:
        asked: defaultdict[tuple[PolicyNetwork, bool], dict[int, Arrays]] = defaultdict(dict)
        for number, answer in answers.items():
            try:
                network, observations = _resume(searches[number], answer)
            except StopIteration as finished:
                results[number] = finished.value
            else:
                asked[network, "options" in observations][number] = observations
        answers = {}
        for (network, _), parts in asked.items():
            answers.update(zip(parts, _answers(network, [*parts.values()]), strict=True))
    return [results[number] for number in range(len(searches))]


def _resume(search: Thinking[Result], answer: Prediction | Exception | None) -> Question:
    if isinstance(answer, Exception):
        return search.throw(answer)
    return next(search) if answer is None else search.send(answer)


def _answers(network: PolicyNetwork, parts: list[Arrays]) -> Sequence[Prediction | Exception]:
    """Returns each part's prediction, or the exception that it caused, so the others can go on."""
    try:
        return predict_together(network, parts)
    except Exception as error:
        return [error] if len(parts) == 1 else [_answers(network, [part])[0] for part in parts]

"""Lets several searches share each pass through a network, much of whose cost is fixed.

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
    answers: dict[int, Prediction | None] = dict.fromkeys(range(len(searches)))
    while answers:
        asked: defaultdict[tuple[PolicyNetwork, bool], dict[int, Arrays]] = defaultdict(dict)
        for number, answer in answers.items():
            try:
                search = searches[number]
                network, observations = next(search) if answer is None else search.send(answer)
            except StopIteration as finished:
                results[number] = finished.value
            else:
                asked[network, "options" in observations][number] = observations
        answers = {}
        for (network, _), parts in asked.items():
            answers.update(zip(parts, predict_together(network, [*parts.values()]), strict=True))
    return [results[number] for number in range(len(searches))]

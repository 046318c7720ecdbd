"""What a run's evaluations have found so far. It is stored in the checkpoint."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from torch import Tensor

from vgc_rl.evaluation.ratings import Result
from vgc_rl.evaluation.verdict import Verdict
from vgc_rl.policy.checkpoint import Checkpoint


class Frozen(NamedTuple):
    """The learner as it was after an iteration."""

    iteration: int
    agent: Checkpoint


@dataclass
class Standings:
    start: Frozen | None = None
    best: Frozen | None = None
    results: list[Result] = field(default_factory=list)
    """The matches to which the learning curve is fitted."""
    against_pretrained: Result | None = None
    """The most recent match against `pretrained`."""
    conditions: str = ""
    """A fingerprint of the teams and the `eval_mode` with which those matches were played."""
    teams_in_words: str = "the validation teams"

    def verdict(self) -> Verdict | None:
        start = self.start.iteration if self.start else None
        return Verdict.of(self.results, start, self.best.iteration) if self.best else None

    def to_stored(self) -> dict[str, Any]:
        stored: dict[str, Any] = {
            "results": [list(result) for result in self.results],
            "pretrained": self.against_pretrained and list(self.against_pretrained),
            "teams": self.conditions,
            "teams_in_words": self.teams_in_words,
        }
        for name, frozen in (("start", self.start), ("best", self.best)):
            stored[f"{name}_episode"] = frozen.iteration if frozen else 0
            stored[f"{name}_weights"] = frozen and frozen.agent.weights
        return stored

    @classmethod
    def from_stored(
        cls, stored: dict[str, Any], agent_of: Callable[[dict[str, Tensor]], Checkpoint]
    ) -> Self:
        def frozen(name: str) -> Frozen | None:
            weights = stored[f"{name}_weights"]
            return Frozen(stored[f"{name}_episode"], agent_of(weights)) if weights else None

        return cls(
            frozen("start"),
            frozen("best"),
            [Result(*result) for result in stored["results"]],
            Result(*stored["pretrained"]) if stored["pretrained"] else None,
            stored["teams"],
            stored["teams_in_words"],
        )

"""A seat: one side's lines, requests and choices in a battle. An agent sees nothing else."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from vgc_rl.battle.choices import Choices, legal_choices
from vgc_rl.battle.state import BattleState
from vgc_rl.battle.tracker import track
from vgc_rl.encoder.observations import Arrays
from vgc_rl.showdown.dex import Dex
from vgc_rl.showdown.simulator import Request

LEAST_CHANCE = 1e-4


class PolicyOutput(NamedTuple):
    """A network's action and value for the observation in one row of a batch."""

    batch: Arrays
    row: int
    action: int
    log_prob: float
    value: float


class SearchNote(NamedTuple):
    seconds: float
    fallback: str
    """Why the policy's move was played instead, or empty."""
    outcomes: int = 0
    """The number of turns that the search simulated."""


class Opinion(NamedTuple):
    """An agent's action probabilities and value for a decision, for a student to learn from."""

    chances: dict[tuple[int, int], float]
    """The probability of playing each pair. Those below `LEAST_CHANCE` may be left out."""
    value: float


class JointAction(NamedTuple):
    """What both slots do: an index into each one's options."""

    first: int
    second: int
    intended: bool = True
    """False where the agent's own answer was not legal, and another stands in for it."""
    output: PolicyOutput | None = None
    search: SearchNote | None = None
    opinion: Opinion | None = None


@dataclass(slots=True)
class Step:
    """The lines that led up to a request, and the answer to it."""

    lines: list[str]
    turn: int = 0
    request: Request | None = None
    choice: str | None = None
    action: JointAction | None = None
    choices: Choices | None = None
    """The legal answers to the request."""
    refused: bool = False
    """Showdown turned the choice down, so it was never played."""


class Seat:
    choices: Choices
    """The legal answers to the latest request."""

    def __init__(self, dex: Dex, side: int, seed: int) -> None:
        self.dex, self.role = dex, f"p{side + 1}"
        self.rng = random.Random(f"{seed} {self.role}")
        self.steps: list[Step] = []
        self.memory: Any = None
        """The agent's own notes on this battle."""
        self.game_before: Seat | None = None
        """Our seat in the previous game of a series against the same foe."""
        self.seconds_to_think = math.inf
        """The seconds that a server's timer allows for this decision."""
        self._state = BattleState(dex, self.role)
        self._tracked = 0

    def receive(self, lines: list[str], request: Request | None) -> None:
        if self.steps and lines and lines[-1].startswith("|error|"):
            self.steps[-1].refused = True
        if not self.steps or self.steps[-1].request:
            self.steps.append(Step([], self.steps[-1].turn if self.steps else 0))
        self.steps[-1].lines += lines
        if lines and lines[-1].startswith("|turn|"):
            self.steps[-1].turn = int(lines[-1][6:])
        if request:
            self.steps[-1].request = request
            self.choices = self.steps[-1].choices = legal_choices(request)

    def answer(self, action: JointAction) -> str:
        step = self.steps[-1]
        step.action, step.choice = action, self.choices.text(action.first, action.second)
        return step.choice

    def forget(self) -> None:
        """Discards the state derived from `steps`, which an error may have left half updated."""
        self._state, self._tracked, self.memory = BattleState(self.dex, self.role), 0, None

    @property
    def state(self) -> BattleState:
        """The battle as of the latest request. It is tracked lazily, only for agents that ask."""
        for step in self.steps[self._tracked :]:
            if step.request:
                track(self._state, step.lines, step.request)
                self._tracked += 1
        return self._state

    def search_notes(self) -> list[SearchNote]:
        return [step.action.search for step in self.steps if step.action and step.action.search]

    def current_state(self) -> BattleState:
        """Returns the state including lines after the last request, by tracking the battle anew."""
        state = BattleState(self.dex, self.role)
        for step in self.steps:
            track(state, step.lines, step.request)
        return state


class Chooser(Protocol):
    def choose(self, seats: Sequence[Seat]) -> list[JointAction]:
        """Answer each seat's request. All randomness must come from the seat's `rng`."""


def choose_each(agent: Chooser, seats: Sequence[Seat]) -> Sequence[JointAction | Exception]:
    """Returns each seat's action or exception. If the batch raises, each seat is retried alone."""
    try:
        return agent.choose(seats)
    except Exception as error:
        if len(seats) == 1:
            return [error]
    for seat in seats:
        seat.forget()
    return [choose_each(agent, [seat])[0] for seat in seats]

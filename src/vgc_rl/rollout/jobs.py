"""The work that is sent to a worker, and what comes back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from vgc_rl.agents.roster import AgentSpec, build_agent
from vgc_rl.agents.seat import Seat
from vgc_rl.policy.encoder import Arrays
from vgc_rl.rollout.arena import Arena, Game, Match, reward_for
from vgc_rl.rollout.replays import Replay, replay_of
from vgc_rl.showdown.dex import load_dex
from vgc_rl.showdown.process import Showdown
from vgc_rl.stopwatch import Stopwatch

Result_co = TypeVar("Result_co", covariant=True)


class Job(Protocol[Result_co]):
    @property
    def battles(self) -> int:
        """How many battles are lost if its worker dies."""

    def run(self, showdown: Showdown, heartbeat: Callable[[], None]) -> Result_co: ...


class Trajectory(NamedTuple):
    """One seat's decisions that were really played, and had an alternative."""

    observations: Arrays
    actions: NDArray[np.int64]
    log_probs: NDArray[np.float32]
    values: NDArray[np.float32]
    reward: float
    """1 for a win, -1 for a loss, else 0; it follows the last decision."""
    next_value: float
    """0 if the battle ended; if it was cut, the value of the decision that came next."""


@dataclass
class Outcome:
    match: Match
    winner: int | None
    turns: int
    ended: bool
    error: str
    answers: list[list[str | None]]
    trajectories: list[Trajectory] = field(default_factory=list)
    replay: Replay | None = None

    @property
    def decisions(self) -> int:
        """Both sides' answers to requests, forced ones included."""
        return sum(choice is not None for pair in self.answers for choice in pair)


def outcome_of(game: Game) -> Outcome:
    return Outcome(game.match, game.winner, game.turn, game.ended, game.error, game.answers)


class Report(NamedTuple):
    outcomes: list[Outcome]
    """In the order of the matches."""
    seconds: dict[str, float]
    """By phase."""


@dataclass(frozen=True)
class PlayJob:
    matches: list[Match]
    agents: dict[str, AgentSpec]
    concurrent_battles: int
    max_turns: int
    keep: Literal["results", "replays", "trajectories"] = "results"
    subject: str = ""
    """The agent whose replays or trajectories are kept."""

    @property
    def battles(self) -> int:
        return len(self.matches)

    def run(self, showdown: Showdown, heartbeat: Callable[[], None]) -> Report:
        dex, stopwatch = load_dex(showdown, self.matches[0].spec.format), Stopwatch()
        agents = {name: build_agent(spec, dex, stopwatch) for name, spec in self.agents.items()}
        arena = Arena(
            showdown,
            dex,
            agents,
            self.concurrent_battles,
            self.max_turns,
            stopwatch,
            lambda _: heartbeat(),
        )
        outcomes = {}
        for game in arena.play(self.matches):
            with stopwatch("transfer"):
                outcomes[game.number] = self._outcome(game)
        return Report([outcomes[number] for number in sorted(outcomes)], dict(stopwatch.seconds))

    def _outcome(self, game: Game) -> Outcome:
        outcome = outcome_of(game)
        if game.error:
            return outcome
        sides = [side for side, name in enumerate(game.match.players) if name == self.subject]
        if self.keep == "replays":
            outcome.replay = replay_of(game, sides)
        elif self.keep == "trajectories":
            trajectories = (_trajectory(game, game.seats[side], side) for side in sides)
            outcome.trajectories = [trajectory for trajectory in trajectories if trajectory]
        return outcome


def _trajectory(game: Game, seat: Seat, side: int) -> Trajectory | None:
    played = [step.pick for step in seat.steps if step.pick and not step.refused]
    thoughts = [pick.thought for pick in played if pick.thought]
    next_value = thoughts.pop().value if thoughts and not game.ended else 0.0
    if not thoughts:
        return None
    batches, rows, actions, log_probs, values = zip(*thoughts, strict=True)
    return Trajectory(
        {
            name: np.array([batch[name][row] for batch, row in zip(batches, rows, strict=True)])
            for name in batches[0]
        },
        np.array(actions, np.int64),
        np.array(log_probs, np.float32),
        np.array(values, np.float32),
        reward=reward_for(side, game.winner),
        next_value=next_value,
    )

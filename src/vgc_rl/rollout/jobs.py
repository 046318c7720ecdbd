"""The work that is sent to a worker, and what comes back."""

import importlib
import traceback
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol, TypeVar

from vgc_rl.agents.roster import AgentSpec, Link, build_agent
from vgc_rl.agents.seat import SearchNote, Seat
from vgc_rl.battle.view import view_of
from vgc_rl.plug_ins import load_function
from vgc_rl.replays.shards import Replay, recorded_steps
from vgc_rl.rollout.arena import Arena, Game, Match
from vgc_rl.rollout.blunder_tally import BlunderTally
from vgc_rl.rollout.box_score import BoxScore
from vgc_rl.rollout.trajectories import Trajectory, trajectory_of
from vgc_rl.showdown.dex import load_dex
from vgc_rl.showdown.process import Showdown
from vgc_rl.stopwatch import Stopwatch

Result_co = TypeVar("Result_co", covariant=True)


class Job(Protocol[Result_co]):
    @property
    def battles(self) -> int:
        """How many battles are lost if its worker dies."""

    def run(self, showdown: Showdown, link: Link) -> Result_co: ...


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
    box_score: BoxScore | None = None
    searches: list[list[SearchNote]] = field(default_factory=list)
    stand_ins: list[int] = field(default_factory=lambda: [0, 0])
    """Counts of illegal answers that were replaced. This, `searches` and `blunders` are by side."""
    blunders: list[BlunderTally] = field(default_factory=list)
    showdown: str = ""
    """The Showdown version."""
    first_values: list[float | None] = field(default_factory=list)
    """By side, a network's value at the first decision that it made."""

    @property
    def decisions(self) -> int:
        """Both sides' answers to requests, forced ones included."""
        return sum(choice is not None for pair in self.answers for choice in pair)


def outcome_of(game: Game) -> Outcome:
    outcome = Outcome(game.match, game.winner, game.turn, game.ended, game.error, game.answers)
    outcome.showdown = game.seats[0].dex.package.version
    outcome.searches = [seat.search_notes() for seat in game.seats]
    outcome.first_values = [_first_value(seat) for seat in game.seats]
    outcome.stand_ins = [
        sum(not step.action.intended for step in seat.steps if step.action) for seat in game.seats
    ]
    return outcome


def _first_value(seat: Seat) -> float | None:
    outputs = (step.action.output for step in seat.steps if step.action)
    return next((output.value for output in outputs if output), None)


def _replay_of(game: Game, sides: Sequence[int]) -> Replay:
    views = [
        recorded_steps(seat) if side in sides else None for side, seat in enumerate(game.seats)
    ]
    spec = game.match.spec
    return {
        "players": list(game.match.players),
        "teams": list(spec.teams),
        "seed": spec.seed,
        "open_sheets": spec.open_sheets,
        "winner": game.winner,
        "ended": game.ended,
        "views": views,
    }


class Report(NamedTuple):
    outcomes: list[Outcome]
    """In the order of the matches."""
    seconds: dict[str, float]
    """The time spent in each phase."""

    @property
    def completed(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if not outcome.error]


@dataclass(frozen=True)
class PlayJob:
    matches: list[Match]
    agents: Mapping[str, AgentSpec]
    concurrent_battles: int
    max_turns: int
    keep: Literal["results", "box_scores", "replays", "trajectories"] = "results"
    subject: str = ""
    """The agent whose replays or trajectories are kept."""
    reward: str | None = None
    early_end: str | None = None
    """`reward` and `early_end` are the names of user-defined functions."""
    counts_blunders: bool = False

    @property
    def battles(self) -> int:
        return len(self.matches)

    def run(self, showdown: Showdown, link: Link) -> Report:
        dex, stopwatch = load_dex(showdown, self.matches[0].spec.format), Stopwatch()
        agents = {
            name: build_agent(spec, dex, stopwatch, link, showdown)
            for name, spec in self.agents.items()
        }
        arena = Arena(
            showdown,
            dex,
            agents,
            self.concurrent_battles,
            self.max_turns,
            stopwatch,
            lambda _: link.heartbeat(),
            self._ends_early if self.early_end else None,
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
        if self.counts_blunders:
            outcome.blunders = [BlunderTally.of(seat) for seat in game.seats]
        sides = [side for side, name in enumerate(game.match.players) if name == self.subject]
        if self.keep == "box_scores":
            lines = (line for step in game.seats[0].steps for line in step.lines)
            outcome.box_score = BoxScore.of(game.seats[0].dex, lines)
        elif self.keep == "replays":
            outcome.replay = _replay_of(game, sides)
        elif self.keep == "trajectories":
            try:
                trajectories = [trajectory_of(game, side, self.reward) for side in sides]
                outcome.trajectories = [trajectory for trajectory in trajectories if trajectory]
            except Exception:
                outcome.error = traceback.format_exc()
        return outcome

    def _ends_early(self, game: Game) -> bool:
        """Whether `early_end` is true for any of the subject's seats, at the start of a turn."""
        if not self.early_end or not game.is_at_start_of_turn:
            return False
        seats = zip(game.seats, game.match.players, strict=True)
        is_over = load_function(self.early_end)
        return any(is_over(view_of(seat.state)) for seat, name in seats if name == self.subject)


@dataclass(frozen=True)
class WarmUpJob:
    """Loads what the first battles will need, while the parent is loading the same."""

    format: str
    with_torch: bool
    battles: int = 0

    def run(self, showdown: Showdown, link: Link) -> None:
        if self.with_torch:
            importlib.import_module("vgc_rl.agents.inference")
        link.heartbeat()
        load_dex(showdown, self.format)

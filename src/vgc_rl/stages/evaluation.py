"""Plays one agent against another, in pairs of battles that cancel the luck of the draw."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

from vgc_rl.agents.roster import AgentSpec, SearchSpec
from vgc_rl.learning.intervals import wilson_interval
from vgc_rl.learning.ratings import Result
from vgc_rl.reporting.console import progress_bar
from vgc_rl.reporting.search_tally import SearchTally
from vgc_rl.rollout.arena import Match
from vgc_rl.rollout.jobs import Outcome, PlayJob
from vgc_rl.stages.agent_names import find_agent
from vgc_rl.stages.setting import Setting

JOB_BATTLES = 100
SEARCH_JOB_BATTLES = 10
A, B = "A", "B"


class Pairing(NamedTuple):
    a: AgentSpec
    b: AgentSpec
    teams: Sequence[str]
    teams_a: Sequence[str] | None = None
    teams_b: Sequence[str] | None = None
    """If either agent has teams of its own, each keeps its team, and only the seats swap."""

    @property
    def job_battles(self) -> int:
        searches = isinstance(self.a, SearchSpec) or isinstance(self.b, SearchSpec)
        return SEARCH_JOB_BATTLES if searches else JOB_BATTLES


def pairing_of(
    setting: Setting, a: str, b: str, greedy: bool, team_a: Path | None, team_b: Path | None
) -> Pairing:
    """As the user names it. An agent without teams of its own draws from `eval_teams`."""
    first, second = (find_agent(setting, name, greedy) for name in (a, b))
    teams_a, teams_b = (setting.load_teams(path) if path else None for path in (team_a, team_b))
    return Pairing(first, second, [] if team_a and team_b else setting.eval_teams, teams_a, teams_b)


@dataclass
class Score:
    """From A's side. A battle cut at the turn limit is a tie; one that failed is not a battle."""

    wins: int = 0
    losses: int = 0
    ties: int = 0
    invalid_choices: int = 0
    errors: int = 0
    search: SearchTally = field(default_factory=SearchTally, compare=False)
    """Of both agents together."""

    def add(self, outcome: Outcome) -> None:
        for notes in outcome.searches:
            self.search.add(notes)
        if outcome.error:
            self.errors += 1
            self.invalid_choices += "[Invalid choice]" in outcome.error
        elif outcome.winner is None:
            self.ties += 1
        elif outcome.match.players[outcome.winner] == A:
            self.wins += 1
        else:
            self.losses += 1

    @property
    def battles(self) -> int:
        return self.wins + self.losses + self.ties

    @property
    def win_rate(self) -> float:
        return self.wins / self.battles if self.battles else float("nan")

    def reversed(self) -> Self:
        return replace(self, wins=self.losses, losses=self.wins)

    def as_result(self, a: str, b: str) -> Result:
        return Result(a, b, self.wins + self.ties / 2, self.losses + self.ties / 2)

    def describe(self, a: str, b: str) -> str:
        low, high = wilson_interval(self.wins, self.battles)
        return (
            f"{a} wins {self.win_rate:.1%} against {b} (95% interval {low:.1%} to {high:.1%}): "
            f"{self.wins} wins, {self.losses} losses and {self.ties} ties"
        )

    def counts(self) -> dict[str, Any]:
        return {name: count for name, count in vars(self).items() if name != "search"}

    def as_json(self) -> dict[str, Any]:
        interval = wilson_interval(self.wins, self.battles)
        search = {"search": self.search.as_json()} if self.search.seconds else {}
        return {
            "battles": self.battles,
            **self.counts(),
            "win_rate": self.win_rate,
            "ci95": interval,
            **search,
        }


def play_pairings(
    setting: Setting,
    pairings: Sequence[Pairing],
    battles: int,
    purpose: object = None,
    on_progress: Callable[[int, Score], object] = lambda battles, score: None,
    on_replay: Callable[[Outcome], object] | None = None,
) -> list[Score]:
    """Each pairing's score over `battles`. Another `purpose` draws other teams and dice.

    `on_replay` gets each battle that did not fail, with A's view of it.
    """
    scores = [Score() for _ in pairings]
    owners = [
        s for s, p in zip(scores, pairings, strict=True) for _ in range(0, battles, p.job_battles)
    ]
    jobs = (job for pairing in pairings for job in paired_jobs(setting, pairing, battles, purpose))
    if on_replay:
        jobs = (replace(job, keep="replays", subject=A) for job in jobs)
    for score, report in zip(owners, setting.play(jobs), strict=True):
        for outcome in report.outcomes:
            score.add(outcome)
            if on_replay and outcome.replay:
                on_replay(outcome)
        on_progress(len(report.outcomes), score)
    return scores


def play_with_bar(
    setting: Setting,
    pairings: Sequence[Pairing],
    battles: int,
    title: str,
    on_replay: Callable[[Outcome], object] | None = None,
) -> list[Score]:
    with progress_bar(title, len(pairings) * battles, " battles") as bar:
        return play_pairings(
            setting, pairings, battles, None, lambda n, _: bar.update(n), on_replay
        )


def paired_jobs(
    setting: Setting, pairing: Pairing, battles: int, purpose: object = None
) -> Iterator[PlayJob]:
    """Within a pair the agents change places."""
    config = setting.config
    rng = setting.rng("evaluation") if purpose is None else setting.rng("evaluation", purpose)
    a, b, teams, teams_a, teams_b = pairing
    for done in range(0, battles, pairing.job_battles):
        matches = []
        for _ in range(pairing.job_battles // 2):
            spec = setting.draw_battle(teams_a or teams, rng, teams_b or teams)
            swapped = spec
            if teams_a or teams_b:  # The same dice would give the same battle, counted twice.
                swapped = replace(spec.reversed(), seed=rng.getrandbits(53))
            matches += [Match(spec, (A, B)), Match(swapped, (B, A))]
        agents = {A: a, B: b}
        yield PlayJob(
            matches[: battles - done], agents, config.concurrent_battles, config.max_turns
        )

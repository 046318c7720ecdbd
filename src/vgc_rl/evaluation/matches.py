"""Plays one agent against another, in pairs of battles that cancel the luck of the draw."""

import itertools
import logging
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Self

from vgc_rl.agents.roster import HEURISTICS, AgentSpec, SearchSpec, own_teams
from vgc_rl.config import Config
from vgc_rl.evaluation.score import A, B, MatchScore
from vgc_rl.reporting.console import progress_bar
from vgc_rl.rollout.arena import Match
from vgc_rl.rollout.jobs import Outcome, PlayJob
from vgc_rl.runtime.agent_names import SEARCH
from vgc_rl.runtime.dispatch import Dispatcher
from vgc_rl.teams.library import TeamLibrary
from vgc_rl.teams.sampling import draw_battle

JOB_BATTLES = 100
SEARCH_JOB_BATTLES = 10

OnReplay = Callable[[Outcome], object]
"""A callback for each battle that did not fail. The outcome's replay has A's view."""

log = logging.getLogger(__name__)


class Pairing(NamedTuple):
    a: AgentSpec
    b: AgentSpec
    teams: Sequence[str]
    teams_a: Sequence[str] | None = None
    teams_b: Sequence[str] | None = None
    """If either agent has teams of its own, each keeps its team, and only the seats swap."""
    counts_blunders: bool = False

    @classmethod
    def of(
        cls,
        a: AgentSpec,
        b: AgentSpec,
        teams: TeamLibrary,
        team_a: Path | None = None,
        team_b: Path | None = None,
        others: Sequence[str] = (),
    ) -> Self:
        """Each agent holds the teams that it is given, or else its own if it is a specialist, or
        else draws from `others`, which are the evaluation teams by default."""
        teams_a = teams.for_agent(team_a, own_teams(a))
        teams_b = teams.for_agent(team_b, own_teams(b))
        shared = [] if teams_a and teams_b else others or teams.evaluation
        return cls(a, b, shared, teams_a, teams_b)

    def describe_teams(
        self, others: str, team_a: Path | None = None, team_b: Path | None = None
    ) -> str:
        """Describes each agent's teams. The arguments are as in `of`, but `others` is text."""
        if not (self.teams_a or self.teams_b):
            return f"on {others}"
        first = team_a or ("its own team" if self.teams_a else others)
        second = team_b or ("the opponent's own team" if self.teams_b else others)
        return f"with {first} against {second}"

    @property
    def job_battles(self) -> int:
        searches = isinstance(self.a, SearchSpec) or isinstance(self.b, SearchSpec)
        return SEARCH_JOB_BATTLES if searches else JOB_BATTLES


def with_workers_for(config: Config, names: Sequence[str], battles: int) -> Config:
    """Caps `num_envs` at one pairing's number of jobs, since each worker takes seconds to start."""
    searches = any(name.startswith(SEARCH) for name in names)
    jobs = math.ceil(battles / (SEARCH_JOB_BATTLES if searches else JOB_BATTLES))
    return config.model_copy(update={"num_envs": min(config.num_envs, jobs)})


def play_pairing(
    config: Config,
    dispatcher: Dispatcher,
    pairing: Pairing,
    battles: int,
    title: str,
    on_replay: OnReplay | None = None,
) -> MatchScore:
    """Returns the pairing's score. Raises if every battle fails."""
    [score] = play_pairings(config, dispatcher, [pairing], battles, title, on_replay)
    score.require_battles()
    return score


def play_pairings(
    config: Config,
    dispatcher: Dispatcher,
    pairings: Sequence[Pairing],
    battles: int,
    title: str | None = None,
    on_replay: OnReplay | None = None,
    purpose: object = None,
) -> list[MatchScore]:
    """Returns each pairing's score. A different `purpose` draws different teams and seeds."""
    jobs = (
        job
        for pairing in pairings
        for job in paired_jobs(config, pairing, battles, purpose, dispatcher.workers.count)
    )
    if on_replay:
        jobs = (replace(job, keep="replays", subject=A) for job in jobs)
    owners = (number for number in range(len(pairings)) for _ in range(battles))
    scores = score_jobs(dispatcher, jobs, owners, (len(pairings), battles), title, on_replay)
    for pairing, score in zip(pairings, scores, strict=True):
        for name, agent in ((A, pairing.a), (B, pairing.b)):
            if score.stand_ins[name] and agent not in HEURISTICS:
                log.warning(
                    "%s gave no legal order %d times in %d battles; a legal one took its place.",
                    agent,
                    score.stand_ins[name],
                    battles,
                )
    return scores


def score_jobs(
    dispatcher: Dispatcher,
    jobs: Iterable[PlayJob],
    owners: Iterable[int],
    shape: tuple[int, int],
    title: str | None,
    on_outcome: Callable[[Outcome], object] | None = None,
) -> list[MatchScore]:
    """Play the jobs, under a progress bar if there is a `title`.

    `shape` is (number of scores, battles per score). `owners` gives each battle's score index.
    """
    count, each = shape
    scores = [MatchScore() for _ in range(count)]
    outcomes = itertools.chain.from_iterable(report.outcomes for report in dispatcher.play(jobs))
    with progress_bar(title, count * each, " battles") as bar:
        for owner, outcome in zip(owners, outcomes, strict=True):
            scores[owner].add(outcome)
            if on_outcome and not outcome.error:
                on_outcome(outcome)
            if count == 1:
                bar.set_postfix_str(f"wins {scores[0].win_rate:.1%}", refresh=False)
            bar.update()
    return scores


def paired_jobs(
    config: Config, pairing: Pairing, battles: int, purpose: object = None, workers: int = 1
) -> Iterator[PlayJob]:
    """Yields jobs of battle pairs with seats swapped. A short match is split among `workers`."""
    rng = config.rng("evaluation") if purpose is None else config.rng("evaluation", purpose)
    a, b, teams, teams_a, teams_b, counts_blunders = pairing
    size = min(pairing.job_battles, 2 * math.ceil(battles / workers / 2))
    for done in range(0, battles, size):
        matches = []
        for _ in range(size // 2):
            spec = draw_battle(config, rng, teams_a or teams, teams_b or teams)
            swapped = spec
            if teams_a or teams_b:  # The same seed would give the same battle, counted twice.
                swapped = replace(spec.reversed(), seed=rng.getrandbits(53))
            matches += [Match(spec, (A, B)), Match(swapped, (B, A))]
        yield PlayJob(
            matches[: battles - done],
            {A: a, B: b},
            config.concurrent_battles,
            config.max_turns,
            counts_blunders=counts_blunders,
        )

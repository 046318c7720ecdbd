"""Plays versions of a team against the same opponents, with the same random seeds."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from vgc_rl.agents.roster import AgentSpec
from vgc_rl.config import Config
from vgc_rl.evaluation.matches import Pairing
from vgc_rl.evaluation.score import A, B
from vgc_rl.rollout.arena import Match
from vgc_rl.rollout.jobs import Outcome, PlayJob
from vgc_rl.runtime.dispatch import Dispatcher
from vgc_rl.teams.sampling import draw_battle

Block = list[list[Outcome]]
"""Outcomes, indexed by team and then by battle."""


@dataclass
class Trials:
    """Plays battles with one agent on both sides.

    A battle's number fixes its opponent, whether sheets are open, and its random seed.
    """

    config: Config
    dispatcher: Dispatcher
    agent: AgentSpec
    field: Sequence[str]
    purpose: str
    """Label that seeds the battles. A different label gives different battles."""

    def __post_init__(self) -> None:
        self._foes = self.config.rng("field").sample(self.field, len(self.field))
        self.failures = 0

    @property
    def job_battles(self) -> int:
        return Pairing(self.agent, self.agent, ()).job_battles

    def apart(self, teams: Sequence[str], numbers: Iterable[int]) -> Iterator[Block]:
        """Plays each team in its own jobs, all of the same shape so that even rounding matches."""
        left = iter(numbers)
        batches = iter(lambda: list(itertools.islice(left, self.job_battles)), [])
        reports = self.dispatcher.play(self._job([team], b) for b in batches for team in teams)
        for group in zip(*[reports] * len(teams), strict=True):
            yield self._without_failures([report.outcomes for report in group])

    def together(self, groups: Iterable[Sequence[str]], each: int) -> Iterator[Block]:
        """Plays each group of teams in one job. `groups` is read lazily, as workers need jobs."""
        jobs = (self._job(teams, range(n * each, (n + 1) * each)) for n, teams in enumerate(groups))
        for outcomes, _ in self.dispatcher.play(jobs):
            block = [outcomes[n : n + each] for n in range(0, len(outcomes), each)]
            yield self._without_failures(block)

    def _job(self, teams: Sequence[str], numbers: Sequence[int]) -> PlayJob:
        config, foes = self.config, self._foes
        specs = (
            draw_battle(config, config.rng(self.purpose, n), [team], [foes[n % len(foes)]])
            for team in teams
            for n in numbers
        )
        matches, agents = [Match(spec, (A, B)) for spec in specs], {A: self.agent, B: self.agent}
        return PlayJob(matches, agents, config.concurrent_battles, config.max_turns, "box_scores")

    def _without_failures(self, block: Block) -> Block:
        """Drops a battle for every team if it failed for any."""
        kept = [not any(each.error for each in battle) for battle in zip(*block, strict=True)]
        self.failures += kept.count(False)
        return [list(itertools.compress(outcomes, kept)) for outcomes in block]


def foe_of(outcome: Outcome) -> str:
    return outcome.match.spec.teams[1]

"""Which of two teams is better, when both meet the same opponents with the same dice."""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from vgc_rl.agents.roster import AgentSpec
from vgc_rl.config import Config
from vgc_rl.errors import UserError
from vgc_rl.evaluation.matches import Pairing
from vgc_rl.evaluation.score import A, B
from vgc_rl.reporting.console import progress_bar
from vgc_rl.reporting.intervals import Z_95
from vgc_rl.rollout.arena import Match
from vgc_rl.rollout.jobs import PlayJob
from vgc_rl.runtime.dispatch import Dispatcher
from vgc_rl.teams.sampling import draw_battle


@dataclass
class PairedScore:
    """Counts of pairs of battles, by which of the two teams won theirs."""

    both: int = 0
    only_a: int = 0
    only_b: int = 0
    neither: int = 0

    def add(self, a_won: bool, b_won: bool) -> None:
        self.both += a_won and b_won
        self.only_a += a_won and not b_won
        self.only_b += b_won and not a_won
        self.neither += not (a_won or b_won)

    @property
    def battles(self) -> int:
        return self.both + self.only_a + self.only_b + self.neither

    @property
    def difference(self) -> float:
        return (self.only_a - self.only_b) / self.battles

    @property
    def interval(self) -> tuple[float, float]:
        """Agresti and Min's, at 95%: half a pair more in each count keeps it honest for few."""
        pairs, a, b = self.battles + 2, self.only_a + 0.5, self.only_b + 0.5
        centre, half = (a - b) / pairs, Z_95 * math.sqrt(a + b - (a - b) ** 2 / pairs) / pairs
        return max(-1.0, centre - half), min(1.0, centre + half)

    @property
    def is_clear(self) -> bool:
        low, high = self.interval
        return low > 0 or high < 0

    def as_json(self) -> dict[str, Any]:
        return {
            "battles": self.battles,
            "win_rate_a": (self.both + self.only_a) / self.battles,
            "win_rate_b": (self.both + self.only_b) / self.battles,
            "difference": self.difference,
            "ci95": self.interval,
            "differ": self.is_clear,
        }


Results = list[tuple[str, bool, bool]]
"""For each pair of battles: the opposing team, and whether A and B won."""


def play_both(
    config: Config,
    dispatcher: Dispatcher,
    agent: AgentSpec,
    teams: tuple[str, str],
    field: Sequence[str],
    battles: int,
) -> Results:
    """Each team plays `battles`, going round the field. A pair with a failed battle is left out."""
    order = config.rng("field").sample(field, len(field))
    foes = list(itertools.islice(itertools.cycle(order), battles))
    size = Pairing(agent, agent, ()).job_battles

    def job(team: str, start: int) -> PlayJob:
        """The two teams' jobs have the same shape, so that not even a rounding differs."""
        specs = (
            draw_battle(config, config.rng("comparison", number), [team], [foe])
            for number, foe in enumerate(foes[start : start + size], start)
        )
        matches = [Match(spec, (A, B)) for spec in specs]
        return PlayJob(matches, {A: agent, B: agent}, config.concurrent_battles, config.max_turns)

    reports = dispatcher.play(job(team, n) for n in range(0, battles, size) for team in teams)
    results: Results = []
    with progress_bar("Simulating", 2 * battles, " battles") as bar:
        for of_a, of_b in zip(reports, reports, strict=True):
            results += [
                (a.match.spec.teams[1], a.winner == 0, b.winner == 0)
                for a, b in zip(of_a.outcomes, of_b.outcomes, strict=True)
                if not (a.error or b.error)
            ]
            bar.update(2 * len(of_a.outcomes))
    if not results:
        raise UserError("Every battle failed, so there is no result.")
    return results


def scores_by(results: Results, groups: Callable[[str], Iterable[str]]) -> dict[str, PairedScore]:
    """By the groups that each opposing team is in. Those that moved most surely come first."""
    scores: defaultdict[str, PairedScore] = defaultdict(PairedScore)
    for foe, a_won, b_won in results:
        for group in groups(foe):
            scores[group].add(a_won, b_won)

    def sureness(score: PairedScore) -> float:
        low, high = score.interval
        return abs(score.difference) / (high - low)

    return dict(sorted(scores.items(), key=lambda item: -sureness(item[1])))

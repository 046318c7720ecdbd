"""Compares teams in paired battles, with the same opponents and the same random seeds."""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import NormalDist, fmean
from typing import Any

from vgc_rl.errors import UserError
from vgc_rl.reporting.console import progress_bar
from vgc_rl.reporting.intervals import Z_95
from vgc_rl.showdown.dex import Dex
from vgc_rl.teambuilding.move_use import MoveUse
from vgc_rl.teambuilding.trials import Trials, foe_of

NEGLIGIBLE = 0.02
"""A difference in win rate that is too small to matter."""
FIRST_LOOK, GROWTH = 200, 1.6
ERROR_AT_A_LOOK = 0.008
"""False-positive rate at each interim test. Over a whole comparison it adds up to about 5%."""


@dataclass
class PairedScore:
    """Counts of paired battles, by which of the two teams won its battle."""

    both: int = 0
    only_a: int = 0
    only_b: int = 0
    neither: int = 0
    z: float = Z_95
    """The interval's half-width, in standard errors."""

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
        """The difference's Agresti-Min interval, which adds 0.5 to each count for small samples."""
        pairs, a, b = self.battles + 2, self.only_a + 0.5, self.only_b + 0.5
        centre, half = (a - b) / pairs, self.z * math.sqrt(a + b - (a - b) ** 2 / pairs) / pairs
        return max(-1.0, centre - half), min(1.0, centre + half)

    @property
    def mcnemar(self) -> float:
        """McNemar's statistic, which grows with the evidence that the two teams differ."""
        return (self.only_a - self.only_b) ** 2 / max(1, self.only_a + self.only_b)

    @property
    def is_clear(self) -> bool:
        low, high = self.interval
        return low > 0 or high < 0

    @property
    def is_negligible(self) -> bool:
        return max(map(abs, self.interval)) < NEGLIGIBLE

    def as_json(self) -> dict[str, Any]:
        return {
            "battles": self.battles,
            "win_rate_a": (self.both + self.only_a) / self.battles,
            "win_rate_b": (self.both + self.only_b) / self.battles,
            "difference": self.difference,
            "ci95": self.interval,
            "differ": self.is_clear,
            "negligible": self.is_negligible,
        }


class Comparison:
    """Teams' paired results. A team that stops early has a prefix of the others' battles."""

    def __init__(self, dex: Dex, trials: Trials, teams: Sequence[str]) -> None:
        self._trials, self.teams = trials, teams
        self.foes: list[str] = []
        self.wins: list[list[bool]] = [[] for _ in teams]
        self.move_use = [MoveUse(dex, team) for team in teams]
        self._z = Z_95

    def play(self, numbers: Iterable[int], places: Sequence[int] = ()) -> Iterator[int]:
        """Plays the numbered battles with the teams at `places`, or all. Yields battle counts."""
        places = places or range(len(self.teams))
        for block in self._trials.apart([self.teams[place] for place in places], numbers):
            self.foes += map(foe_of, block[0])
            for place, outcomes in zip(places, block, strict=True):
                self.wins[place] += (outcome.winner == 0 for outcome in outcomes)
                for outcome in outcomes:
                    self.move_use[place].add(outcome)
            yield sum(map(len, block))
        if not self.foes:
            raise UserError("Every battle failed, so there is no result.")

    def play_exactly(self, battles: int) -> None:
        with progress_bar("Simulating", battles * len(self.teams), " battles") as bar:
            for count in self.play(range(battles)):
                bar.update(count)

    def play_until_decided(self) -> None:
        """Plays until every pair is decided, with wider intervals to allow for repeated testing."""
        pairs = list(itertools.combinations(range(len(self.teams)), 2))
        self._z = NormalDist().inv_cdf(1 - ERROR_AT_A_LOOK / len(pairs) / 2)
        played, look, places = 0, FIRST_LOOK, list(range(len(self.teams)))
        with progress_bar("Simulating", None, " battles") as bar:
            while places:
                for count in self.play(range(played, look), places):
                    bar.update(count)
                undecided = [pair for pair in pairs if not self.is_decided(*pair)]
                places = sorted({place for pair in undecided for place in pair})
                played, look = look, int(round(look * GROWTH, -2))
                for pair in undecided[:1]:
                    ends = self.score(*pair).interval
                    bar.set_postfix_str("undecided: {:+.1%} to {:+.1%}".format(*ends), False)

    @property
    def errors(self) -> int:
        return self._trials.failures

    def is_decided(self, a: int, b: int) -> bool:
        score = self.score(a, b)
        return score.is_clear or score.is_negligible or self.teams[a] == self.teams[b]

    def score(self, a: int, b: int) -> PairedScore:
        score = PairedScore(z=self._z)
        for results in zip(self.wins[a], self.wins[b], strict=False):
            score.add(*results)
        return score

    def ranking(self) -> list[int]:
        """Returns the teams' indices, best first, comparing each pair on its shared battles."""
        places = range(len(self.teams))
        return sorted(places, key=lambda a: -fmean(self.score(a, b).difference for b in places))

    def scores_by(
        self, a: int, b: int, groups: Callable[[str], Iterable[str]]
    ) -> dict[str, PairedScore]:
        """Returns the score for each group of opposing teams, most significant difference first."""
        scores: defaultdict[str, PairedScore] = defaultdict(PairedScore)
        for foe, a_won, b_won in zip(self.foes, self.wins[a], self.wins[b], strict=False):
            for group in groups(foe):
                scores[group].add(a_won, b_won)
        return dict(sorted(scores.items(), key=lambda item: -item[1].mcnemar))

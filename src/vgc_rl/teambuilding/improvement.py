"""Races changes to a team, and confirms the winners on fresh battles and opponents."""

import itertools
import math
import time
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import stdev
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from vgc_rl.reporting.console import progress_bar
from vgc_rl.reporting.intervals import Estimate
from vgc_rl.showdown.dex import Dex
from vgc_rl.teambuilding.changes import Change, Kind, can_combine, changed
from vgc_rl.teambuilding.comparison import Comparison
from vgc_rl.teambuilding.gains import Floats, Gains
from vgc_rl.teambuilding.trials import Trials, foe_of
from vgc_rl.teams.packed import PackedSet, pack, species_of
from vgc_rl.teams.realistic import roster_of
from vgc_rl.teams.written import TEAM_SIZE

RACE_SHARE = 0.8
"""Share of the time budget spent on the race. The rest goes to confirming its result."""
TEAMS_A_BLOCK = 8
LEFT_ALONE = 0.3
"""Probability of leaving a move, item, spread or roster unchanged, as a control."""
CAUTION = 1.0
"""A change is made only if its gain is this many standard errors above 0."""
FRESH_SHARE = 1 / 3
LEAST_TO_SPLIT = 30
"""Minimum distinct rosters to hold some out. A smaller field is used whole in both stages."""
STANDS_OUT = 2.5
"""Standard errors for a matchup to be reported. With dozens of Pokémon, 2 would often be luck."""
MATCHUP_STD = 0.04
"""Prior standard deviation of a change's gain across opposing Pokémon, used for shrinkage."""
RUNNERS_UP = 4


class Finding(NamedTuple):
    change: Change
    gain: float
    """Gain in win rate, as estimated by the race."""
    against: dict[str, float]
    """The gain against teams with each Pokémon for which it differs significantly, best first."""


@dataclass
class Improvement:
    team: list[PackedSet]
    findings: list[Finding]
    runners_up: list[Finding]
    """The next best sixth members, if the team needed one."""
    raced: int
    confirmation: Comparison | None
    """The comparison of the new team (first) with the old, or None if nothing was changed."""
    fresh_foes: int
    """Number of opposing teams that were held out of the race."""

    @property
    def gain(self) -> Estimate | None:
        """The confirmed gain. With held-out opponents, its interval covers their sampling error."""
        if not self.confirmation:
            return None
        score = self.confirmation.score(0, 1)
        low, high = score.interval
        by_foe = self.confirmation.scores_by(0, 1, lambda foe: [foe]).values()
        if self.fresh_foes and len(by_foe) > 1:
            error = stdev(each.difference for each in by_foe) / math.sqrt(len(by_foe))
            reach = float(stdtrit(len(by_foe) - 1, 0.975)) * error
            low, high = min(low, score.difference - reach), max(high, score.difference + reach)
        return Estimate(score.difference, low, high)


def improve(
    dex: Dex, trials: Trials, team: Sequence[PackedSet], changes: Sequence[Change], deadline: float
) -> Improvement:
    """Races the changes, then confirms the best combination against the original team.

    `trials` has the whole field of opponents, and `deadline` is a `time.monotonic` time.
    """
    raced_against, fresh = _split(dex, trials)
    race = _Race(dex, team, changes)
    end_of_race = deadline - (1 - RACE_SHARE) * (deadline - time.monotonic())
    with progress_bar("Racing", None, " battles") as bar:
        for count in race.run(replace(trials, field=raced_against, purpose="race"), end_of_race):
            bar.update(count)
    chosen = race.best(race.gains.means - CAUTION * race.gains.stds())
    new_team, confirmation = changed(team, [changes[number] for number in chosen]), None
    if chosen:
        confirming = replace(trials, field=fresh or raced_against, purpose="confirmation")
        confirmation = Comparison(dex, confirming, [pack(new_team), pack(team)])
        numbers = _until(deadline, itertools.count(), at_least=trials.job_battles)
        with progress_bar("Confirming", None, " battles") as bar:
            for count in confirmation.play(numbers):
                bar.update(count)
    findings, others = ([race.finding(n) for n in part] for part in (chosen, race.others(chosen)))
    return Improvement(new_team, findings, others, race.battles, confirmation, len(fresh))


class _Race:
    """Thompson sampling: each team has the changes that are best under one posterior sample."""

    def __init__(self, dex: Dex, team: Sequence[PackedSet], changes: Sequence[Change]) -> None:
        self._dex, self._team, self._changes = dex, team, changes
        self._newcomers = [n for n, change in enumerate(changes) if change.kind is Kind.MEMBER]
        self._must_add = len(team) < TEAM_SIZE and bool(self._newcomers)
        slots = [(each.kind, each.place * (each.kind is not Kind.MEMBER)) for each in changes]
        self._slots = np.array([slots.index(slot) for slot in slots])
        self.gains, self.battles = Gains(changes), 0

    def run(self, trials: Trials, deadline: float) -> Iterator[int]:
        """Runs the race until `deadline`, yielding counts of battles as they finish."""
        rng = np.random.default_rng(trials.config.rng("changes").getrandbits(64))
        in_play: deque[list[list[int]]] = deque()

        def groups() -> Iterator[list[str]]:
            for _ in _until(deadline, itertools.count(), at_least=1):
                in_play.append([self._drawn(rng) for _ in range(TEAMS_A_BLOCK)])
                yield [pack(self._with(numbers)) for numbers in in_play[-1]]

        for block in trials.together(groups(), math.ceil(trials.job_battles / TEAMS_A_BLOCK)):
            wins = np.array([[each.winner == 0 for each in row] for row in block], float)
            self.gains.add(in_play.popleft(), wins, [foe_of(each) for each in block[0]])
            self.battles += wins.size
            yield wins.size

    def _with(self, numbers: Iterable[int]) -> list[PackedSet]:
        return changed(self._team, [self._changes[number] for number in numbers])

    def _drawn(self, rng: np.random.Generator) -> list[int]:
        is_left_alone = (rng.random(len(self._changes)) < LEFT_ALONE)[self._slots]
        is_left_alone[self._newcomers] &= not self._must_add
        return self.best(np.where(is_left_alone, -np.inf, self.gains.draw(rng)))

    def best(self, gains: Floats) -> list[int]:
        """Returns the indices of the compatible changes that gain most, largest gain first."""
        ranked = np.argsort(-gains).tolist()
        gainful = [n for n in ranked if gains[n] > 0 and self._changes[n].kind is not Kind.MEMBER]
        # A newcomer rules out the other changes to its place, so the best for each place is tried.
        by_place = {self._changes[n].place: n for n in sorted(self._newcomers, key=gains.item)}
        options = [self._extended([number], gainful) for number in by_place.values()]
        if not self._must_add:
            options.insert(0, self._extended([], gainful))
        best = max(options, key=lambda numbers: gains[numbers].sum())
        return sorted(best, key=ranked.index)

    def _extended(self, numbers: list[int], candidates: list[int]) -> list[int]:
        for candidate in candidates:
            if self._slots[candidate] not in self._slots[numbers]:
                longer = [*numbers, candidate]
                if can_combine(self._dex, self._team, [self._changes[n] for n in longer]):
                    numbers = longer
        return numbers

    def others(self, chosen: Sequence[int]) -> list[int]:
        left = [number for number in self._newcomers if self._must_add and number not in chosen]
        return sorted(left, key=lambda number: -self.gains.means[number])[:RUNNERS_UP]

    def finding(self, number: int) -> Finding:
        sums: defaultdict[str, Floats] = defaultdict(lambda: np.zeros(2))
        for foe, pair in self.gains.by_foe(number).items():
            for name in species_of(foe):
                sums[name] += pair
        gain = float(self.gains.means[number])
        against = {
            name: gain + total / (precision + MATCHUP_STD**-2)
            for name, (total, precision) in sums.items()
            if abs(total) > STANDS_OUT * math.sqrt(precision)
        }
        best_first = sorted(against.items(), key=lambda item: -item[1])
        return Finding(self._changes[number], gain, dict(best_first))


def _split(dex: Dex, trials: Trials) -> tuple[list[str], list[str]]:
    """Splits the field into race opponents and held-out ones. No roster appears in both."""
    rosters = list(dict.fromkeys(roster_of(dex, team) for team in trials.field))
    count = round(FRESH_SHARE * len(rosters)) * (len(rosters) >= LEAST_TO_SPLIT)
    fresh = set(trials.config.rng("fresh opponents").sample(rosters, count))
    parts: tuple[list[str], list[str]] = [], []
    for team in trials.field:
        parts[roster_of(dex, team) in fresh].append(team)
    return parts


def _until(deadline: float, numbers: Iterable[int], at_least: int) -> Iterator[int]:
    return itertools.takewhile(lambda n: n < at_least or time.monotonic() < deadline, numbers)

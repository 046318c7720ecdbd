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
"""Of the time. The rest confirms."""
TEAMS_A_BLOCK = 8
LEFT_ALONE = 0.3
"""How often a move, item, spread or roster is kept as it is, to measure its changes against."""
CAUTION = 1.0
"""A change is made only if its gain is this many standard errors above 0."""
FRESH_SHARE = 1 / 3
LEAST_TO_SPLIT = 30
"""A field of fewer rosters is used whole, both to race and to confirm."""
STANDS_OUT = 2.5
"""In standard errors. Dozens of opposing Pokémon are looked at, so 2 would often be luck."""
MATCHUP_STD = 0.04
"""How much a change's gain is taken to vary by opposing Pokémon. It shrinks the estimates."""
RUNNERS_UP = 4


class Finding(NamedTuple):
    change: Change
    gain: float
    """As the race estimates it."""
    against: dict[str, float]
    """The same against the teams with each Pokémon that stands out, the best first."""


@dataclass
class Improvement:
    team: list[PackedSet]
    findings: list[Finding]
    runners_up: list[Finding]
    """Other members, where one was to be added."""
    raced: int
    confirmation: Comparison | None
    """Of the new team and then the old. With no change, there is nothing to confirm."""
    fresh_foes: int
    """The opponents that had no part in the race."""

    @property
    def gain(self) -> Estimate | None:
        """With fresh opponents, the interval allows for the luck of which ones they were."""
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
    """`trials` has the whole field, and `deadline` is by `time.monotonic`."""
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
    """Thompson sampling: each team has the changes that would be best under one plausible draw."""

    def __init__(self, dex: Dex, team: Sequence[PackedSet], changes: Sequence[Change]) -> None:
        self._dex, self._team, self._changes = dex, team, changes
        self._newcomers = [n for n, change in enumerate(changes) if change.kind is Kind.MEMBER]
        self._must_add = len(team) < TEAM_SIZE and bool(self._newcomers)
        slots = [(each.kind, each.place * (each.kind is not Kind.MEMBER)) for each in changes]
        self._slots = np.array([slots.index(slot) for slot in slots])
        self.gains, self.battles = Gains(changes), 0

    def run(self, trials: Trials, deadline: float) -> Iterator[int]:
        """It yields counts of battles as they finish."""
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
        """The numbers of the changes that go together and gain most, the largest first."""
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
    """The opponents for the race, and the fresh ones. No six species are among both."""
    rosters = list(dict.fromkeys(roster_of(dex, team) for team in trials.field))
    count = round(FRESH_SHARE * len(rosters)) * (len(rosters) >= LEAST_TO_SPLIT)
    fresh = set(trials.config.rng("fresh opponents").sample(rosters, count))
    parts: tuple[list[str], list[str]] = [], []
    for team in trials.field:
        parts[roster_of(dex, team) in fresh].append(team)
    return parts


def _until(deadline: float, numbers: Iterable[int], at_least: int) -> Iterator[int]:
    return itertools.takewhile(lambda n: n < at_least or time.monotonic() < deadline, numbers)

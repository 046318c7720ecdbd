"""Advice for a team, from simulated battles: what to bring against one team, or whom to fear."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from vgc_rl.agents.roster import AgentSpec
from vgc_rl.errors import UserError
from vgc_rl.reporting.console import progress_bar
from vgc_rl.rollout.arena import Match
from vgc_rl.rollout.jobs import PlayJob
from vgc_rl.showdown.teams import species_of
from vgc_rl.stages.evaluation import A, B, Pairing, Score
from vgc_rl.stages.setting import Setting

ROUNDS = ((0.4, 20), (0.25, 6))
"""Of each heat: its share of the battles, and how many go through. The final has the rest."""
PRIOR_BATTLES = 20
"""What a lineup's likes suggest counts as this many battles of its own."""


class Lineup(NamedTuple):
    """Places in the team, from 0."""

    leads: tuple[int, int]
    back: tuple[int, int]

    @property
    def choice(self) -> str:
        return "team " + "".join(str(place + 1) for place in (*self.leads, *self.back))


class Contest(NamedTuple):
    theirs: str
    lineup: Lineup | None = None
    """None leaves it to the agent."""


@dataclass
class Advice:
    finalists: dict[Lineup, Score]
    """Best first. Only the final's battles count, which had no part in choosing them."""
    tried: dict[Lineup, Score]
    """Every lineup, over all its battles."""


@dataclass
class Adviser:
    """The agent plays both sides."""

    setting: Setting
    agent: AgentSpec
    mine: str
    _draws: Iterator[int] = field(default_factory=itertools.count)

    def lineups(self, theirs: str, battles: int) -> Advice:
        running = list(_lineups(len(species_of(self.mine))))
        tried = {lineup: Score() for lineup in running}
        if battles < (least := math.ceil(len(running) / ROUNDS[0][0])):
            raise UserError(f"Trying {len(running)} lineups takes at least {least} battles.")
        for share, survivors in ROUNDS:
            self._race(theirs, running, share * battles, tried)
            running = sorted(running, key=lambda each: -_promise(each, tried))[:survivors]
        final = self._race(theirs, running, battles * (1 - sum(s for s, _ in ROUNDS)), tried)
        return Advice(dict(sorted(final.items(), key=lambda item: -item[1].win_rate)), tried)

    def matchups(self, opponents: Sequence[str], battles: int) -> dict[str, Score]:
        """Best first; `battles` is for each."""
        scores = self._play([Contest(team) for team in opponents], battles)
        return dict(sorted(zip(opponents, scores, strict=True), key=lambda item: -item[1].win_rate))

    def _race(
        self, theirs: str, lineups: list[Lineup], battles: float, tried: dict[Lineup, Score]
    ) -> dict[Lineup, Score]:
        contests = [Contest(theirs, lineup) for lineup in lineups]
        scores = dict(
            zip(lineups, self._play(contests, round(battles / len(lineups))), strict=True)
        )
        for lineup, score in scores.items():
            earlier = tried[lineup].counts()
            tried[lineup] = Score(**{name: earlier[name] + n for name, n in score.counts().items()})
        return scores

    def _play(self, contests: Sequence[Contest], each: int) -> list[Score]:
        setting, config = self.setting, self.setting.config
        entries = []
        scores = [Score() for _ in contests]
        for _ in range(each):
            number = next(self._draws)
            for (theirs, lineup), score in zip(contests, scores, strict=True):
                # The same seed for all: the foe then brings the same four against each lineup.
                spec = setting.draw_battle([self.mine], setting.rng("advice", number), [theirs])
                entries.append((Match(spec, (A, B), lineup and lineup.choice), score))
        size = Pairing(self.agent, self.agent, ()).job_battles
        jobs = (
            PlayJob(
                [match for match, _ in entries[start : start + size]],
                {A: self.agent, B: self.agent},
                config.concurrent_battles,
                config.max_turns,
            )
            for start in range(0, len(entries), size)
        )
        outcomes = (outcome for report in setting.play(jobs) for outcome in report.outcomes)
        with progress_bar("Simulating", len(entries), " battles") as bar:
            for (_, score), outcome in zip(entries, outcomes, strict=True):
                score.add(outcome)
                bar.update()
        if not all(score.battles for score in scores):
            raise UserError("Every battle of one matchup failed, so there is no result.")
        return scores


def _lineups(size: int) -> Iterator[Lineup]:
    for leads in itertools.combinations(range(size), 2):
        rest = (place for place in range(size) if place not in leads)
        yield from (Lineup(leads, back) for back in itertools.combinations(rest, 2))


def _promise(lineup: Lineup, tried: Mapping[Lineup, Score]) -> float:
    """A few battles say little, so it borrows from those with its leads, and with its four."""
    four = {*lineup.leads, *lineup.back}
    same_leads = fmean(s.win_rate for each, s in tried.items() if each.leads == lineup.leads)
    same_four = fmean(s.win_rate for each, s in tried.items() if {*each.leads, *each.back} == four)
    likes = same_leads + same_four - fmean(score.win_rate for score in tried.values())
    return (tried[lineup].wins + PRIOR_BATTLES * likes) / (tried[lineup].battles + PRIOR_BATTLES)

"""Advice from simulated battles: the best lineups against one team, or matchups against many."""

import itertools
import math
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from vgc_rl.agents.roster import AgentSpec
from vgc_rl.config import Config
from vgc_rl.errors import UserError
from vgc_rl.evaluation.matches import Pairing, score_jobs
from vgc_rl.evaluation.score import A, B, MatchScore
from vgc_rl.rollout.arena import Match
from vgc_rl.rollout.jobs import Outcome, PlayJob
from vgc_rl.runtime.dispatch import Dispatcher
from vgc_rl.showdown.dex import Dex
from vgc_rl.teambuilding.lost_games import LostGames
from vgc_rl.teambuilding.move_use import MoveUse
from vgc_rl.teambuilding.trials import foe_of
from vgc_rl.teams.packed import species_of
from vgc_rl.teams.sampling import draw_battle

ROUNDS = ((0.4, 20), (0.25, 6))
"""Each elimination round's share of the battles, and how many lineups advance.

The final round gets the remaining battles.
"""
LEAST_TEAMS = 2
"""Minimum opposing teams with a Pokémon, to separate its effect from that of its teammates."""
PRIOR_BATTLES = 20
"""Weight, in battles, of the prior that a lineup's win rate takes from similar lineups."""


class Lineup(NamedTuple):
    """The four Pokémon brought, as 0-based indices into the team."""

    leads: tuple[int, int]
    back: tuple[int, int]

    @property
    def choice(self) -> str:
        return "team " + "".join(str(place + 1) for place in (*self.leads, *self.back))


class Contest(NamedTuple):
    theirs: Sequence[str]
    """Completions of one partly known opposing team. Each battle draws one."""
    our_lineups: Mapping[Lineup, float] | None = None
    their_lineups: Mapping[Lineup, float] | None = None
    """Sampling weights for each side's lineup, or None to let the agent choose."""


class Cost(NamedTuple):
    """How much one opposing Pokémon lowers our win rate."""

    name: str
    teams: int
    win_rate: float
    without: float
    """Our win rate against the teams that do not have this Pokémon."""
    cost: float
    """Gain in overall win rate if we did as well against its teams as against the others."""


@dataclass
class Advice:
    finalists: dict[Lineup, MatchScore]
    """Final-round scores, best first. Earlier rounds are excluded to avoid selection bias."""
    tried: dict[Lineup, MatchScore]
    """Every lineup's score over all rounds."""

    @property
    def estimates(self) -> dict[Lineup, float]:
        """Each lineup's win rate, shrunk towards those with the same leads or the same four."""
        return {lineup: _promise(lineup, self.tried) for lineup in self.tried}


@dataclass
class Adviser:
    """Simulates battles of the team `mine`, with one agent playing both sides."""

    config: Config
    dispatcher: Dispatcher
    agent: AgentSpec
    mine: str
    dex: Dex
    _draws: Iterator[int] = field(default_factory=itertools.count)

    def __post_init__(self) -> None:
        self.move_use = MoveUse(self.dex, self.mine)
        self.lost: dict[str, LostGames] = {}
        """Losses in the latest round of battles, keyed by each opposing team's first completion."""

    def lineups(
        self, theirs: Sequence[str], battles: int, habits: Mapping[Lineup, float] | None = None
    ) -> Advice:
        foe = Contest(theirs, None, habits)
        running = list(all_lineups(len(species_of(self.mine))))
        tried = {lineup: MatchScore() for lineup in running}
        if battles < (least := math.ceil(len(running) / ROUNDS[0][0])):
            raise UserError(f"Trying {len(running)} lineups takes at least {least} battles.")
        for share, survivors in ROUNDS:
            self._race(foe, running, share * battles, tried)
            running = sorted(running, key=lambda each: -_promise(each, tried))[:survivors]
        final = self._race(foe, running, battles * (1 - sum(s for s, _ in ROUNDS)), tried)
        return Advice(dict(sorted(final.items(), key=lambda item: -item[1].win_rate)), tried)

    def matchups(
        self, opponents: Mapping[str, Sequence[str]], battles: int
    ) -> dict[str, MatchScore]:
        """Returns the score over `battles` battles against each opposing team, best first.

        `opponents` maps each team to its completions.
        """
        scores = self.play([Contest(fillings) for fillings in opponents.values()], battles)
        return dict(sorted(zip(opponents, scores, strict=True), key=lambda item: -item[1].win_rate))

    def _race(
        self,
        foe: Contest,
        lineups: list[Lineup],
        battles: float,
        tried: dict[Lineup, MatchScore],
    ) -> dict[Lineup, MatchScore]:
        contests = [foe._replace(our_lineups={lineup: 1}) for lineup in lineups]
        scores = dict(zip(lineups, self.play(contests, round(battles / len(lineups))), strict=True))
        for lineup, score in scores.items():
            earlier = tried[lineup].counts()
            tried[lineup] = MatchScore(
                **{name: earlier[name] + n for name, n in score.counts().items()}
            )
        return scores

    def play(self, contests: Sequence[Contest], each: int) -> list[MatchScore]:
        config, size = self.config, Pairing(self.agent, self.agent, ()).job_battles
        # Contests share seeds, so the foe brings the same four against each of our lineups.
        matches = (
            Match(
                draw_battle(config, config.rng("advice", number), [self.mine], theirs),
                (A, B),
                (
                    _drawn(ours, config.rng("our lineup", number)),
                    _drawn(habits, config.rng("their lineup", number)),
                ),
            )
            for number in itertools.islice(self._draws, each)
            for theirs, ours, habits in contests
        )
        agents = {A: self.agent, B: self.agent}
        jobs = (
            PlayJob(batch, agents, config.concurrent_battles, config.max_turns, "box_scores")
            for batch in iter(lambda: list(itertools.islice(matches, size)), [])
        )
        owners = (owner for _ in range(each) for owner in range(len(contests)))
        firsts = {team: contest.theirs[0] for contest in contests for team in contest.theirs}
        self.lost = {first: LostGames() for first in firsts.values()}

        def note(outcome: Outcome) -> None:
            self.move_use.add(outcome)
            if outcome.box_score and outcome.winner == 1:
                self.lost[firsts[foe_of(outcome)]].add(outcome.box_score)

        shape = len(contests), each
        scores = score_jobs(self.dispatcher, jobs, owners, shape, "Simulating", note)
        for score in scores:
            score.require_battles(of="one matchup")
        return scores


def _drawn(weights: Mapping[Lineup, float] | None, rng: random.Random) -> str | None:
    return rng.choices(list(weights), list(weights.values()))[0].choice if weights else None


def costs_by_pokemon(teams: Sequence[tuple[Sequence[str], float]]) -> list[Cost]:
    """Returns each opposing Pokémon's cost, highest first.

    `teams` holds each opposing team's members and our win rate against that team.
    """
    costs = []
    for name in dict.fromkeys(name for members, _ in teams for name in members):
        against = [rate for members, rate in teams if name in members]
        others = [rate for members, rate in teams if name not in members]
        if len(against) >= LEAST_TEAMS and others:
            cost = (fmean(others) - fmean(against)) * len(against) / len(teams)
            costs.append(Cost(name, len(against), fmean(against), fmean(others), cost))
    return sorted(costs, key=lambda each: -each.cost)


def all_lineups(size: int) -> Iterator[Lineup]:
    for leads in itertools.combinations(range(size), 2):
        rest = (place for place in range(size) if place not in leads)
        yield from (Lineup(leads, back) for back in itertools.combinations(rest, 2))


def _promise(lineup: Lineup, tried: Mapping[Lineup, MatchScore]) -> float:
    """Returns the win rate, shrunk towards that of lineups with the same leads or the same four."""
    four = {*lineup.leads, *lineup.back}
    same_leads = fmean(s.win_rate for each, s in tried.items() if each.leads == lineup.leads)
    same_four = fmean(s.win_rate for each, s in tried.items() if {*each.leads, *each.back} == four)
    likes = same_leads + same_four - fmean(score.win_rate for score in tried.values())
    return (tried[lineup].wins + PRIOR_BATTLES * likes) / (tried[lineup].battles + PRIOR_BATTLES)

"""Plans a match: what the foe tends to bring, and how to change our lineup after game 1."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from vgc_rl.coach.advice import Adviser, Contest, Lineup
from vgc_rl.coach.preview_game import PreviewGame
from vgc_rl.evaluation.score import MatchScore

USUAL_LEADS = 3
RIVALS = 2
"""Alternative lineups tried against each pair of the foe's leads, besides our game 1 lineup."""
CLEAR_GAIN = 2.0
"""Standard errors by which an alternative must beat the first lineup to be recommended."""

Key = TypeVar("Key", bound=Hashable)
Leads = tuple[int, int]


class Answer(NamedTuple):
    their_leads: Leads
    is_counter: bool
    """Whether the value head expects those leads to do best against our first lineup."""
    kept: MatchScore
    """Our first lineup's score against those leads."""
    change: tuple[Lineup, MatchScore] | None
    """A lineup that did clearly better, with its score, if there is one."""


def shares_by(habits: Mapping[Lineup, float], key: Callable[[Lineup], Key]) -> dict[Key, float]:
    """Sums the lineups' shares by `key`, largest first."""
    shares = defaultdict[Key, float](float)
    for lineup, share in habits.items():
        shares[key(lineup)] += share
    return dict(sorted(shares.items(), key=lambda item: -item[1]))


def answers(
    adviser: Adviser,
    game: PreviewGame,
    theirs: Sequence[str],
    first: Lineup,
    habits: Mapping[Lineup, float],
    battles: int,
) -> list[Answer]:
    """Returns our best response to each of the foe's usual leads, and to its likely counter.

    The value head proposes the candidate lineups, and each plays `battles` battles.
    """
    by_leads = shares_by(habits, lambda lineup: lineup.leads)
    usual = [leads for leads, share in by_leads.items() if share][:USUAL_LEADS]
    counter = game.theirs[int(game.payoffs[game.ours.index(first)].argmin())]
    mixes = {
        leads: {each: share for each, share in habits.items() if each.leads == leads}
        for leads in usual
    }
    mixes.setdefault(counter.leads, {counter: 1.0})
    found = []
    for leads, mix in mixes.items():
        payoffs = game.payoffs @ np.array([mix.get(each, 0) for each in game.theirs])
        best_by_leads: dict[Leads, Lineup] = {}
        for lineup in (game.ours[row] for row in np.argsort(-payoffs) if game.ours[row] != first):
            best_by_leads.setdefault(lineup.leads, lineup)
        tried = [first, *list(best_by_leads.values())[:RIVALS]]
        kept, *scores = adviser.play([Contest(theirs, {each: 1}, mix) for each in tried], battles)
        change = max(zip(tried[1:], scores, strict=True), key=lambda each: each[1].win_rate)
        clear_change = change if _is_clear(change[1], kept) else None
        found.append(Answer(leads, leads == counter.leads, kept, clear_change))
    return found


def _is_clear(better: MatchScore, worse: MatchScore) -> bool:
    variance = sum(0.25 / score.battles for score in (better, worse))
    return better.win_rate - worse.win_rate > CLEAR_GAIN * math.sqrt(variance)

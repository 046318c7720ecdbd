"""Draws what we do not control: the hidden facts, the foe's choice and the dice."""

import random
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from vgc_rl.agents.search.description import describe
from vgc_rl.agents.search.determinization import Beliefs
from vgc_rl.agents.search.forecast import Forecast
from vgc_rl.agents.search.lookahead import Decision, Floats, Lookahead, Pair
from vgc_rl.agents.search.playouts import Scenario
from vgc_rl.agents.search.thinking import Thinking
from vgc_rl.battle.choices import legal_choices
from vgc_rl.battle.copying import copy_state
from vgc_rl.battle.state import BattleState
from vgc_rl.battle.tracker import track
from vgc_rl.showdown.lookahead import Determinization, requests_in
from vgc_rl.showdown.simulator import Request

GOLDEN_RATIO = (5**0.5 - 1) / 2
"""Its multiples modulo 1 spread evenly over [0, 1), however many are taken."""
REDRAWS = 3


class Situation(NamedTuple):
    beliefs: Beliefs
    shown: BattleState
    """What the foe has seen."""
    styles: Floats
    """The probability of each of the foe's styles."""


class Reply(NamedTuple):
    view: Decision
    """The foe's decision, in one determinization in which `pair` is legal."""
    pair: Pair
    chance: float
    scenarios: list[Scenario]
    """Scenarios in which the foe plays this reply."""


class Scenarios:
    """Draws scenarios, with the foe's replies in proportion to their probabilities."""

    def __init__(
        self,
        battles: Sequence[Determinization],
        foes: Sequence[BattleState],
        forecast: Forecast | None,
        styles: Floats,
        rng: random.Random,
    ) -> None:
        """`foes` are the foe's views of `battles`. `forecast` is `None` if it has no choice."""
        self._battles, self._foes, self.forecast = battles, foes, forecast
        self._seed, self._offset = rng.getrandbits(31), rng.random()
        self._drawn: list[int] = []
        self._replies, chances = np.zeros(len(foes), np.intp), np.full(len(foes), 1 / len(foes))
        if forecast:
            self._replies, chances = forecast.replies, styles @ forecast.chances
        self._chances = chances
        self._reply_chances = np.bincount(self._replies, chances)
        self._order = np.lexsort((self._replies, self._reply_chances[self._replies]))
        self._cumulative = chances[self._order].cumsum()

    @classmethod
    def of(
        cls, lookahead: Lookahead, situation: Situation, determinizations: int, rng: random.Random
    ) -> Thinking[Self]:
        drawn = _determinizations(lookahead, situation.beliefs, determinizations, rng)
        battles, requests = zip(*drawn, strict=True)
        foes, forecast = [copy_state(situation.shown) for _ in drawn], None
        for state, request in zip(foes, requests, strict=True):
            track(state, (), request)
        if "wait" not in requests[0]:
            views = list(zip(foes, map(legal_choices, requests), strict=True))
            forecast = yield from Forecast.of(lookahead, views)
        return cls(battles, foes, forecast, situation.styles, rng)

    def draw(self, count: int) -> list[Scenario]:
        numbers = np.arange(len(self._drawn), len(self._drawn) + count)
        points = (self._offset + numbers * GOLDEN_RATIO) % 1 * self._cumulative[-1]
        entries = self._order[self._cumulative.searchsorted(points)].tolist()
        self._drawn += entries
        return [self._scenario(*each) for each in zip(entries, numbers.tolist(), strict=True)]

    def by_reply(self) -> tuple[Floats, Floats]:
        """Returns a matrix [scenarios, replies] that averages each drawn reply's scenarios, and
        those replies' probabilities. A rare reply also stands in for the rare ones not drawn."""
        replies, columns = np.unique(self._replies[self._drawn], return_inverse=True)
        members = np.eye(len(replies))[columns]
        chances = np.maximum(self._reply_chances[replies], 1 / len(columns))
        return members / members.sum(0), chances / chances.sum()

    def likeliest_replies(self, count: int, trials: int) -> list[Reply]:
        if not self.forecast:
            return []
        found = []
        for reply in np.argsort(-self._reply_chances)[:count]:
            if chance := float(self._reply_chances[reply]):
                entries = np.flatnonzero(self._replies == reply)
                cumulative = self._chances[entries].cumsum()
                points = (np.arange(trials) + 0.5) / trials * cumulative[-1]
                drawn = entries[cumulative.searchsorted(points)].tolist()
                number, pair = self.forecast.entry(drawn[0])
                scenarios = [self._scenario(entry, dice) for dice, entry in enumerate(drawn)]
                found.append(Reply(self.forecast.views[number], pair, chance, scenarios))
        return found

    def _scenario(self, entry: int, dice: int) -> Scenario:
        number, reply = entry, None
        if self.forecast:
            number, pair = self.forecast.entry(entry)
            reply = self.forecast.views[number][1].text(*pair)
        return Scenario(self._battles[number], self._foes[number], reply, (self._seed, dice))


def _determinizations(
    lookahead: Lookahead, beliefs: Beliefs, count: int, rng: random.Random
) -> list[tuple[Determinization, Request]]:
    """Returns determinizations, each with the foe's request. Redraws those that contradict ours.

    If none fits, the fault is in rebuilding the battle, and the last draw is returned anyway.
    A playout then chooses again if Showdown refuses a choice.
    """
    side, fitting = int(beliefs.known.role == "p2"), []
    for _ in range(REDRAWS):
        battles = [describe(beliefs.draw(rng), rng) for _ in range(count)]
        asked = requests_in(lookahead.showdown, battles, show_hidden=True)
        drawn = [(battle, pair[1 - side]) for battle, pair in zip(battles, asked, strict=True)]
        fits = (_could_give(pair[side], beliefs.known.request) for pair in asked)
        fitting += [each for each, is_fit in zip(drawn, fits, strict=True) if is_fit]
        if 2 * len(fitting) >= count:
            break
    return fitting[:count] or drawn


def _could_give(truth: Request, request: Request) -> bool:
    """Whether a server could send `request`, given `truth`, which includes hidden restrictions."""
    if "active" not in request:
        return True
    allowed, offered = legal_choices(truth).slots, legal_choices(request).slots
    return all(
        set(true) <= set(shown) if {"maybeTrapped", "maybeDisabled"} & set(slot) else true == shown
        for true, shown, slot in zip(allowed, offered, request["active"], strict=True)
    )

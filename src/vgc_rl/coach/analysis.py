"""What search makes of one decision, for a person to read: each good choice, with its chance."""

import math
import random
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from vgc_rl.agents.search import ENDGAME_TURNS
from vgc_rl.agents.search.lookahead import Lookahead, Pair
from vgc_rl.agents.search.playouts import Playouts
from vgc_rl.agents.search.scenarios import Scenarios, Situation
from vgc_rl.agents.search.thinking import finish
from vgc_rl.battle.choices import Choices, distinct
from vgc_rl.battle.state import BattleState
from vgc_rl.coach.calibration import Calibration
from vgc_rl.coach.course import Course
from vgc_rl.coach.guesses import Known
from vgc_rl.coach.reasons import Tried, reason
from vgc_rl.coach.trials import Trials

OUR_ACTIONS = 8
MOST_FITS = 3
"""Where a log hides part of a choice, the player is credited with the best of so many."""
ROWS = REPLIES = 3
"""Of the payoff table, which also has a row for what was played or named."""
OUTCOMES_A_SCENARIO = 17
"""The budget, over this, gives the scenarios of the first round."""
ROUNDS = (1, 1, 2, 4, 8)
"""Each one's size. Those after the second are played only while the verdict is close."""
MOST_CONTENDERS = 4
SCENARIOS_A_DETERMINIZATION = 4
CLOSE = 1.5
"""Standard errors."""
BIG_MISTAKE, MISTAKE, LEAST_DIFFERENCE = 0.15, 0.07, 0.02
"""In the chance of winning."""
STILL_WON = 0.9
"""A choice that keeps this chance is no mistake."""


class Question(NamedTuple):
    situation: Situation
    choices: Choices
    fits: Collection[Pair] = ()
    """What may have been played."""
    named: Sequence[Pair] = ()
    """To be rated, whatever the policy thinks of them."""
    known: Known | None = None
    """Of our own team, if some of it is guessed."""


@dataclass(frozen=True)
class Rated:
    pair: Pair
    choice: str
    """In words."""
    value: float
    """From -1 to 1, as the network counts it."""
    win_chance: float
    loss: float
    """Against the best choice."""
    margin: float
    """Half of the loss's 95% interval, from the trials alone."""
    is_best: bool
    """Or too near it to tell."""
    against: tuple[float, ...] = ()
    """The chance of winning against each of the likeliest replies, if it is in the table."""

    @property
    def verdict(self) -> str:
        if self.is_best:
            return "best"
        if self.loss < MISTAKE or self.win_chance >= STILL_WON:
            return "inaccuracy"
        return "big mistake" if self.loss >= BIG_MISTAKE else "mistake"


class Analysis(NamedTuple):
    ratings: list[Rated]
    """Best first."""
    played: Rated | None
    """The best of those that fit."""
    replies: Sequence[tuple[str, float]] = ()
    """What the foe may do, in words, the likeliest first, with its chance."""
    reason: str = ""


@dataclass
class Analyst:
    lookahead: Lookahead
    outcomes: int
    calibration: Calibration

    def rate(self, question: Question, rng: random.Random) -> Analysis:
        """The policy's likeliest choices, and those that were played or named."""
        return _Study(self, question, rng).rate()

    def explain(self, question: Question, rng: random.Random) -> Analysis:
        """The same, with the payoff table and a reason."""
        study = _Study(self, question, rng)
        return study.explain(study.rate())


class _Study:
    def __init__(self, analyst: Analyst, question: Question, rng: random.Random) -> None:
        self._lookahead, self._calibration = analyst.lookahead, analyst.calibration
        self._question, self._rng = question, rng
        self._state = question.situation.beliefs.known
        if "active" not in self._state.request:  # No reply is outplayed, so nothing is overrated.
            self._calibration = replace(self._calibration, search=self._calibration.value_head)
        self._known = question.known or Known.of(self._state.mine)
        self._size = max(2, analyst.outcomes // OUTCOMES_A_SCENARIO)
        self._playouts = Playouts(self._lookahead, self._state)
        self._trials = Trials(self._candidates())

    def _candidates(self) -> list[Pair]:
        state, (_, choices, fits, named, _) = self._state, self._question
        policy = finish(self._lookahead.policy(state, choices))
        fitting = distinct(state, choices, [pair for pair in policy if pair in fits])[:MOST_FITS]
        included = distinct(state, choices, [*named, *fitting])
        sure = self._known.sure_pairs((state, choices))
        pairs = distinct(state, choices, [*included, *(pair for pair in policy if pair in sure)])
        return pairs[: OUR_ACTIONS + len(included)]

    def rate(self) -> Analysis:
        for number, multiple in enumerate(ROUNDS):
            if number > 1 and not self._is_close():
                break
            if number:
                self._drop_the_hopeless()
            self._play(multiple * self._size)
        ratings = [self._rated(pair) for pair in self._trials.ranking()]
        return Analysis(ratings, next((r for r in ratings if r.pair in self._question.fits), None))

    def _play(self, count: int) -> None:
        worlds = math.ceil(count / SCENARIOS_A_DETERMINIZATION)
        situation, choices = self._question[:2]
        self._scenarios = finish(Scenarios.of(self._lookahead, situation, worlds, self._rng))
        texts = [choices.text(*pair) for pair in self._trials.runners]
        played = self._playouts.trials(texts, self._scenarios.draw(count), _depth(self._state))
        self._trials.add(*finish(played))

    def _drop_the_hopeless(self) -> None:
        trials = self._trials
        running = [pair for pair in trials.ranking() if pair in trials.runners]
        contenders = [pair for pair in running if (gap := trials.gap(pair)).size <= gap.margin]
        played = [pair for pair in running if pair in self._question.fits][:1]
        kept = {*contenders[:MOST_CONTENDERS], *running[:2], *played, *self._question.named}
        trials.runners = [pair for pair in trials.runners if pair in kept]

    def _is_close(self) -> bool:
        """Whether the played choice may lie on either side of a mistake; or, with none, whether
        the second best may be the better by enough to matter."""
        ranking = self._trials.ranking()
        if played := next((pair for pair in ranking if pair in self._question.fits), None):
            size, error, _ = self._trials.gap(played)
            return self._loss(size - CLOSE * error) < MISTAKE <= self._loss(size + CLOSE * error)
        gaps = map(self._trials.gap, ranking[1:2])
        return any(self._loss(CLOSE * gap.error - gap.size) >= LEAST_DIFFERENCE / 4 for gap in gaps)

    def _loss(self, gap: float) -> float:
        best, chance = self._trials.best_value, self._calibration.chance
        return chance(best, best) - chance(best, best - gap)

    def _rated(self, pair: Pair) -> Rated:
        gap, best = self._trials.gap(pair), self._trials.best_value
        loss, value = self._loss(gap.size), max(-1.0, best - gap.size)
        return Rated(
            pair,
            self._known.describe((self._state, self._question.choices), pair),
            value,
            self._calibration.chance(best, value),
            loss,
            (self._loss(gap.size + gap.margin) - self._loss(gap.size - gap.margin)) / 2,
            is_best=loss < LEAST_DIFFERENCE or gap.size < gap.margin,
        )

    def explain(self, analysis: Analysis) -> Analysis:
        replies = self._scenarios.likeliest_replies(REPLIES, max(1, self._size // 4))
        rows = [
            rated.pair
            for place, rated in enumerate(analysis.ratings)
            if place < ROWS or rated is analysis.played or rated.pair in self._question.named
        ]
        cells: dict[Pair, tuple[float, ...]] = {}
        if replies:
            texts = [self._question.choices.text(*pair) for pair in rows]
            scenarios = [each for reply in replies for each in reply.scenarios]
            payoffs = finish(self._playouts.payoffs(texts, scenarios, _depth(self._state)))
            means = payoffs.reshape(len(rows), len(replies), -1).mean(2).tolist()
            chances = (tuple(map(self._calibration.search, row)) for row in means)
            cells = dict(zip(rows, chances, strict=True))
        ratings = [replace(each, against=cells.get(each.pair, ())) for each in analysis.ratings]
        played = analysis.played and ratings[analysis.ratings.index(analysis.played)]
        foe = Known.of(self._state.foe)
        in_words = [(foe.describe(each.view, each.pair, "its"), each.chance) for each in replies]
        return Analysis(ratings, played, in_words, self._reason(ratings, played))

    def _reason(self, ratings: list[Rated], played: Rated | None) -> str:
        """Why the best beats what was played or named, or else the best of the worse choices."""
        if "active" not in self._state.request:
            return ""
        named = (each for each in ratings if each.pair in self._question.named)
        own = played or next(named, None)
        fits = distinct(self._state, self._question.choices, [*self._question.fits])
        is_certain = len(fits or self._question.named) == 1
        yours = "your choice" if is_certain or not own else f"“{own.choice}”"
        if own and not own.is_best:
            compared = ("the best choice", ratings[0]), (yours, own)
        elif worse := next((each for each in ratings if not each.is_best), None):
            label = yours if own else "the best choice"
            compared = (label, own or ratings[0]), (f"“{worse.choice}”", worse)
        else:
            return ""
        lines = [self._trials.lines[rated.pair] for _, rated in compared]
        shared = min(map(len, lines))
        better, other = (
            Tried(label, [Course.of(self._state.dex, each) for each in own_lines[:shared]])
            for (label, _), own_lines in zip(compared, lines, strict=True)
        )
        return reason(self._state, better, other)


def _depth(state: BattleState) -> int:
    """A side's last Pokémon is played out, so that a slower win does not look like a worse one."""
    return ENDGAME_TURNS if min(state.mine.remaining(), state.foe.remaining()) == 1 else 1

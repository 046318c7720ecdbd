"""Analyses one decision by search, giving each good choice and its win chance."""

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
"""If a log hides part of a choice, the player gets the best of this many matching choices."""
ROWS = REPLIES = 3
"""Size of the payoff table. Choices that were played or named get extra rows."""
OUTCOMES_A_SCENARIO = 17
"""The search budget divided by this is the number of scenarios in the first round."""
ROUNDS = (1, 1, 2, 4, 8)
"""Each round's size relative to the first. Rounds after the second run only for a close verdict."""
MOST_CONTENDERS = 4
SCENARIOS_A_DETERMINIZATION = 4
CLOSE = 1.5
"""A verdict is close if it is within this many standard errors of changing."""
BIG_MISTAKE, MISTAKE, LEAST_DIFFERENCE = 0.15, 0.07, 0.02
"""Thresholds on the loss in win chance."""
WIDEST_LOSS = 0.06
"""Trials go on while a mistake's loss is known only to within a wider range than this."""
STILL_WON = 0.9
"""A choice that keeps at least this win chance is never called a mistake."""


class Question(NamedTuple):
    situation: Situation
    choices: Choices
    fits: Collection[Pair] = ()
    """The choices that are consistent with what the log shows was played."""
    named: Sequence[Pair] = ()
    """Choices that the user named, which are rated however unlikely the policy finds them."""
    known: Known | None = None
    """What is known of our own team, if some of it is guessed."""


@dataclass(frozen=True)
class Rated:
    pair: Pair
    choice: str
    """The choice in words."""
    value: float
    """The uncalibrated value, on the network's scale of -1 to 1."""
    win_chance: float
    loss: float
    """Win chance lost relative to the best choice."""
    margin: float
    """Half-width of the loss's 95% interval, counting only the trials' sampling error."""
    is_best: bool
    """Whether this is the best choice, or too close to the best to tell apart."""
    against: tuple[float, ...] = ()
    """Win chance against each likely reply. Empty if the choice is not in the payoff table."""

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
    """The best-rated choice that is consistent with the log."""
    replies: Sequence[tuple[str, float]] = ()
    """The foe's likeliest replies, each in words and with its probability, likeliest first."""
    reason: str = ""


@dataclass
class Analyst:
    lookahead: Lookahead
    outcomes: int
    calibration: Calibration

    def rate(self, question: Question, rng: random.Random) -> Analysis:
        """Rates the policy's likeliest choices, and those that were played or named."""
        return _Study(self, question, rng).rate()

    def explain(self, question: Question, rng: random.Random) -> Analysis:
        """Like `rate`, but adds the payoff table and a reason."""
        study = _Study(self, question, rng)
        return study.explain(study.rate())


class _Study:
    def __init__(self, analyst: Analyst, question: Question, rng: random.Random) -> None:
        self._lookahead, self._question, self._rng = analyst.lookahead, question, rng
        self._state = question.situation.beliefs.known
        self._calibration = analyst.calibration.at_turn(self._state.turn)
        # Outside a move request, search exploits no reply and so does not overrate the position.
        if "active" not in self._state.request:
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
        others = (pair for pair in policy if pair in sure and not self._aims_at_nobody(pair))
        pairs = distinct(state, choices, [*included, *others])
        return pairs[: OUR_ACTIONS + len(included)]

    def _aims_at_nobody(self, pair: Pair) -> bool:
        """Whether a lone Pokémon aims at its ally's place, for a move that has other targets."""
        if len(self._state.mine.standing()) > 1:
            return False
        return any(
            options[n].target < 0
            and any(o.move == options[n].move and o.target > 0 for o in options)
            for options, n in zip(self._question.choices.slots, pair, strict=True)
        )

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
        """Whether the verdict is close enough to need more trials.

        It is close if the played choice's loss could be on either side of `MISTAKE`, or is
        larger but still vague. With no played choice, it is close if the runner-up could be better
        than the leader by enough to matter.
        """
        ranking = self._trials.ranking()
        if played := next((pair for pair in ranking if pair in self._question.fits), None):
            size, error, _ = self._trials.gap(played)
            low, high = self._loss(size - CLOSE * error), self._loss(size + CLOSE * error)
            return high >= MISTAKE and (low < MISTAKE or high - low > WIDEST_LOSS)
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
        own = analysis.played or next(
            (each for each in analysis.ratings if each.pair in self._question.named), None
        )
        worse = next((each for each in (own, *analysis.ratings) if each and not each.is_best), None)
        rows = [
            rated.pair
            for place, rated in enumerate(analysis.ratings)
            if place < ROWS or rated in (own, worse) or rated.pair in self._question.named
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
        return Analysis(ratings, played, in_words, self._reason(ratings[0], own, worse))

    def _reason(self, best: Rated, own: Rated | None, worse: Rated | None) -> str:
        """Says why `worse` loses: to `own`, the played or named choice, or else to the best."""
        if not worse or "active" not in self._state.request:
            return ""
        fits = distinct(self._state, self._question.choices, [*self._question.fits])
        is_certain = len(fits or self._question.named) == 1
        yours = "your choice" if is_certain or not own else f"“{own.choice}” (which fits the log)"
        if worse is own:
            compared = ("the best choice", best), (yours, worse)
        else:
            label = yours if own else "the best choice"
            compared = (label, own or best), (f"the weaker “{worse.choice}”", worse)
        lines = [self._trials.lines[rated.pair] for _, rated in compared]
        shared = min(map(len, lines))
        better, other = (
            Tried(label, [Course.of(self._state.dex, each) for each in own_lines[:shared]])
            for (label, _), own_lines in zip(compared, lines, strict=True)
        )
        return reason(self._state, better, other)


def _depth(state: BattleState) -> int:
    """Returns how many turns to simulate: one, or more once a side is down to its last Pokémon.

    Endgames are played out so that a slower win does not look like a worse one.
    """
    return ENDGAME_TURNS if min(state.mine.remaining(), state.foe.remaining()) == 1 else 1

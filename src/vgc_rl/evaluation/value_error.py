"""How far a value head is from the true chance of winning at turn 1.

Its error on a single battle is mostly luck. So each starting position is played several times, and
the variance among those plays is subtracted.
"""

import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from vgc_rl.agents.roster import NeuralSpec
from vgc_rl.battle.view import reward_for
from vgc_rl.config import Config
from vgc_rl.errors import RunError
from vgc_rl.evaluation.matches import JOB_BATTLES
from vgc_rl.evaluation.score import A
from vgc_rl.reporting.console import progress_bar
from vgc_rl.reporting.intervals import Z_95
from vgc_rl.rollout.arena import Match
from vgc_rl.rollout.jobs import Outcome, PlayJob
from vgc_rl.runtime.dispatch import Dispatcher
from vgc_rl.teams.library import TeamLibrary
from vgc_rl.teams.sampling import draw_battle

PLAYS = 8


class ValueAccuracy(NamedTuple):
    """Each figure is a root-mean-square error in win probability, on a scale from 0 to 1."""

    starts: int
    error: float
    ci95: tuple[float, float]
    spread: float
    """The error of a head that always says 50%."""

    @classmethod
    def of(cls, results: NDArray[np.float64], values: NDArray[np.float64]) -> Self:
        """`results` and `values` are both [starts, plays, sides], from -1 to 1."""
        squares = _squared_means((results - values) / 2)
        mean, margin = squares.mean(), Z_95 * squares.std(ddof=1) / math.sqrt(len(squares))
        spread = _root(_squared_means(results / 2).mean())
        return cls(len(squares), _root(mean), (_root(mean - margin), _root(mean + margin)), spread)


def _squared_means(errors: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each start, an unbiased estimate of the square of its true mean."""
    squares = errors.mean(1) ** 2 - errors.var(1, ddof=1) / errors.shape[1]
    by_start: NDArray[np.float64] = squares.mean(1)
    return by_start


def _root(square: float) -> float:
    return math.sqrt(max(0.0, square))


def measure_value_error(
    config: Config, dispatcher: Dispatcher, teams: TeamLibrary, agent: NeuralSpec, starts: int
) -> ValueAccuracy:
    """The agent plays itself. Each side brings its likeliest lineup, and then samples its moves."""
    rng, others = config.rng("value error"), teams.evaluation
    own = teams.for_agent(None, agent.teams) or others

    def play(matches: Iterable[Match], greedy: bool, turns: int) -> Iterator[Outcome]:
        agents, waiting = {A: replace(agent, greedy=greedy)}, iter(matches)
        batches = iter(lambda: list(itertools.islice(waiting, JOB_BATTLES)), [])
        jobs = (PlayJob(batch, agents, config.concurrent_battles, turns) for batch in batches)
        return (outcome for report in dispatcher.play(jobs) for outcome in report.outcomes)

    pairings = [Match(draw_battle(config, rng, own, others), (A, A)) for _ in range(starts)]
    previews = [each for each in play(pairings, greedy=True, turns=0) if not each.error]
    matches = (
        Match(replace(each.match.spec, seed=rng.getrandbits(53)), (A, A), tuple(each.answers[0]))
        for each in previews
        for _ in range(PLAYS)
    )
    outcomes, rows = play(matches, greedy=False, turns=config.max_turns), []
    with progress_bar("Value error", len(previews), " starts") as bar:
        while plays := list(itertools.islice(outcomes, PLAYS)):
            if not any(each.error or None in each.first_values for each in plays):
                rows.append([_result_and_values(each) for each in plays])
            bar.update()
    if len(rows) < 2:
        raise RunError("Fewer than two starting positions were played without an error.")
    return ValueAccuracy.of(*np.array(rows, float).transpose(2, 0, 1, 3))


def _result_and_values(outcome: Outcome) -> tuple[list[float], list[float | None]]:
    return [reward_for(side, outcome.winner) for side in (0, 1)], outcome.first_values

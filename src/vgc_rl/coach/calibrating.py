"""Fits an agent's calibration to the results of people's games."""

import logging
import random
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_expit

from vgc_rl.agents.roster import Link
from vgc_rl.agents.search.lookahead import Floats
from vgc_rl.agents.search.thinking import finish
from vgc_rl.coach.analysis import Analyst
from vgc_rl.coach.calibration import Calibration, Curve, credible, log_odds, turns_of_drift
from vgc_rl.coach.judge import Judge, find_judge
from vgc_rl.coach.review.games import LEAST_GAMES, SavedGame
from vgc_rl.coach.review.replay import OpenedReplay
from vgc_rl.coach.review.unreadable import explaining_faults
from vgc_rl.errors import UserError
from vgc_rl.policy.export import export_files
from vgc_rl.reporting.console import progress_bar
from vgc_rl.rollout.backend import in_order
from vgc_rl.runtime.agent_names import SEARCH, find_stored
from vgc_rl.runtime.archive import write_keeping
from vgc_rl.runtime.context import RunContext
from vgc_rl.sharing.export import portable, require_room_for_export
from vgc_rl.showdown.dex import load_dex
from vgc_rl.showdown.lookahead import DeterminizationError
from vgc_rl.showdown.process import Showdown

DOUBTS = np.geomspace(0.05, 5, 60)

log = logging.getLogger(__name__)


@dataclass
class Samples:
    """Values from both sides of each game. Each tuple ends in 1 for a win or -1 for a loss."""

    searched: list[tuple[float, float, int, int]] = field(default_factory=list)
    """Search values of the best choice and of the played choice, and the turn."""
    scored: list[tuple[float, int]] = field(default_factory=list)
    """The value head's estimates at the end of each turn."""
    games: int = 0


@dataclass(frozen=True)
class SamplingJob:
    format: str
    judge: Judge
    seed: int
    log: str = ""
    battles: int = 0

    def run(self, showdown: Showdown, link: Link) -> Samples | UserError:
        analyst, samples = self.judge.analyst(load_dex(showdown, self.format), showdown), Samples()
        try:
            replay = OpenedReplay.of(self.log, analyst.lookahead.usage, "p1")
            with explaining_faults(self.log, replay.dex):
                for side in range(2) if replay.game.winner is not None else ():
                    self._sample(analyst, replace(replay, side=side), samples, link.heartbeat)
        except (UserError, DeterminizationError) as error:
            return UserError(str(error))
        return samples

    def _sample(
        self, analyst: Analyst, replay: OpenedReplay, into: Samples, heartbeat: Callable[[], None]
    ) -> None:
        result, rng = 1 if replay.game.winner == replay.side else -1, random.Random(self.seed)
        for decision in (each for each in replay.decisions[replay.side] if each.phase == "turn"):
            heartbeat()
            analysis = analyst.rate(replay.question(decision, analyst.lookahead.usage), rng)
            best, played = analysis.ratings[0], analysis.played or analysis.ratings[0]
            into.searched.append((best.value, played.value, decision.state.turn, result))
            if after := replay.decision_after(decision):
                into.scored.append((finish(analyst.lookahead.values([after.state]))[0], result))


def export_calibrated(
    context: RunContext, agent: str, games: Sequence[SavedGame], folder: Path
) -> Calibration:
    """Fits a calibration and exports the agent with it, keeping its fits for other formats."""
    judge = find_judge(context.config, context.dex, agent)
    stored = find_stored(context.config, agent.removeprefix(SEARCH))
    require_room_for_export(folder)
    _require_enough(len(games))
    samples = sample_games(context, judge, games)
    _require_enough(samples.games)
    calibration = fit(samples)
    fits = stored.calibrations | {context.dex.format: asdict(calibration)}
    teams = stored.teams
    if isinstance(teams, str):  # An earlier release's specialist has only its team's path.
        teams = tuple(context.teams.for_agent(None, teams) or ())
    fitted = replace(stored, calibrations=fits, config=portable(stored.config), teams=teams)
    write_keeping(folder, export_files(fitted))
    return calibration


def sample_games(context: RunContext, judge: Judge, games: Sequence[SavedGame]) -> Samples:
    job, workers = (
        SamplingJob(context.config.base_format, judge, context.config.seed),
        context.dispatcher.workers,
    )
    starts = (workers.start(replace(job, log=game.log)) for game in games)
    samples = Samples()
    with progress_bar("Judging", len(games), " games") as bar:
        for game, found in zip(games, in_order(starts, workers), strict=True):
            if isinstance(found, UserError):
                log.warning("Skipped %s. %s", game.source, found)
            elif found.searched:
                samples.searched += found.searched
                samples.scored += found.scored
                samples.games += 1
            bar.update()
    return samples


def _require_enough(games: int) -> None:
    if games < LEAST_GAMES:
        raise UserError(f"Calibration needs {LEAST_GAMES} finished games, and there are {games}.")


def fit(samples: Samples) -> Calibration:
    """Fits each part of the calibration by maximum likelihood."""
    best, played, turns, results = np.array(samples.searched).T
    scores, ends = np.array(samples.scored).T
    inputs = [log_odds(best), turns_of_drift(turns)]
    (slope, by_turn, intercept), _ = _logistic(inputs, results)
    search, value_head = _curve(slope, intercept), _curve(*_logistic([log_odds(scores)], ends)[0])
    gaps = search.log_odds(best) - search.log_odds(played)

    def surprise(doubt: float) -> float:
        """Returns the cross-entropy of the results with this `doubt`.

        The curve is refitted, because it already includes the average loss.
        """
        return _logistic(inputs, results, offsets=-credible(gaps, doubt))[1]

    doubt = float(min(DOUBTS, key=surprise))
    return Calibration(search, value_head, doubt, -by_turn, samples.games)


def _curve(slope: float, intercept: float) -> Curve:
    if slope <= 0:
        raise UserError("The agent's value estimates do not predict who won these games.")
    return Curve(slope, -intercept)


def _logistic(
    inputs: list[Floats], results: Floats, offsets: Floats | float = 0.0
) -> tuple[list[float], float]:
    """Returns the weight of each input and then the intercept, and their mean cross-entropy."""
    columns = np.column_stack([*inputs, np.ones(len(results))])

    def cross_entropy(weights: Floats) -> float:
        return float(-log_expit(results * (columns @ weights + offsets)).mean())

    found = minimize(cross_entropy, np.zeros(columns.shape[1]))
    return found.x.tolist(), float(found.fun)

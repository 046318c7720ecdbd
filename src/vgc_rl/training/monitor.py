"""Reports a run's progress: its run record, its curves and its progress bar."""

import contextlib
import logging
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from statistics import fmean
from typing import NoReturn

from tqdm import tqdm

from vgc_rl.config import Config
from vgc_rl.evaluation.verdict import Trend
from vgc_rl.learning.schedule import Progress
from vgc_rl.reporting.console import progress_bar
from vgc_rl.reporting.run_record import write_run_record
from vgc_rl.reporting.training_log import LOG_PATH, TrainingLog
from vgc_rl.runtime.dispatch import Dispatcher
from vgc_rl.stopwatch import Stopwatch
from vgc_rl.training.run_state import RunState
from vgc_rl.training.self_play import Collection
from vgc_rl.training.standings import Standings

Callback = Callable[[int, Mapping[str, float]], bool | None]
"""A user's function, called with each iteration's number and metrics. False stops the run."""

log = logging.getLogger(__name__)


@dataclass
class Monitor:
    config: Config
    dispatcher: Dispatcher
    curves: TrainingLog
    bar: "tqdm[NoReturn]"
    standings: Standings
    callback: Callback | None
    _metrics: dict[str, float] = field(default_factory=dict)
    _headline: str = ""
    _trend: Trend | None = None

    def record(
        self,
        done: Progress,
        collection: Collection,
        metrics: Mapping[str, float],
        watch: Stopwatch,
        seconds_left: float,
    ) -> None:
        """Records one iteration's metrics. `done` already includes that iteration."""
        busy = watch.seconds["collect"] + watch.seconds["update"]
        speed = collection.decisions / busy
        if "evaluate" in watch.seconds:
            metrics = {**metrics, **self.show_learning(warn=seconds_left > 0)}
        self._metrics = {**metrics, **self._vital_signs(done, collection, speed, watch)}
        self.curves.record(done.iteration, self._metrics)
        self.bar.total = self._expected_iterations(done, seconds_left / busy)
        self.bar.set_postfix_str(f"{self._headline}{speed:.0f} decisions/s", refresh=False)
        self.bar.update()

    def is_told_to_stop(self, done: Progress) -> bool:
        answer = self.callback(done.iteration, self._metrics) if self.callback else None
        return answer is not None and not answer

    def show_learning(self, warn: bool) -> dict[str, float]:
        """Refits and redraws the learning curve, and returns this iteration's rating metrics."""
        verdict, best = self.standings.verdict(), self.standings.best
        self.curves.redraw_elo(verdict.over_start.points() if verdict else {})
        if not (verdict and best):
            return {}
        self._headline = "{:+} Elo over start ({:+} to {:+}), ".format(*map(round, verdict.gain))
        # Ignore "too_early", so that an unclear spell does not cause the same warning again.
        if verdict.trend not in (self._trend, "too_early"):
            self._trend = verdict.trend
            if warn and verdict.trend in ("flat", "worse"):
                log.warning("%s `best` is from iteration %d.", verdict.describe(), best.iteration)
        return {"rating/over_start": verdict.gain.value, "rating/best_episode": best.iteration}

    def _vital_signs(
        self, done: Progress, collection: Collection, speed: float, watch: Stopwatch
    ) -> dict[str, float]:
        outcomes, dispatcher = collection.outcomes, self.dispatcher
        central = dispatcher.central
        return {
            **({"speed/inference_batch": central.rows / central.passes} if central else {}),
            "battle/turns": fmean(outcome.turns for outcome in outcomes),
            "battle/cut_share": fmean(not outcome.ended for outcome in outcomes),
            "speed/learner_decisions_per_second": speed,
            "progress/decisions": done.decisions,
            "faults/failed_battles": dispatcher.failures.count,
            "faults/dropped_battles": dispatcher.workers.dropped_battles,
            "faults/worker_restarts": dispatcher.workers.restarts,
            **{f"seconds/{phase}": spent for phase, spent in watch.seconds.items()},
            **{f"worker_seconds/{phase}": s for phase, s in collection.worker_seconds.items()},
        }

    def _expected_iterations(self, done: Progress, time_for: float) -> int | None:
        """Estimates the run's total iterations. `time_for` more would fit before the deadline."""
        end = min(
            self.config.num_episodes or math.inf,
            done.iteration * (self.config.max_decisions or math.inf) / done.decisions + 1,
            done.iteration + time_for,
        )
        return max(done.iteration, int(end)) if end < math.inf else None


@contextlib.contextmanager
def open_monitor(
    config: Config,
    dispatcher: Dispatcher,
    state: RunState,
    own_log: bool,
    headline: str,
    callback: Callback | None,
) -> Iterator[Monitor]:
    """With `own_log`, `training.log` goes in `run_dir`, and not in the workspace."""
    done = state.progress.iteration
    write_run_record(config, done, state.run_id, state.network.dex.package.version)
    log_path = config.run_dir / LOG_PATH if own_log or state.lineage else LOG_PATH
    with TrainingLog(config, done + 1, state.run_id, log_path) as curves:
        log.info(
            f"{headline} For curves, run `tensorboard --logdir {config.run_dir.parent}` and open "
            "http://localhost:6006/#custom_scalars"
        )
        with progress_bar("Training", config.num_episodes, " iterations", done) as bar:
            monitor = Monitor(config, dispatcher, curves, bar, state.standings, callback)
            monitor.show_learning(warn=False)
            yield monitor

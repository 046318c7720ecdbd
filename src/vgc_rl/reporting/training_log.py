"""A run's curves in TensorBoard and Weights & Biases, and its lines in `training.log`."""

import logging
import math
import textwrap
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from torch.utils.tensorboard import FileWriter, SummaryWriter
from torch.utils.tensorboard.summary import scalar

from vgc_rl.config import Config
from vgc_rl.reporting.console import LOGGER
from vgc_rl.reporting.intervals import Estimate
from vgc_rl.reporting.plain_text import PlainFormatter

LOG_PATH = Path("training.log")

Curves = dict[str, list[tuple[int, float]]]
"""The (iteration, value) points of each TensorBoard tag."""

ELO_FOLDER = "elo"
ELO_TAGS = ("elo/over_start", "elo/over_start_low", "elo/over_start_high")

# One line to a chart: TensorBoard draws all the lines of a run in the same colour.
_LAYOUT = {
    "1 Strength": {
        "Elo over the start, with 95% interval": ["Margin", list(ELO_TAGS)],
    },
    "2 Health": {
        "Entropy": ["Multiline", ["train/entropy$"]],
        "KL of each update": ["Multiline", ["train/kl$"]],
    },
    "3 Pace": {
        "Learning rate": ["Multiline", ["train/learning_rate$"]],
        "Learner decisions a second": ["Multiline", ["speed/learner_decisions_per_second$"]],
    },
}


class TrainingLog:
    def __init__(self, config: Config, first_iteration: int, run_id: str, log_path: Path) -> None:
        self._wandb = None
        if config.wandb_project:
            from vgc_rl.reporting.wandb_log import WandbLog

            self._wandb = WandbLog(config, run_id)
        _wait_for_a_later_name(config.run_dir)
        # Points past the checkpoint come from work that was lost; purging them keeps one curve.
        self._writer = SummaryWriter(str(config.run_dir), purge_step=first_iteration, flush_secs=10)
        self._writer.add_custom_scalars(_LAYOUT)
        # In a folder of its own, because redrawing it purges every curve there.
        self._elo_writer = FileWriter(str(config.run_dir / ELO_FOLDER))
        # Indented, so that TensorBoard shows it as it is, and not as Markdown.
        self._writer.add_text("config", textwrap.indent(config.as_text(), "    "), first_iteration)
        self._file = logging.FileHandler(log_path, encoding="utf-8")
        self._file.setFormatter(PlainFormatter("%(asctime)s %(levelname)s %(message)s"))
        LOGGER.addHandler(self._file)
        self._level = LOGGER.level
        LOGGER.setLevel(min(logging.INFO, LOGGER.getEffectiveLevel()))

    def record(self, iteration: int, metrics: Mapping[str, float]) -> None:
        finite = {name: value for name, value in metrics.items() if math.isfinite(value)}
        for name, value in finite.items():
            self._writer.add_scalar(name, value, iteration)
        if self._wandb:
            self._wandb.record(iteration, finite)
        figures = " ".join(f"{name}={value:.4g}" for name, value in metrics.items())
        line = {"levelname": "DEBUG", "msg": f"episode={iteration} {figures}"}
        self._file.handle(logging.makeLogRecord(line))  # For the file alone.

    def redraw_elo(self, points: Mapping[int, Estimate]) -> None:
        """Replace the whole curve, since each new result moves its earlier points too."""
        self._elo_writer.add_event(Event(session_log=SessionLog(status=SessionLog.START)), 0)
        for iteration, estimate in points.items():
            for tag, value in zip(ELO_TAGS, estimate, strict=True):
                self._elo_writer.add_summary(scalar(tag, value), iteration)
        self._elo_writer.flush()

    def flush(self) -> None:
        self._writer.flush()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._writer.close()
        self._elo_writer.close()
        LOGGER.removeHandler(self._file)
        LOGGER.setLevel(self._level)
        self._file.close()
        if self._wandb:
            self._wandb.close()


def _wait_for_a_later_name(run_dir: Path) -> None:
    """Waits until a new event file would sort last. TensorBoard orders them by the timestamp in
    their names, which is in whole seconds."""
    while any(run_dir.rglob(f"events.out.tfevents.{int(time.time()):010d}.*")):
        time.sleep(0.05)


def read_curves(run_dir: Path) -> Curves:
    if not run_dir.is_dir():
        return {}
    logging.getLogger("tensorboard").setLevel(logging.ERROR)  # It warns of every resumption.
    events = EventAccumulator(str(run_dir), size_guidance={"scalars": 0}).Reload()
    tags = events.Tags()["scalars"]
    return {tag: [(event.step, event.value) for event in events.Scalars(tag)] for tag in tags}

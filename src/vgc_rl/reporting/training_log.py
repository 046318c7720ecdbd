"""A run's curves in TensorBoard and Weights & Biases, and its lines in `training.log`."""

import logging
import math
import textwrap
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from torch.utils.tensorboard import SummaryWriter

from vgc_rl.config import Config
from vgc_rl.reporting.console import LOGGER

LOG_PATH = Path("training.log")

Curves = dict[str, list[tuple[int, float]]]
"""By tag: each iteration, and its value."""

_LAYOUT = {
    "1 Strength": {
        "Rating, with its 95% interval": [
            "Margin",
            ["rating/latest", "rating/latest_low", "rating/latest_high"],
        ],
        "Against simple_heuristic_mega": ["Multiline", ["win_rate/simple_heuristic_mega"]],
        "Against fuzzy_heuristic": ["Multiline", ["win_rate/fuzzy_heuristic"]],
        "Against networks": ["Multiline", ["win_rate/(pretrained|best|oldest_snapshot)"]],
    },
    "2 Health": {
        "Entropy": ["Multiline", ["train/entropy"]],
        "KL": ["Multiline", ["train/kl"]],
        "Explained variance": ["Multiline", ["train/explained_variance"]],
    },
    "3 Speed": {
        "Learner decisions a second": ["Multiline", ["speed/"]],
        "Seconds by phase": ["Multiline", ["^seconds/"]],
        "Faults": ["Multiline", ["faults/"]],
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
        # Indented, so that TensorBoard shows it as it is, and not as Markdown.
        self._writer.add_text("config", textwrap.indent(config.as_text(), "    "), first_iteration)
        self._file = logging.FileHandler(log_path, encoding="utf-8")
        self._file.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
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

    def flush(self) -> None:
        self._writer.flush()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._writer.close()
        LOGGER.removeHandler(self._file)
        LOGGER.setLevel(self._level)
        self._file.close()
        if self._wandb:
            self._wandb.close()


def _wait_for_a_later_name(run_dir: Path) -> None:
    """TensorBoard reads its files in the order of their names, which count whole seconds."""
    while any(run_dir.glob(f"events.out.tfevents.{int(time.time()):010d}.*")):
        time.sleep(0.05)


def read_curves(run_dir: Path) -> Curves:
    if not run_dir.is_dir():
        return {}
    logging.getLogger("tensorboard").setLevel(logging.ERROR)  # It warns of every resumption.
    events = EventAccumulator(str(run_dir), size_guidance={"scalars": 0}).Reload()
    tags = events.Tags()["scalars"]
    return {tag: [(event.step, event.value) for event in events.Scalars(tag)] for tag in tags}

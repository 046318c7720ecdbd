"""A run's curves in TensorBoard, and its lines in `training.log`."""

import logging
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from torch.utils.tensorboard import SummaryWriter

from vgc_rl.reporting.console import LOGGER

LOG_PATH = Path("training.log")

log = logging.getLogger(__name__)


class TrainingLog:
    def __init__(self, run_dir: Path, first_episode: int) -> None:
        # Points past the checkpoint come from work that was lost; purging them keeps one curve.
        self._writer = SummaryWriter(str(run_dir), purge_step=first_episode, flush_secs=10)
        self._file = logging.FileHandler(LOG_PATH, encoding="utf-8")
        self._file.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
        LOGGER.addHandler(self._file)
        LOGGER.setLevel(logging.DEBUG)

    def record(self, episode: int, metrics: Mapping[str, float]) -> None:
        for name, value in metrics.items():
            if math.isfinite(value):
                self._writer.add_scalar(name, value, episode)
        figures = " ".join(f"{name}={value:.4g}" for name, value in metrics.items())
        log.debug("episode=%d %s", episode, figures)

    def flush(self) -> None:
        self._writer.flush()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._writer.close()
        LOGGER.removeHandler(self._file)
        self._file.close()

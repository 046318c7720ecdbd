"""Messages and progress bars, on standard error so that standard output holds only results."""

import logging
import sys
from typing import Any, NoReturn

from tqdm import tqdm

from vgc_rl.reporting.plain_text import plain

LOGGER = logging.getLogger("vgc_rl")


class _AboveBars(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno == logging.WARNING else ""
        tqdm.write(prefix + plain(record.getMessage()), file=sys.stderr)


def show_messages() -> None:
    if not any(isinstance(handler, _AboveBars) for handler in LOGGER.handlers):
        LOGGER.addHandler(_AboveBars(logging.INFO))


def progress_bar(
    title: str | None, total: float | None, unit: str, initial: float = 0
) -> "tqdm[NoReturn]":
    """Returns a progress bar on standard error. It is hidden if there is no `title`."""
    # A log file gets a line now and then, not ten a second.
    interval = 0.1 if sys.stderr.isatty() else 30
    hidden: dict[str, Any] = {} if title else {"disable": True}  # Else TQDM_DISABLE decides.
    return tqdm(
        desc=title and plain(title),
        total=total,
        initial=initial,
        unit=unit,
        mininterval=interval,
        maxinterval=max(interval, 10),
        dynamic_ncols=True,
        smoothing=0.05,
        **hidden,
    )

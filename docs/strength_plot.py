"""Draws strength.png from the figures in results.md: `python docs/strength_plot.py`."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from vgc_rl.reporting.intervals import wilson_interval

RUNS = {
    # Each point is the hours of one core, the share won against the reference, and the battles.
    "From people's games, to pretrained": [
        (0.23, 0.585, 2000),
        (1, 0.653, 4000),
        (2.6, 0.672, 4000),
        (7.3, 0.733, 4000),
        (8.9, 0.724, 4000),
    ],
    "run, with people's games": [(0.7, 0.638, 4000)],
    "run, from nothing": [(0.67, 0.589, 4000)],
}
REFERENCE_HOURS = 4


def elo(share: np.ndarray) -> np.ndarray:
    return 400 * np.log10(share / (1 - share))


figure = Figure(figsize=(6.4, 3.8), layout="constrained")
axes = figure.subplots()
for label, points in RUNS.items():
    hours, shares, _ = np.array(points).T
    ends = np.array([wilson_interval(round(share * n), n) for _, share, n in points]).T
    axes.errorbar(hours, elo(shares), abs(elo(ends) - elo(shares)), marker="o", label=label)
axes.plot(REFERENCE_HOURS, 0, "ks", label="The reference")
axes.set(xscale="log", xlabel="CPU-hours", ylabel="Elo over the reference")
axes.set_xticks([0.25, 0.5, 1, 2, 4, 8], ["0.25", "0.5", "1", "2", "4", "8"])
axes.minorticks_off()
axes.grid(alpha=0.3)
axes.legend(loc="upper left")
figure.savefig(Path(__file__).with_name("strength.png"), dpi=110)

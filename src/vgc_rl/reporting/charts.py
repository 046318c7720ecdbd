"""Draws line charts, as inline SVG for a page or as PNG."""

import io
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import matplotlib
from markupsafe import Markup
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from vgc_rl.reporting.pages import signature


class Series(NamedTuple):
    steps: Sequence[int]
    values: Sequence[float]
    low: Sequence[float] = ()
    high: Sequence[float] = ()


def line_chart(title: str, lines: Mapping[str, Series], percent: bool = False) -> Markup:
    text = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure = _draw(title, lines, percent, "Iteration")
        figure.savefig(text, format="svg", metadata={"Date": None, "Creator": None})
    return Markup(text.getvalue()[text.getvalue().index("<svg") :])


def win_rate_png(title: str, lines: Mapping[str, Series]) -> bytes:
    picture, figure = io.BytesIO(), _draw(title, lines, True, "Learner decisions")
    figure.set_size_inches(7, 4)
    figure.savefig(picture, format="png", dpi=130, metadata={"Software": signature("repeat")})
    return picture.getvalue()


def _draw(title: str, lines: Mapping[str, Series], percent: bool, steps: str) -> Figure:
    figure = Figure(figsize=(4.4, 2.8), layout="constrained")
    axes = figure.subplots()
    for label, series in lines.items():
        marker = "." if len(series.steps) < 40 else ""
        [line] = axes.plot(series.steps, series.values, label=label, marker=marker, linewidth=1.2)
        if series.low:
            colour = line.get_color()
            axes.fill_between(series.steps, series.low, series.high, color=colour, alpha=0.15, lw=0)
    axes.set_title(title, loc="left", fontsize=11)
    axes.set_xlabel(steps)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    if percent:
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    if len(lines) > 1:
        figure.legend(loc="outside lower center", ncols=2, fontsize=9, frameon=False)
    return figure
